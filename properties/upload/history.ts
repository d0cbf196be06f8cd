import { observer, type Observer, type World } from '../../harness/index.ts';
import { roundOf } from '../../machines/upload/index.ts';
import type { Cluster } from './cluster.ts';

/** The clients that were sent to one group, or to the server itself, in one round. */
export interface Admission {
  readonly bistros: readonly string[];
  readonly clients: Set<string>;
}

interface History {
  /** By round, then by the first member of the group. */
  readonly admissions: Map<string, Admission>[];
  /** What the last step added a client to. */
  admitted: Admission[];
  /** The server's round, and how many files it held when that began. */
  round: number;
  heldAtStart: number;
  finished: boolean;
  /** Set by the step in which the server ends a round. */
  ended: { readonly round: number; readonly heldBefore: number } | undefined;
}

function noteAdmissions(state: History, { step }: World<Cluster>): void {
  for (const { to, event } of step!.sent) {
    if (event.type !== 'LIST' && event.type !== 'APPROVE') continue;
    const bistros: readonly string[] = event.bistros;
    const ofRound = (state.admissions[roundOf(event)!] ??= new Map());
    if (!ofRound.has(bistros[0])) ofRound.set(bistros[0], { bistros, clients: new Set() });
    const admission = ofRound.get(bistros[0])!;
    admission.clients.add(to);
    state.admitted.push(admission);
  }
}

function followRounds(state: History, { nodes: { server } }: World<Cluster>): void {
  const { round, files } = server.context;
  const finished = server.hasTag('finished');
  if (round.number === state.round && finished === state.finished) return;
  if (round.number > state.round || finished) state.ended = { round: state.round, heldBefore: state.heldAtStart };
  Object.assign(state, { round: round.number, heldAtStart: files.size, finished });
}

/** Who was admitted where, taken from the messages so that no node is judged by its own list, and when rounds end. */
export const history: Observer<History, Cluster> = observer<History, Cluster>(
  () => ({ admissions: [], admitted: [], round: 1, heldAtStart: 0, finished: false, ended: undefined }),
  (state, world) => {
    if (state.admitted.length > 0) state.admitted = [];
    state.ended = undefined;
    if (!world.step) return;
    noteAdmissions(state, world);
    if (world.step.node === 'server') followRounds(state, world);
  },
);
