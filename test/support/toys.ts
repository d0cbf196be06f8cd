// Small machines and scenarios for testing the harness itself.

import { defineScenario, type RunResult, safety, type System } from 'statequake';
import { type AnyStateMachine, assign, createMachine, sendTo } from 'xstate';

export const to = (id: string, event: object | ((args: never) => object), options?: object) =>
  sendTo(({ system }) => system.get(id), event as never, options) as never;

/** Notes each event that it gets as `TYPE@time`. */
export const sink = createMachine({
  id: 'sink',
  context: ({ input }) => ({ got: (input as string[] | undefined) ?? [] }),
  on: { '*': { actions: assign({ got: ({ context, event }) => [...context.got, `${event.type}@${Date.now()}`] }) } },
});

/** Passes each workload event on to the nodes in its `to`, or to `b`. */
export const forwarder = createMachine({
  id: 'forwarder',
  on: {
    '*': {
      actions: ({ event, system }) => {
        for (const id of event.to ?? ['b']) system.get(id).send({ type: event.type });
      },
    },
  },
});

export const ALL_FAULTS = {
  until: 1000,
  crash: { max: 3, downFor: [0, 500], orForever: true },
  delay: { max: 3, by: [0, 5000] },
  drop: { max: 3 },
  duplicate: { max: 3 },
  partition: { max: 3, for: [0, 500] },
  pause: { max: 3, for: [0, 500] },
  drift: { rate: 0.5 },
} as const;

/** A scenario with latency 5, clocks from 0, every fault allowed and nothing to prove, except where `rest` says otherwise. */
export function toy(nodes: Record<string, AnyStateMachine | System['nodes'][string]>, rest: Partial<System> = {}) {
  return defineScenario({
    name: 'toy',
    nodes: Object.fromEntries(
      Object.entries(nodes).map(([id, node]) => [id, 'root' in node ? { machine: node } : node]),
    ),
    network: { latency: 5 },
    faults: ALL_FAULTS,
    clockOffset: 0,
    horizon: 1000,
    properties: [safety('anything goes', () => true)],
    ...rest,
  });
}

/** A workload for node `a`, from `{ time: type }`. */
export const events = (byTime: Record<number, string>, fields: object = {}) =>
  Object.entries(byTime).map(([at, type]) => ({ at: Number(at), to: 'a', event: { type, ...fields } }));

export const contextOf = (result: RunResult, id: string) => (result.world.nodes as never)[id]['context'] as never;
export const got = (result: RunResult, id = 'b'): string[] => contextOf(result, id)['got'];

export const ENGINES = ['tables', 'xstate'] as const;
