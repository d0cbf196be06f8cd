import type { ActorLogic, AnyEventObject, Snapshot } from 'xstate';
import type { NodeSpec } from './system.ts';

/**
 * The options of `program`.
 *
 * @example const options: ProgramOptions = { origin: 'https://notes.test', env: { PORT: '3000' } };
 */
export interface ProgramOptions extends Pick<NodeSpec, 'startAt' | 'clockOffset' | 'globals' | 'files' | 'disk'> {
  /** A URL that leads to the first port on which it listens, as a proxy would. Its id is a host name in any case. */
  readonly origin?: string;
  /** What is added to its `process.env`, from which a test runner's variables are removed. */
  readonly env?: Readonly<Record<string, string>>;
  /** What follows its own path in `process.argv`. */
  readonly argv?: readonly string[];
}

/**
 * The actor logic of a program. It has no states, and is done when its process has ended.
 *
 * @example safety<{ api: ProgramLogic }>('it keeps running', ({ nodes }) => nodes.api.status !== 'done');
 */
export type ProgramLogic = ActorLogic<Snapshot<undefined>, AnyEventObject>;

/** Marks the actor logic of a program, for every copy of this package. */
export const PROGRAM = Symbol.for('statequake.program');

export function isProgramLogic(logic: unknown): boolean {
  return typeof logic === 'object' && logic !== null && PROGRAM in logic;
}
