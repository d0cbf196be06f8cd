// Operations on a store: what a store should do with them, and how clients and stories tell of them.

import type { World } from './world.ts';

/**
 * What a store would do if it took one operation at a time.
 *
 * @example
 * const counter: Model<number, 'add', number> = {
 *   init: 0,
 *   step: (count, _, output, isUnknown) => (isUnknown || output === count + 1 ? count + 1 : undefined),
 * };
 */
// oxlint-disable-next-line typescript/no-explicit-any -- a model that says nothing of its types takes anything
export interface Model<State = any, Input = any, Output = any> {
  /** The first state. A state is plain data, and anything but `undefined`. */
  readonly init: State;
  /**
   * The next state, or `undefined` if the operation cannot give that output in this state. It gets a copy of the state,
   * which it may change. If the operation has not returned, it `isUnknown` and has no output: give the state that it
   * would leave.
   */
  step(state: State, input: Input, output: Output | undefined, isUnknown: boolean): State | undefined;
  /** Splits a history by key. Each key is then judged alone, with a state of its own that starts as `init`. */
  key?(input: Input): unknown;
}

/**
 * `call` and `return` are times on one clock. An operation with no `return` may or may not have taken effect.
 *
 * @example const read: Operation = { call: 3, return: 8, input: ['read'], output: 1 };
 */
export interface Operation<Input = unknown, Output = unknown> {
  readonly call: number;
  readonly return?: number | null;
  readonly input: Input;
  readonly output?: Output;
}

/**
 * What a client emits for `linearizable`. An operation is `unknown` once its client stops waiting for it, and `failed`
 * if it is certain never to take effect. Only a client with several operations at a time needs to give them an `id`.
 *
 * @example const event: OperationEvent = { type: 'operation.call', input: ['write', 1] };
 */
export type OperationEvent =
  | { type: 'operation.call'; id?: unknown; input: unknown }
  | { type: 'operation.return'; id?: unknown; output?: unknown }
  | { type: 'operation.unknown' | 'operation.failed'; id?: unknown };

/**
 * An operation of a recorded run.
 *
 * @example const guilty = (operations: ToldOperation[]) => operations.filter(({ isWitness }) => isWitness);
 */
export interface ToldOperation {
  readonly client: string;
  /** The operation and its output, in words. */
  readonly text: string;
  /** The indexes of the steps in which it was called, and in which it returned or failed. */
  readonly calledIn: number;
  readonly endedIn?: number;
  /** The places of its call and its end among all of them. One step may have several. */
  readonly from: number;
  readonly to?: number;
  readonly isFailed?: true;
  /** Marks the few that show that the history is not linearizable. */
  readonly isWitness?: true;
}

/** Keeps the whole history of one run, which only a story needs. */
export interface HistoryRecorder {
  /** The world is at the end of the step with this index. */
  note(world: World, step: number): void;
  /** How many operations have been called. */
  readonly length: number;
  tell(): ToldOperation[];
}
