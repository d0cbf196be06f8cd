import type { ProtocolClaims } from '../../claims/claim.ts';
import { ablation } from './ablation.ts';
import { crashes } from './crashes.ts';
import { disjointness } from './disjointness.ts';
import { latency } from './latency.ts';
import { PARAMS } from './trial.ts';

export const claims: ProtocolClaims = {
  protocol: 'overlay',
  paper: 'Improvements in Distribution of Meteorological Data Using Application Layer Multicast',
  params: PARAMS,
  experiments: [latency, crashes, disjointness, ablation],
};
