import { type AnyEventObject, type AnyStateMachine, createActor, fromCallback } from 'xstate';
import { outlineOf } from '../../harness/actors/chart/outline-of.ts';
import { vi } from 'vitest';

/** The names of the transitions that rigs in this test file have seen, by machine id. */
export const takenOnRigs = new Map<string, Set<string>>();

/**
 * One machine under plain `createActor`, on vitest's fake clock, among peers that only record what they are sent.
 * Call `vi.useFakeTimers()` first.
 */
export function rig<M extends AnyStateMachine>(machine: M, input: unknown, peers: string[]) {
  const chart = outlineOf(machine);
  const taken = takenOnRigs.get(machine.id) ?? new Set<string>();
  takenOnRigs.set(machine.id, taken);
  const sent: ({ to: string } & AnyEventObject)[] = [];
  const host = createActor(
    fromCallback(() => {}),
    {
      inspect: (event) => {
        if (event.type !== '@xstate.microstep') return;
        for (const transition of event._transitions) taken.add(chart.transitions.get(transition)?.name ?? '');
      },
    },
  ).start();
  for (const to of peers) {
    const recorder = fromCallback(({ receive }) => receive((event) => sent.push({ to, ...event })));
    createActor(recorder, { parent: host, systemId: to }).start();
  }
  const actor = createActor(chart.machine as M, { parent: host, input } as never);
  let failure: unknown;
  actor.subscribe({ error: (error) => (failure = error) });
  const act = (action: () => void) => {
    action();
    if (failure) throw failure;
  };
  act(() => actor.start());
  return {
    snapshot: () => actor.getSnapshot(),
    send: (event: AnyEventObject) => act(() => actor.send(event as never)),
    wait: (ms: number) => act(() => vi.advanceTimersByTime(ms)),
    /** What it has sent since the last call, each with its receiver as `to`. */
    takeSent: () => sent.splice(0),
  };
}
