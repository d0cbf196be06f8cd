import type { ProtocolClaims } from '../../claims/claim.ts';

export const claims: ProtocolClaims = { protocol: 'upload', paper: '', experiments: [] };
