// Three Raft servers and one write. It holds; `--param bug=true` makes a server forget its vote in a crash.

import { defineScenario, observer, reachable, safety } from 'statequake';
import type { SnapshotFrom } from 'xstate';
import { type Disk, type Entry, server } from './raft.machine.ts';

export const SERVERS = ['s1', 's2', 's3'] as const;
type Cluster = Record<(typeof SERVERS)[number], typeof server>;

/** The first leader seen in each term, and each entry as it was first committed, with the term in which it was. */
export const history = observer<{ leaders: string[]; committed: { entry: Entry; inTerm: number }[] }, Cluster>(
  () => ({ leaders: [], committed: [] }),
  ({ leaders, committed }, { step, nodes }) => {
    const node = step && nodes[step.node as keyof Cluster];
    if (!node?.matches('leader')) return;
    const { term, log, committed: length } = node.context;
    leaders[term] ??= node.id;
    while (committed.length < length) committed.push({ entry: log[committed.length], inTerm: term });
  },
);

export const oneLeader = safety<Cluster>(
  'a term has one leader',
  ({ nodes, read }, id) => !nodes[id].matches('leader') || read(history).leaders[nodes[id].context.term] === id,
  { each: SERVERS },
);

export const leaderIsComplete = safety<Cluster>(
  'a leader has every committed entry',
  ({ nodes, read }, id) => {
    if (!nodes[id].matches('leader')) return true;
    const { term, log } = nodes[id].context;
    return read(history).committed.every(
      ({ entry, inTerm }, index) =>
        inTerm > term || (log[index]?.term === entry.term && log[index].value === entry.value),
    );
  },
  { each: SERVERS },
);

type Restart = (last: SnapshotFrom<typeof server>) => Disk;

export const keepsDisk: Restart = ({ context }) => context;

// The bug: it writes its term and its log to disk, but not its vote.
export const forgetsVote: Restart = ({ context }) => ({ ...context, votedFor: undefined });

export default defineScenario({
  name: 'raft',
  params: { bug: false },
  build: ({ bug }) => {
    const serverNode = (id: string) => ({
      machine: server,
      input: { id, peers: SERVERS.filter((other) => other !== id), term: 0, log: [] },
      restart: bug ? forgetsVote : keepsDisk,
    });
    return {
      nodes: { s1: serverNode('s1'), s2: serverNode('s2'), s3: serverNode('s3') },
      // A client offers the write to every server, and whoever leads takes it.
      workload: SERVERS.map((to) => ({ at: 400, to, event: { type: 'WRITE' as const, value: 7 } })),
      faults: { crash: { max: 1, downFor: [1, 50] }, drop: { max: 2 }, delay: { max: 2, by: [1, 80] } },
      horizon: 800,
      observers: [history],
      interchangeable: [SERVERS],
      properties: [
        oneLeader,
        leaderIsComplete,
        reachable('a leader is elected', ({ read }) => read(history).leaders.length > 0),
      ],
    };
  },
});
