// Model-based testing under faults. `xstate/graph` walks a model of what a shopper can do, and each path becomes the
// workload of a cart. It holds; `--param bug=true` makes the cart ignore clicks while it saves.

import * as fc from 'fast-check';
import { call, defineScenario, progress, service } from 'statequake';
import { assign, fromPromise, setup } from 'xstate';
import { getSimplePaths } from 'xstate/graph';

type Click = { type: 'ADD' } | { type: 'REMOVE' } | { type: 'ORDER' };
const change = (click: Click): number => (click.type === 'ADD' ? 1 : -1);

/** What should happen, with no server and no waiting. */
const model = setup({
  types: { context: {} as { items: number; clicks: number }, events: {} as Click },
  guards: {
    mayAdd: ({ context }) => context.clicks < 4,
    mayRemove: ({ context }) => context.clicks < 4 && context.items > 0,
    hasItems: ({ context }) => context.items > 0,
  },
  actions: {
    count: assign(({ context, event }) => ({ items: context.items + change(event), clicks: context.clicks + 1 })),
  },
}).createMachine({
  id: 'model',
  context: { items: 0, clicks: 0 },
  initial: 'shopping',
  states: {
    shopping: {
      on: {
        ADD: { guard: 'mayAdd', actions: 'count' },
        REMOVE: { guard: 'mayRemove', actions: 'count' },
        ORDER: { guard: 'hasItems', target: 'ordered' },
      },
    },
    ordered: {},
  },
});

/** Every way to an order: the clicks, and how many items the model then has. The first step of a path is its start. */
export const paths = getSimplePaths(model, { toState: (state) => state.matches('ordered') })
  .map(({ steps, state }) => ({ clicks: steps.slice(1).map(({ event }) => event), items: state.context.items }))
  .sort((a, b) => a.clicks.length - b.clicks.length);

interface Cart {
  items: number;
  isOrdered: boolean;
}

/** The real thing. It saves the whole cart after each click, and tries again if that fails. */
const cart = setup({
  types: { context: {} as Cart & { isDirty: boolean }, events: {} as Click },
  actors: { save: fromPromise(({ input }: { input: Cart }) => call('shop', 'save', input)) },
  guards: { isDirty: ({ context }) => context.isDirty, takesClicksWhileSaving: () => true },
  actions: {
    apply: assign(({ context, event }) =>
      event.type === 'ORDER'
        ? { isOrdered: true, isDirty: true }
        : { items: context.items + change(event), isDirty: true },
    ),
    markClean: assign({ isDirty: false }),
  },
}).createMachine({
  id: 'cart',
  context: { items: 0, isOrdered: false, isDirty: false },
  initial: 'saved',
  states: {
    saved: { always: { guard: 'isDirty', target: 'saving' }, on: { '*': { actions: 'apply' } } },
    saving: {
      entry: 'markClean',
      invoke: {
        src: 'save',
        input: ({ context: { items, isOrdered } }) => ({ items, isOrdered }),
        onDone: 'saved',
        onError: 'waiting',
      },
      on: { '*': { guard: 'takesClicksWhileSaving', actions: 'apply' } },
    },
    waiting: { after: { 100: 'saving' }, on: { '*': { actions: 'apply' } } },
  },
});

const shop = service({
  state: { items: 0, isOrdered: false },
  start: (state) => ({ calls: { save: (saved: Cart) => void Object.assign(state, saved) } }),
});

export default defineScenario({
  name: 'model-based',
  // A failure shrinks towards the first path, which is the shortest.
  params: { path: fc.constantFrom(...paths), bug: false },
  build: ({ path: { clicks, items }, bug }) => ({
    nodes: { tab: { machine: bug ? cart.provide({ guards: { takesClicksWhileSaving: () => false } }) : cart }, shop },
    workload: clicks.map((event, index) => ({ at: 200 * index, to: 'tab' as const, event })),
    faults: { reject: { max: 2, actors: ['save'] }, delay: { max: 1, by: [50, 500] } },
    horizon: 1000,
    properties: [
      progress('the shop has the order that the model predicts', {
        eventually: ({ nodes }) => nodes.shop.context.isOrdered && nodes.shop.context.items === items,
      }),
    ],
  }),
});
