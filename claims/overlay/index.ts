import type { ProtocolClaims } from '../kit/claim.ts';
import { findingTerms } from '../../properties/finding.ts';
import { FINDINGS } from '../../properties/overlay/findings.ts';
import { ablation } from './ablation.ts';
import { crashes } from './crashes.ts';
import { disjointness } from './disjointness.ts';
import { latency } from './latency.ts';
import { PARAMS } from './settings.ts';

export const claims: ProtocolClaims = {
  protocol: 'overlay',
  paper: 'Improvements in Distribution of Meteorological Data Using Application Layer Multicast',
  params: PARAMS,
  terms: {
    relay: 'A site that gets data from a parent in a tree below the root. A leaf is one without children.',
    capacity: 'What a node can send, in fifths of a full stream. A child takes 5, and being a backup parent takes 1.',
    heuristic: "The paper's way to place a relay: by the sum of five metrics.",
    baseline: "The paper's randomized way: a node takes the relay if it has room, and else hands it to a random child.",
    latency:
      "The time for one batch to cross each link of a relay's primary route in turn, averaged over those that have one.",
    batch: 'The data that is sent at once, in seconds of each feed.',
    build: 'One random set of sites, joining one at a time.',
    setting:
      "One choice of what the paper does not give: the root's capacity, the relays' capacities, the map and the batch. " +
      'A measured value is the mean over all settings, and its note has their range.',
    map: 'The round trips between sites. In "regions" the sites lie in four clusters, and in "scattered" in one wide one.',
    'node-disjoint': 'No crash of one relay cuts another off from the root, over primary and backup links together.',
    'published, harsh, sound':
      "The protocol under the kindest reading of the paper's text, under the harsh reading of D2 and D8, and with Statequake's repairs.",
    rtt: 'The metric for how short the detour through a candidate parent is.',
    bandwidth: "The metric for the share of a candidate's capacity that is free.",
    products: "The metric for the share of the relay's feeds that a candidate already has.",
    spurious: 'The metric against feeds that a candidate already sends to two children.',
    superfluous: 'The metric against feeds that a candidate would have to fetch for the relay.',
    ...findingTerms({ D2: FINDINGS.D2, D8: FINDINGS.D8, D11: FINDINGS.D11 }),
  },
  experiments: [latency, crashes, disjointness, ablation],
};
