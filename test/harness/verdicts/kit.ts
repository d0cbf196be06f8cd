import { check, type CheckOptions, type System } from 'statequake';
import { assign, createMachine } from 'xstate';
import { toy } from '../../support/toys.ts';

/** A toy with the defaults that a user gets: no faults, and clocks at their usual date. */
export const plain = (nodes: Parameters<typeof toy>[0], rest: Partial<System> = {}) =>
  toy(nodes, { faults: undefined, clockOffset: undefined, ...rest });

export const checked = (nodes: Parameters<typeof toy>[0], rest: Partial<System> = {}, options: CheckOptions = {}) =>
  check(plain(nodes, rest), { runs: 200, ...options });

export const verdictOf = async (...args: Parameters<typeof checked>) => (await checked(...args)).verdict;

export const idle = createMachine({});

/** Keeps the types of the events that it gets, as one text. */
export const listener = createMachine({
  context: { heard: '' },
  on: { '*': { actions: assign({ heard: ({ context, event }) => context.heard + event.type }) } },
});

/** Goes from `waiting` to `done` after a time. */
export const waiter = (ms: number, more: object = {}) =>
  createMachine({ ...more, initial: 'waiting', states: { waiting: { after: { [ms]: 'done' } }, done: {} } });
