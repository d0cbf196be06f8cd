// Shah, "Improvements in Distribution of Meteorological Data Using Application Layer Multicast", chapters V and VI.
//
// To run these under plain `createActor`, give each node its id as its `systemId`, and add an actor called `detector`,
// which takes WATCH and UNWATCH and answers with SUSPECT and TRUST. Send the root `{ type: 'PUBLISH', feed, data }`,
// with feeds numbered from 0. A relay emits `{ type: 'batch', feed, n, data }`.

export { EQUAL_WEIGHTS, metricsOf, POLICIES, roundTrip, scoreOf } from './heuristic.ts';
export type { Candidate, Heuristic, Metrics, Policy, RoundTrips } from './heuristic.ts';
export { isFeedName, isHostName, ldmdConf, MOST_REQUESTS } from './ldmd.ts';
export { feedSet, hasFeed, MAX_FEEDS, sizeOf } from './messages.ts';
export type { Batch, Delivery, FeedSet, Message, NodeEvent, Site } from './messages.ts';
export { COST, type Memory, memoryOf, type NodeContext, type NodeInput, type OverlayConfig } from './node.ts';
export { publishedRelay } from './published-relay.ts';
export { publishedRoot } from './published-root.ts';
export { HARSH_READING, harshReading, type Passage, PASSAGES } from './readings.ts';
export { relay } from './relay.ts';
export { root } from './root.ts';
export { placingBy } from './walks.ts';
