import type { ProtocolClaims } from '../../claims/claim.ts';
import { squareRoot, starvation } from './budget.ts';
import { bandwidth, swap } from './examples.ts';
import { losses } from './losses.ts';
import { FILE_PARAMS, ownFile } from './own-file.ts';
import { pairs } from './pairs.ts';
import { phaseLock, replicas } from './phases.ts';

export const claims: ProtocolClaims = {
  protocol: 'staleness',
  paper: 'On Sample-Path Staleness in Lazy Data Replication',
  params: FILE_PARAMS,
  experiments: [ownFile, pairs, swap, bandwidth, squareRoot, starvation, replicas, phaseLock, losses],
};
