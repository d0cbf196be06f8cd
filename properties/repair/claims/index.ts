import type { ProtocolClaims } from '../../claims/claim.ts';
import { example } from './example.ts';
import { stranded, tiers, twoClients } from './small.ts';
import { variants } from './variants.ts';

export const claims: ProtocolClaims = {
  protocol: 'repair',
  paper: 'a 3GPP Release 6 contribution on scalable file repair for MBMS downloads',
  /** How many times the example is run. Each variant is run a fifth as often. */
  params: { repairRuns: 200 },
  experiments: [example, twoClients, ...variants, tiers, stranded],
};
