import type { ProtocolClaims } from '../../claims/claim.ts';
import { bandwidth } from './bandwidth.ts';
import { bounds, slowLinks, underLoad } from './detection.ts';

export const claims: ProtocolClaims = {
  protocol: 'lease',
  paper: 'A Novel Approach for Resources Self-Detection and Recovering from Failures in Video-on-Demand Systems',
  experiments: [bandwidth, slowLinks, underLoad, bounds],
};
