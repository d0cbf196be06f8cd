// A Raft server, after "In Search of an Understandable Consensus Algorithm": elections and log replication, one entry
// to a message, with no snapshots or membership changes.
//
// A follower that hears from no leader stands for election in a new term. A server votes once in a term, and only for a
// candidate whose log is as recent as its own. The winner copies its log to the others, and commits what a majority has.

import { broadcast, choose, reply, sendToNode } from 'statequake/net';
import { and, assign, enqueueActions, raise, setup } from 'xstate';

export interface Entry {
  term: number;
  value: number;
}

/** What a server must keep through a crash. */
export interface Disk {
  id: string;
  peers: readonly string[];
  term: number;
  votedFor?: string;
  log: readonly Entry[];
}

interface Context extends Disk {
  /** How many entries are committed. */
  committed: number;
  votes: readonly string[];
  /** For each peer: how many entries it is thought to have, and how many it is known to. */
  next: Record<string, number>;
  match: Record<string, number>;
}

type Header<Type> = { type: Type; from: string; term: number };
export type Candidacy = Header<'REQUEST_VOTE'> & { length: number; lastTerm: number };
/** `entry` belongs behind the first `after` entries, the last of which has to be of `afterTerm`. */
export type Append = Header<'APPEND'> & { after: number; afterTerm: number; entry?: Entry; committed: number };
/** `length` is how much of the log matches or, after a mismatch, where to try next. */
type Appended = Header<'APPENDED'> & { ok: boolean; length: number };
type Write = { type: 'WRITE'; value: number };
type Message = Candidacy | Header<'VOTE'> | Append | Appended;

const termAt = (log: readonly Entry[], length: number) => log[length - 1]?.term ?? 0;

/** How many entries a majority holds. */
function replicated({ log, match }: Context): number {
  const lengths = [log.length, ...Object.values(match)].toSorted((a, b) => b - a);
  return lengths[Math.floor(lengths.length / 2)];
}

const chart = setup({
  types: { context: {} as Context, input: {} as Disk, events: {} as Message | Write },
  guards: {
    isNewerTerm: ({ context, event }) => (event as Message).term > context.term,
    isThisTerm: ({ context, event }) => (event as Message).term === context.term,
    isVoteOfThisTerm: ({ context, event }) => (event as Message).term === context.term,
    hasWon: ({ context }) => context.votes.length > (context.peers.length + 1) / 2,
    mayVote: ({ context, event }) => {
      const { term, from } = event as Candidacy;
      return term === context.term && (context.votedFor ?? from) === from;
    },
    isUpToDate: ({ context: { log }, event }) => {
      const { lastTerm, length } = event as Candidacy;
      const mine = termAt(log, log.length);
      return lastTerm > mine || (lastTerm === mine && length >= log.length);
    },
    followsOn: ({ context, event }) => termAt(context.log, (event as Append).after) === (event as Append).afterTerm,
    hasNewMajority: ({ context }) => replicated(context) > context.committed,
    mayCommit: ({ context }) => termAt(context.log, replicated(context)) === context.term,
  },
  actions: {
    adoptTerm: assign({ term: ({ event }) => (event as Message).term, votedFor: undefined }),
    handleAgain: raise(({ event }) => event),
    stand: assign(({ context }) => ({ term: context.term + 1, votedFor: context.id, votes: [context.id] })),
    canvass: broadcast(
      ({ context }) => context.peers,
      ({ context: { id: from, term, log } }) => {
        return { type: 'REQUEST_VOTE', from, term, length: log.length, lastTerm: termAt(log, log.length) };
      },
    ),
    recordVote: assign({ votedFor: ({ event }) => (event as Candidacy).from }),
    vote: reply(({ context }) => ({ type: 'VOTE', from: context.id, term: context.term })),
    countVote: assign({
      votes: ({ context: { votes }, event }) => {
        const { from } = event as Message;
        return votes.includes(from) ? votes : [...votes, from];
      },
    }),
    takeOffice: assign(({ context: { peers, log } }) => ({
      next: Object.fromEntries(peers.map((id) => [id, log.length])),
      match: Object.fromEntries(peers.map((id) => [id, 0])),
    })),
    replicate: enqueueActions(({ context: { id: from, peers, term, log, next, committed }, enqueue }) => {
      for (const id of peers) {
        const after = next[id];
        const afterTerm = termAt(log, after);
        enqueue(sendToNode(id, { type: 'APPEND', from, term, after, afterTerm, entry: log[after], committed }));
      }
    }),
    storeEntry: assign({
      log: ({ context: { log }, event }) => {
        const { after, entry } = event as Append;
        return !entry || log[after]?.term === entry.term ? log : [...log.slice(0, after), entry];
      },
    }),
    followCommit: assign({
      committed: ({ context, event }) => {
        const { after, entry, committed } = event as Append;
        return Math.max(context.committed, Math.min(committed, after + (entry ? 1 : 0)));
      },
    }),
    answerAppend: reply(({ context, event }, ok: boolean) => {
      const { after, entry } = event as Append;
      const length = ok ? after + (entry ? 1 : 0) : Math.max(0, after - 1);
      return { type: 'APPENDED', from: context.id, term: context.term, ok, length };
    }),
    trackPeer: assign(({ context: { next, match }, event }) => {
      const { from, ok, length } = event as Appended;
      const known = Math.max(match[from], ok ? length : 0);
      return {
        match: { ...match, [from]: known },
        next: { ...next, [from]: Math.max(known, Math.min(next[from], length)) },
      };
    }),
    commit: assign({ committed: ({ context }) => replicated(context) }),
    appendWrite: assign({
      log: ({ context: { log, term }, event }) => [...log, { term, value: (event as Write).value }],
    }),
  },
  delays: { electionTimeout: () => choose([150, 200, 250]) },
});

/** A server that learns of a newer term becomes a follower in it, and then handles the message as one. */
const stepDown = { guard: 'isNewerTerm', target: '#raft.follower', actions: ['adoptTerm', 'handleAgain'] } as const;

export const server = chart.createMachine({
  id: 'raft',
  context: ({ input }) => ({ ...input, committed: 0, votes: [], next: {}, match: {} }),
  initial: 'follower',
  states: {
    follower: {
      after: { electionTimeout: 'candidate' },
      on: {
        REQUEST_VOTE: [
          stepDown,
          { guard: and(['mayVote', 'isUpToDate']), target: 'follower', reenter: true, actions: ['recordVote', 'vote'] },
        ],
        APPEND: [
          stepDown,
          {
            guard: and(['isThisTerm', 'followsOn']),
            target: 'follower',
            reenter: true,
            actions: ['storeEntry', 'followCommit', { type: 'answerAppend', params: true }],
          },
          { guard: 'isThisTerm', target: 'follower', reenter: true, actions: { type: 'answerAppend', params: false } },
        ],
      },
    },
    candidate: {
      entry: ['stand', 'canvass'],
      after: { electionTimeout: { target: 'candidate', reenter: true } },
      always: { guard: 'hasWon', target: 'leader' },
      on: {
        VOTE: { guard: 'isVoteOfThisTerm', actions: 'countVote' },
        REQUEST_VOTE: stepDown,
        APPEND: [stepDown, { guard: 'isThisTerm', target: 'follower', actions: 'handleAgain' }],
      },
    },
    leader: {
      entry: 'takeOffice',
      initial: 'beating',
      states: { beating: { entry: 'replicate', after: { 50: { target: 'beating', reenter: true } } } },
      always: { guard: and(['hasNewMajority', 'mayCommit']), actions: 'commit' },
      on: {
        WRITE: { actions: 'appendWrite' },
        REQUEST_VOTE: stepDown,
        APPEND: stepDown,
        APPENDED: { guard: 'isThisTerm', actions: 'trackPeer' },
      },
    },
  },
});
