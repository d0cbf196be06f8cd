// The thesis "Algorithms for Two-Tier Scalable Data Upload": A_BI (§2.1), A_IB (§2.2), A_F (§3.2) and A_DF (chapter 4).
// Ids such as D1 name findings. published.ts takes our repairs of them back.
//
// Where the thesis is silent or unclear, the sound and the published machines make the same choices:
// - Every message carries its round, and one from an earlier round is ignored.
// - A bistro rejects an upload if it is full or the deadline has passed, and sends no receipt for one that it accepts.
//   Outside A_DF it deletes its data at the end of the round, even if CLEAR never comes.
// - The server counts a file's distinct pieces across the members of its group.
// - To form groups, the server takes unused bistros first and skips those that did not answer. If too few remain, it
//   goes to the direct round early.
// - The number of groups is rounded up, and s and T_stop are derived to match.
// - In A_DF, a member takes the lead when another consults it, and a leader that did not answer is skipped from then
//   on. A member that stores a piece lists its client, and the server merges the lists that members report. A client
//   tries every member of a silent group, and a group with fewer than m members left takes no more clients.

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
