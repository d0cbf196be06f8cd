import type { ProtocolClaims } from '../../claims/claim.ts';

export const claims: ProtocolClaims = { protocol: 'overlay', paper: '', experiments: [] };
