import * as fc from 'fast-check';
import { defineScenario, type GeneratedWorkload, safety } from 'statequake';
import { createMachine, setup } from 'xstate';

type Event =
  | { type: 'SAVE' }
  | { type: 'EDIT'; text: string; at?: number }
  | { type: 'UP' | 'DOWN'; by: number }
  | { type: 'SORT'; order: 'name' | 'date' };

const editor = setup({ types: { context: {} as { text: string }, events: {} as Event } }).createMachine({
  context: { text: '' },
});
const viewer = setup({ types: { events: {} as { type: 'SAVE' } | { type: 'ZOOM' } } }).createMachine({});

const nodes = { a: { machine: editor }, b: { machine: viewer } };
const rest = { name: 'generated', nodes, horizon: 10 };
const user = { to: 'a', at: [0, 10], max: 3 } as const;
const both = ['a', 'b'] as const;

defineScenario({
  ...rest,
  workload: [
    { at: 0, to: 'a', event: { type: 'SAVE' } },
    { to: 'a', at: [0, 10], max: 6, events: { SAVE: {}, EDIT: fc.record({ text: fc.string() }), UP: { by: 1 } } },
    { ...user, events: { SORT: fc.record({ order: fc.constantFrom('name', 'date') }) } },
    { to: 'b', at: 5, max: 1, events: { ZOOM: {} } },
    ...both.map((to) => ({ ...user, to, events: { SAVE: {} } })),
    ...both.map((to) => ({ at: 0, to, event: { type: 'SAVE' as const } })),
  ],
});

defineScenario({
  name: 'built',
  params: { max: fc.nat() },
  build: ({ max }) => ({
    nodes,
    workload: [
      { to: 'a', at: [0, 10], max, events: { SORT: { order: 'name' }, EDIT: fc.record({ text: fc.string() }) } },
    ],
    horizon: 10,
    properties: [safety('s', (w) => w.nodes.a.context.text === '')],
  }),
});

defineScenario({
  ...rest,
  nodes: { a: { machine: createMachine({}) } },
  workload: [{ ...user, events: { ANY: { n: 1 } } }],
});

export const apart: GeneratedWorkload<{ a: typeof editor }> = {
  ...user,
  events: { DOWN: fc.record({ by: fc.nat() }) },
};

// @ts-expect-error a misspelt event
defineScenario({ ...rest, workload: [{ ...user, events: { SAVE: {}, EDTI: { text: '' } } }] });
// @ts-expect-error an event of another node
defineScenario({ ...rest, workload: [{ ...user, events: { SAVE: {}, ZOOM: {} } }] });
// @ts-expect-error a payload that is missing
defineScenario({ ...rest, workload: [{ ...user, events: { EDIT: {} } }] });
// @ts-expect-error a payload of the wrong type
defineScenario({ ...rest, workload: [{ ...user, events: { EDIT: fc.record({ text: fc.nat() }) } }] });
// @ts-expect-error a field where the rest of the event belongs
defineScenario({ ...rest, workload: [{ ...user, events: { EDIT: fc.string() } }] });
// @ts-expect-error a misspelt field
defineScenario({ ...rest, workload: [{ ...user, events: { EDIT: { text: '', ta: 1 } } }] });
// @ts-expect-error a value that the field does not have
defineScenario({ ...rest, workload: [{ ...user, events: { SORT: { order: 'size' } } }] });
// @ts-expect-error no `max`
defineScenario({ ...rest, workload: [{ to: 'a', at: 0, events: { SAVE: {} } }] });
// @ts-expect-error neither an event nor events
defineScenario({ ...rest, workload: [{ to: 'a', at: 0 }] });
