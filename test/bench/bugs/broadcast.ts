// Lazy reliable broadcast: a member passes a message on only when it suspects whoever it had it from.

import { broadcast, defineScenario, reachable, reply, termination } from 'statequake';
import { assign, enqueueActions, setup } from 'xstate';
import { planter } from './bug.ts';
import { byId, FAULTS, HORIZON, without } from './kit.ts';

const MEMBERS = ['m1', 'm2', 'm3', 'm4'] as const;
const BEAT = 150;
const PATIENCE = 2 * BEAT;

interface Note {
  text: string;
  origin: string;
  /** Who it came from, which is not the origin if it was passed on. */
  from: string;
}
type Data = { type: 'DATA' } & Note;
type Ack = { type: 'ACK'; from: string; text: string };
type Beat = { type: 'BEAT'; from: string };

interface Context {
  id: string;
  delivered: readonly Note[];
  /** By text: the peers that have yet to acknowledge each message that this member spreads. */
  owed: Record<string, readonly string[]>;
  heardAt: Record<string, number>;
  suspects: readonly string[];
}

const peersOf = ({ id }: { id: string }) => without<string>(MEMBERS, id);

function spreading(context: Context, notes: readonly Note[]): Pick<Context, 'owed'> {
  return { owed: { ...Object.fromEntries(notes.map(({ text }) => [text, peersOf(context)])), ...context.owed } };
}

const overdue = (context: Context) =>
  peersOf(context).filter((id) => !context.suspects.includes(id) && Date.now() - context.heardAt[id] > PATIENCE);

const member = setup({
  types: {
    context: {} as Context,
    input: {} as { id: string },
    events: {} as Data | Ack | Beat | { type: 'BROADCAST'; text: string },
  },
  guards: {
    isKnown: ({ context, event }) => context.delivered.some(({ text }) => text === (event as Data).text),
    isFromSuspect: ({ context, event }) => context.suspects.includes((event as Data).from),
    someoneIsOverdue: ({ context }) => overdue(context).length > 0,
  },
  actions: {
    beat: broadcast(
      ({ context }) => peersOf(context),
      ({ context }) => ({ type: 'BEAT', from: context.id }),
    ),
    trust: assign(({ context, event }) => {
      const { from } = event as Beat;
      return { heardAt: { ...context.heardAt, [from]: Date.now() }, suspects: without(context.suspects, from) };
    }),
    takeOver: assign(({ context }) =>
      spreading(
        context,
        context.delivered.filter(({ from }) => overdue(context).includes(from)),
      ),
    ),
    suspect: assign({ suspects: ({ context }) => [...context.suspects, ...overdue(context)] }),
    deliver: assign({
      delivered: ({ context, event }) => {
        const { text, origin = context.id, from = context.id } = event as Partial<Note> & { text: string };
        return [...context.delivered, { text, origin, from }];
      },
    }),
    spreadLatest: assign(({ context }) => spreading(context, context.delivered.slice(-1))),
    transmit: enqueueActions((args) => {
      const { id, delivered, owed } = args.context;
      for (const note of delivered) args.enqueue(broadcast(owed[note.text] ?? [], { type: 'DATA', ...note, from: id }));
    }),
    acknowledge: reply(({ context, event }) => {
      const { text } = event as Data;
      return { type: 'ACK', from: context.id, text };
    }),
    settle: assign({
      owed: ({ context: { owed }, event }) => {
        const { text, from } = event as Ack;
        return { ...owed, [text]: without(owed[text], from) };
      },
    }),
  },
}).createMachine({
  id: 'member',
  context: ({ input }) => ({
    ...input,
    delivered: [],
    owed: {},
    heardAt: byId(peersOf(input), () => Date.now()),
    suspects: [],
  }),
  initial: 'running',
  states: {
    running: {
      entry: ['beat', 'transmit'],
      after: {
        [BEAT]: [
          { guard: 'someoneIsOverdue', target: 'running', reenter: true, actions: ['takeOver', 'suspect'] },
          { target: 'running', reenter: true },
        ],
      },
      on: {
        BROADCAST: { actions: ['deliver', 'spreadLatest', 'transmit'] },
        DATA: [
          { guard: 'isKnown', actions: 'acknowledge' },
          { guard: 'isFromSuspect', actions: ['deliver', 'acknowledge', 'spreadLatest'] },
          { actions: ['deliver', 'acknowledge'] },
        ],
        ACK: { actions: 'settle' },
        BEAT: { actions: 'trust' },
      },
    },
  },
});

const plant = planter('broadcast', (name, parts: Partial<{ member: typeof member }>) =>
  defineScenario({
    name,
    nodes: byId(MEMBERS, (id) => ({ machine: parts.member ?? member, input: { id } })),
    workload: [
      { at: 200, to: 'm1', event: { type: 'BROADCAST', text: 'one' } },
      { at: 700, to: 'm2', event: { type: 'BROADCAST', text: 'two' } },
    ],
    // The protocol is for members that crash for good.
    faults: { ...FAULTS, crash: { max: 2 } },
    horizon: HORIZON,
    properties: [
      termination('the survivors deliver the same messages', {
        done: ({ nodes }) => {
          const survivors = MEMBERS.filter((id) => nodes[id].up);
          const texts = survivors.map((id) =>
            nodes[id].context.delivered
              .map(({ text }) => text)
              .toSorted()
              .join(),
          );
          return new Set(texts).size === 1;
        },
      }),
      reachable('both messages arrive', ({ nodes }) => nodes.m4.context.delivered.length === 2),
    ],
  }),
);

const cutShort = { kind: 'crash', node: 'm1', at: { handles: 'BROADCAST', nth: 1 }, sends: 1 } as const;

export const broadcastBugs = [
  plant('never-passes-on', { member: member.provide({ actions: { takeOver: () => {} } }) }, 0, [cutShort]),
  plant('late-message-not-passed-on', { member: member.provide({ guards: { isFromSuspect: () => false } }) }, 0, [
    cutShort,
    { kind: 'delay', from: 'm1', to: 'm2', type: 'DATA', nth: 1, by: 450 },
  ]),
  plant(
    'watches-origin-not-sender',
    {
      member: member.provide({
        actions: {
          takeOver: assign(({ context }) =>
            spreading(
              context,
              context.delivered.filter(({ origin }) => overdue(context).includes(origin)),
            ),
          ),
        },
      }),
    },
    0,
    [cutShort, { kind: 'crash', node: 'm2', at: { handles: 'xstate.after.150.member.running', nth: 4 }, sends: 5 }],
  ),
];
