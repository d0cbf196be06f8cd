import type { ProtocolClaims } from '../kit/claim.ts';
import { findingTerms } from '../../properties/finding.ts';
import { FINDINGS } from '../../properties/lease/findings.ts';
import { bandwidth } from './bandwidth.ts';
import { bounds } from './bounds.ts';
import { slowLinks, underLoad } from './detection.ts';
import { PARAMS } from './params.ts';

const { L2, L4, L6 } = FINDINGS;

export const claims: ProtocolClaims = {
  protocol: 'lease',
  paper: 'A Novel Approach for Resources Self-Detection and Recovering from Failures in Video-on-Demand Systems',
  params: PARAMS,
  terms: {
    lease:
      "The server's promise to stream to a client for some time. Our clients ask to renew it when half has passed.",
    'LR, LG': 'The duration that a client requests, and the one that the server grants.',
    kbps: 'Kilobits a second.',
    ...findingTerms({ L2, L4, L6 }),
  },
  experiments: [bandwidth, slowLinks, underLoad, bounds],
};
