// The abstract two-phase commit of Gray and Lamport's "Consensus on Transaction Commit", in two forms.

import { broadcast, choose, defineScenario, reachable, safety } from 'statequake';
import { assign, createMachine, raise } from 'xstate';

const idsOf = (count: number) => Array.from({ length: count }, (_, index) => `rm${index + 1}`);
const consistent = (states) => !(states.includes('committed') && states.includes('aborted'));

/** As the specification has it: one set of messages that only grows. Each party is a region, and any action may be next. */
export function sharedMessages(count: number) {
  const ids = idsOf(count);
  const add = (field: string, name: string) =>
    assign({
      [field]: ({ context }) => [...new Set([...context[field], name])].toSorted((a, b) => a.localeCompare(b)),
    });
  const wasSent =
    (name: string) =>
    ({ context }) =>
      context.messages.includes(name);
  const manager = (id: string) => ({
    initial: 'working',
    on: {
      [`${id} hears commit`]: { guard: wasSent('commit'), target: '.committed' },
      [`${id} hears abort`]: { guard: wasSent('abort'), target: '.aborted' },
    },
    states: {
      working: {
        on: { [`${id} prepares`]: { target: 'prepared', actions: add('messages', id) }, [`${id} aborts`]: 'aborted' },
      },
      prepared: {},
      committed: {},
      aborted: {},
    },
  });
  const actions = [
    'commit',
    'abort',
    ...ids.flatMap((id) =>
      ['hears commit', 'hears abort', 'prepares', 'aborts', 'is heard'].map((what) => `${id} ${what}`),
    ),
  ];
  const machine = createMachine({
    type: 'parallel',
    context: { messages: [], prepared: [] },
    states: {
      next: {
        initial: 'due',
        states: {
          due: { after: { 1: { target: 'due', reenter: true, actions: raise(() => ({ type: choose(actions) })) } } },
        },
      },
      tm: {
        initial: 'init',
        states: {
          init: {
            on: {
              ...Object.fromEntries(
                ids.map((id) => [`${id} is heard`, { guard: wasSent(id), actions: add('prepared', id) }]),
              ),
              commit: {
                guard: ({ context }) => context.prepared.length === count,
                target: 'committed',
                actions: add('messages', 'commit'),
              },
              abort: { target: 'aborted', actions: add('messages', 'abort') },
            },
          },
          committed: {},
          aborted: {},
        },
      },
      ...Object.fromEntries(ids.map((id) => [id, manager(id)])),
    },
  });
  return defineScenario({
    name: 'two-phase commit',
    nodes: { all: { machine } },
    horizon: 100,
    properties: [safety('consistent', ({ nodes }) => consistent(ids.map((id) => nodes.all.value[id])))],
  });
}

/** With a node for each party. A message that has arrived is gone, so a manager remembers that it has prepared. */
export function nodes(count: number) {
  const ids = idsOf(count);
  const manager = createMachine({
    context: ({ input }) => input,
    initial: 'working',
    states: {
      working: {
        after: { 1: [{ guard: () => choose([true, false]), target: 'prepared' }, { target: 'aborted' }] },
        on: { ABORT: 'aborted' },
      },
      prepared: {
        entry: [
          assign({ hasPrepared: true }),
          broadcast(['tm'], ({ context }) => ({ type: 'PREPARED', from: context.id })),
        ],
        on: { COMMIT: 'committed', ABORT: 'aborted' },
      },
      committed: {},
      aborted: {},
    },
  });
  const coordinator = createMachine({
    context: { prepared: Object.fromEntries(ids.map((id) => [id, false])) },
    initial: 'init',
    states: {
      init: {
        on: {
          PREPARED: {
            actions: assign({ prepared: ({ context, event }) => ({ ...context.prepared, [event.from]: true }) }),
          },
        },
        after: {
          1: [
            {
              guard: ({ context }) => Object.values(context.prepared).every(Boolean) && choose([true, false]),
              target: 'committed',
            },
            { target: 'aborted' },
          ],
        },
      },
      committed: { entry: broadcast(ids, () => ({ type: 'COMMIT' })) },
      aborted: { entry: broadcast(ids, () => ({ type: 'ABORT' })) },
    },
  });
  return defineScenario({
    name: 'two-phase commit',
    nodes: {
      tm: { machine: coordinator },
      ...Object.fromEntries(ids.map((id) => [id, { machine: manager, input: { id } }])),
    },
    interchangeable: [ids],
    horizon: 100,
    properties: [
      safety('consistent', (world) => consistent(ids.map((id) => world.nodes[id].value))),
      reachable('all commit', (world) => ids.every((id) => world.nodes[id].matches('committed'))),
    ],
  });
}
