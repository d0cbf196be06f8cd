// The thesis "Algorithms for Two-Tier Scalable Data Upload": A_BI (§2.1), A_IB (§2.2), A_F (§3.2) and A_DF (chapter 4).
// Ids such as D1 name findings. published.ts takes our repairs of them back.

export { bistro, type BistroConfig } from './bistro.ts';
export type { Estate, ServerConfig } from './books.ts';
export { client, type ClientConfig } from './client.ts';
export { distributedBistro, type DistributedBistroConfig } from './distributed-bistro.ts';
export {
  allocationTimeout,
  distributedClient,
  type DistributedClientConfig,
  repeatAfter,
} from './distributed-client.ts';
export { distributedServer } from './distributed-server.ts';
export {
  copiesFor,
  groupLoss,
  lemma9Code,
  logGroupLoss,
  oneRoundChance,
  paperCopies,
  type Risk,
  stopRoundFor,
} from './formulas.ts';
export { keepingServer } from './keeping-server.ts';
export type { Approve, List, Upload } from './messages.ts';
export { type Algorithm, type Defect, DEFECTS, type Departure, type Roles, withDefects } from './published.ts';
export { type Code, decode, encode, MAX_PIECES, type Piece } from './reed-solomon.ts';
export { type Round, roundFrom, roundOf, type Timing } from './round.ts';
export { server } from './server.ts';
export type { ServerInput } from './server-setup.ts';
