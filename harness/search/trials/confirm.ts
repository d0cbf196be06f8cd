import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { some } from '../../base/text.ts';
import type { Engine } from '../../model/process.ts';
import type { Schedule } from '../../model/schedule.ts';
import { LOAD_IT } from '../../modules/needs.ts';
import { type Place, placeText } from '../../modules/state/reach.ts';
import { departureLines } from '../../run/replay.ts';
import type { Runner } from '../../run/runner.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import type { Simulation } from '../../run/simulation.ts';
import {
  culpritOf,
  type Departure,
  END,
  Fingerprint,
  firstDeparture,
  type StepPrint,
} from '../../checks/fingerprint.ts';
import { Recorder } from '../../story/recorder.ts';
import type { Work } from '../../run/work.ts';
import { dependence, staleSpy } from './shared-state.ts';

const VERDICT = '(verdict)';

/** A run's prints, and last of all its verdict. */
export function printsOf(sim: Simulation, fingerprint: Fingerprint): StepPrint[] {
  fingerprint.close(sim);
  return [...fingerprint.prints, [sim.now, 'the properties', VERDICT, sim.violation?.property ?? 'hold', 0]];
}

function* printRun(runner: Runner, schedule: Schedule, engine: Engine): Work<StepPrint[]> {
  const sim = yield* runner.simulate(schedule, { engine, watch: () => new Fingerprint() });
  return printsOf(sim, sim.watcher);
}

/** `place` is what the node at which the runs differ is known to share, if anything. */
export function nondeterminism(
  { name }: AnyScenario,
  departure?: Departure,
  keys: readonly string[] = [],
  place?: Place,
): InputError {
  const where = departure
    ? [
        `Scenario "${name}" is not deterministic: two runs of one schedule differ at step ${departure.step}, ` +
          `at node "${culpritOf(departure)}".`,
        ...departureLines(departure, [' first', 'second']),
        ...(keys.length > 0 ? [`  What differs: ${some(keys, 5)}.`] : []),
      ]
    : [`Scenario "${name}" is not deterministic: a schedule that violated a property did not when it was run again.`];
  const advice = place
    ? `It keeps state in ${placeText(place)}, which all nodes and runs share. ${LOAD_IT}`
    : 'Look for what one run leaves for the next outside any module, as in a file or process.env, and for randomness that does not follow the seed.';
  return new InputError([...where, advice].join('\n'));
}

/** Runs a schedule twice more, to name the parts of a step's context and messages that vary. */
function* unstableKeys(runner: Runner, schedule: Schedule, index: number): Work<string[]> {
  const partsOf = function* (): Work<Record<string, unknown>> {
    const sim = yield* runner.simulate(schedule, { engine: 'xstate', watch: () => new Recorder(undefined) });
    const { steps, messages } = sim.watcher.trace(sim);
    const named = (prefix: string, data: unknown): [string, unknown][] =>
      Object.entries(data ?? {}).map(([key, value]) => [`${prefix}.${key}`, value]);
    const sent = (steps[index]?.sent ?? []).flatMap((m) => named(messages[m].event.type, messages[m].event));
    return Object.fromEntries([...named('context', steps[index]?.context), ...sent]);
  };
  const [first, second] = [yield* partsOf(), yield* partsOf()];
  return Object.keys(first).filter((key) => !isDeepStrictEqual(first[key], second[key]));
}

/**
 * Repeats a run on stock actors, with fresh modules. Returns in words how the engines disagree, if they do, and throws an `InputError` if
 * the fault lies with the scenario, because the reference disagrees with itself.
 */
export function* confirm(
  runner: Runner,
  schedule: Schedule,
  engine: Engine,
  prints: readonly StepPrint[],
): Work<string | undefined> {
  const reference = yield* printRun(runner, schedule, 'xstate');
  const departure = firstDeparture(prints, reference);
  if (!departure) return undefined;
  const unstable =
    engine === 'xstate' ? departure : firstDeparture(reference, yield* printRun(runner, schedule, 'xstate'));
  const plan = runner.plans.for(schedule.params);
  const isolation = runner.plans.isolationOf(plan);
  // The nodes have done the same, until the properties ended one run sooner.
  const isSameUntilVerdict = [departure.expected, departure.actual].some(
    (print) => print?.[2] === END || print?.[2] === VERDICT,
  );
  if (isSameUntilVerdict && prints.at(-1)![3] !== reference.at(-1)![3]) throw staleSpy(isolation?.spy);
  if (unstable) {
    const node = plan.byId.get(culpritOf(unstable));
    const place = node && isolation?.needsOf(node).shared;
    if (place && isolation!.provenance.bench) throw dependence(node, place, unstable);
    throw nondeterminism(runner.scenario, unstable, yield* unstableKeys(runner, schedule, unstable.step - 1), place);
  }
  return [
    `The engines disagreed at step ${departure.step} of a run, so the check started again on stock actors, with fresh modules.`,
    ...departureLines(departure, ['tables', 'xstate']),
  ].join('\n');
}
