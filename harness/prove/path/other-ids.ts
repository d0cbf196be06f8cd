// A proof gives each random id one value. That covers all others only if nodes tell ids apart and do nothing else with
// them, such as sort them. To learn that, a path is run again with other ids.

import { traced } from '../../base/plain.ts';
import type { Schedule } from '../../model/schedule.ts';
import type { Runner } from '../../run/runner.ts';
import { Watcher } from '../../world/hooks.ts';
import type { Step } from '../../world/step.ts';

const SEEDS = 9;
/** A string or a number in JSON. */
const VALUE = /"(?:[^"\\]|\\.)*"|-?\d[\d.e+-]*/g;

class Log extends Watcher {
  readonly steps: unknown[] = [];

  override stepped({ target, after, sent, emitted }: Step): void {
    this.steps.push(traced([target.id, after?.label, sent.map(({ to, event }) => [to, event]), emitted]));
  }
}

/** Whether the runs of a path differ in more than the names of their ids. Its seed decides nothing but those. */
export async function dependsOnIds(runner: Runner, schedule: Schedule, nth: number): Promise<boolean> {
  const texts: string[] = [];
  for (let i = 0; i < SEEDS; i++) {
    const options = { engine: 'xstate', watch: () => new Log() } as const;
    const { watcher, nodes, violation } = await runner.execute({ ...schedule, seed: nth * SEEDS + i }, options);
    texts.push(JSON.stringify([watcher.steps, nodes.map(({ context }) => traced(context)), violation?.property]));
  }
  const runsWith = new Map<string, number>();
  for (const text of texts)
    for (const value of new Set(text.match(VALUE))) runsWith.set(value, (runsWith.get(value) ?? 0) + 1);
  // An id is a value that only one run has. It is named by the order in which the run shows it.
  const shapes = texts.map((text) => {
    const names = new Map<string, string>();
    return text.replace(VALUE, (value) =>
      runsWith.get(value)! > 1 ? value : (names.get(value) ?? names.set(value, `#${names.size}`).get(value)!),
    );
  });
  return new Set(shapes).size > 1;
}
