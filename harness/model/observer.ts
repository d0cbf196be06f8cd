import type { AnyEventObject } from 'xstate';
import { plain } from '../base/plain.ts';
import type { Machines, World } from './world.ts';

/**
 * State that lives beside a run and that no node can see: a history, a running total, what was promised.
 *
 * @example
 * const steps: Observer<{ count: number }> = {
 *   start: () => ({ count: 0 }),
 *   update: (state) => void state.count++,
 * };
 */
export interface Observer<State, M = Machines> {
  /** Makes the state afresh for each run. */
  readonly start: () => State;
  /** Changes the state in place each time that the world has changed, before properties are checked. */
  update(state: State, world: World<M>): void;
}

/**
 * Defines an observer. List it under the scenario's `observers` and read it with `world.read(observer)`.
 *
 * @example
 * const leaders = observer(
 *   () => new Set<string>(),
 *   (seen, { nodes }) => Object.values(nodes).forEach((node) => node.matches('leader') && seen.add(node.id)),
 * );
 */
export function observer<State, M = Machines>(
  start: () => State,
  update: (state: State, world: World<M>) => void,
): Observer<State, M> {
  return { start, update };
}

function recordOf(event: AnyEventObject): AnyEventObject {
  return plain(event, { keepsNumbers: true }) as AnyEventObject;
}

/**
 * One entry of `messageHistory`.
 *
 * @example const votes: SentMessage[] = world.read(messageHistory).filter(({ event }) => event.type === 'VOTE');
 */
export interface SentMessage {
  readonly at: number;
  readonly from: string;
  readonly to: string;
  readonly event: AnyEventObject;
}

/**
 * An observer of every message sent so far, in order, as plain data.
 *
 * @example
 * safety(
 *   'b never aborts',
 *   ({ read }) => !read(messageHistory).some(({ from, event }) => from === 'b' && event.type === 'ABORT'),
 * );
 */
export const messageHistory: Observer<SentMessage[], unknown> = observer<SentMessage[], unknown>(
  () => [],
  (history, { now, step }) => {
    for (const { from, to, event } of step?.sent ?? []) {
      history.push({ at: now, from, to, event: recordOf(event) });
    }
  },
);

/**
 * One entry of `emittedHistory`.
 *
 * @example const paid: EmittedEvent[] = world.read(emittedHistory).filter(({ event }) => event.type === 'PAID');
 */
export interface EmittedEvent {
  readonly at: number;
  readonly node: string;
  readonly event: AnyEventObject;
}

/**
 * An observer of every event that a node has emitted so far, in order, as plain data.
 *
 * @example
 * safety(
 *   'it pays once',
 *   ({ read }) => read(emittedHistory).filter(({ event }) => event.type === 'PAID').length <= 1,
 * );
 */
export const emittedHistory: Observer<EmittedEvent[], unknown> = observer<EmittedEvent[], unknown>(
  () => [],
  (history, { now, step }) => {
    for (const event of step?.emitted ?? []) history.push({ at: now, node: step!.node, event: recordOf(event) });
  },
);
