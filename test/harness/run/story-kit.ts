import { run, safety, type System } from 'statequake';
import { assign, createMachine } from 'xstate';
import { events, toy } from '../../support/toys.ts';

/** Takes the `data` of each SET into its context. */
export const holder = (context: object = {}) =>
  createMachine({ context, on: { SET: { actions: assign(({ event }) => event.data) }, END: {} } });

export const set = (at: number, data: object, node = 'a') => ({ at, to: node, event: { type: 'SET', data } });
export const untilEnd = [safety('no end', ({ step }) => step?.event.type !== 'END')];

/** The story of a run that ends in a violation at 500 ms, with no line wrapped. */
export async function told(nodes: object, rest: Partial<System>, schedule = {}, options = {}): Promise<string> {
  const workload = [...(rest.workload ?? []), ...events({ 500: 'END' })];
  const scenario = toy(nodes, { properties: untilEnd, ...rest, workload });
  return (await run(scenario, schedule, { width: Infinity, ...options })).violation.story;
}
