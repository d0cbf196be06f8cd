import type { InspectionEvent, Observer } from 'xstate';
import { z } from 'zod';
import type { Inspector } from '../actors/stock/stock-process.ts';
import { InputError } from '../base/errors.ts';
import { eventLabel } from '../base/event-label.ts';
import { requireShape, strict } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import { START_DATE } from '../model/host.ts';
import type { Engine } from '../model/process.ts';
import type { Trace } from '../model/trace.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { outside } from '../platform/in-scope.ts';
import type { RunState } from '../world/state.ts';
import { requireNames } from './names.ts';
import { narrate, type TracedResult } from './result.ts';
import { completeSchedule, engineSchema, record } from './run.ts';
import { Runner } from './runner.ts';
import type { AnyScenario } from './scenario/define.ts';
import { loadScenario, ownModule, SCENARIO_FILE } from './scenario/load.ts';
import { savedParams } from './scenario/params.ts';
import { requireScenario } from './scenario/plan.ts';
import { runnable } from './scenario/reload.ts';
import { MAX_SAVED_STEPS, readSchedule, type SavedSchedule } from './schedule-file.ts';
import { requireNodes } from './schedule-nodes.ts';
import { type Departure, END, firstDeparture, type StepPrint } from '../checks/fingerprint.ts';
import { prose, type StoryOptions, storyOptions, styleOf } from '../story/style.ts';

/**
 * The options of `replay`.
 *
 * @example const options: ReplayOptions = { scenario, full: true };
 */
export interface ReplayOptions extends StoryOptions {
  /** The scenario to run. Default: the one that the file names, from `catalogue` or from the current project. */
  readonly scenario?: AnyScenario;
  readonly catalogue?: readonly AnyScenario[];
  readonly engine?: Engine;
  /** XState's own `inspect` option. It sees every actor of every node, which then all run on stock actors. */
  readonly inspect?: Observer<InspectionEvent> | ((event: InspectionEvent) => void);
}

const replayOptions = strict({
  scenario: z.unknown().optional(),
  catalogue: z.array(z.unknown()).optional(),
  engine: engineSchema,
  inspect: z.unknown().optional(),
  ...storyOptions,
});

/**
 * What `replay` returns.
 *
 * @example const { departure, report }: ReplayResult = await replay(file);
 */
export interface ReplayResult extends TracedResult {
  readonly scenario: AnyScenario;
  /** Where the run first differs from the saved one, which means that the scenario or its machines have changed. */
  readonly departure?: Departure;
  /** The story, after whatever differs from the saved run. */
  readonly report: string;
}

function printText(print: StepPrint | undefined): string {
  if (!print) return 'the run is over';
  const [at, node, event, state] = print;
  return `at ${ms(at)}, ${node}: ${eventLabel(event)}${state && ` → ${state}`}`;
}

/** How two runs differ at a step. */
export function departureLines({ expected, actual }: Departure, [first, second]: [string, string]): string[] {
  const [was, is] = [printText(expected), printText(actual)];
  if (was === is) return [`  ${is}, but with another context or other messages`];
  return [`  ${first}: ${was}`, `  ${second}: ${is}`];
}

async function scenarioOf(file: string, saved: SavedSchedule, options: ReplayOptions): Promise<AnyScenario> {
  const { scenario, catalogue } = options;
  if (scenario) {
    requireScenario(scenario);
    if (scenario.name === saved.scenario) return scenario;
    throw new InputError(
      `${file} belongs to another scenario: "${saved.scenario}", not "${scenario.name}". Replay it with its own.`,
    );
  }
  const listed = saved.module === undefined && catalogue?.find(({ name }) => name === saved.scenario);
  if (listed) return listed;
  const module = saved.module !== undefined && ownModule(saved.module);
  if (module) return loadScenario({ module, name: saved.scenario });
  const where =
    saved.module === undefined
      ? 'is not in the catalogue'
      : `comes from ${saved.module}, which is not a module of this project`;
  throw new InputError(`The scenario "${saved.scenario}" of ${file} ${where}. Say where it is with --scenario <file>.`);
}

/** An inspector is the user's tool, not node code: it keeps the real clock and timers, and its throws are its own. */
function outsideNodes(inspect: NonNullable<ReplayOptions['inspect']>, thrown: unknown[]): Inspector {
  return (event) => {
    try {
      outside(() => (typeof inspect === 'function' ? inspect(event) : inspect.next?.(event)));
    } catch (error) {
      thrown.push(error);
    }
  };
}

/** Why a run may differ from one that version 0.1 saved, although its machines are the same. */
function changedDefaults({ nodes }: RunState, { promises }: Trace): string[] {
  const readsDate = nodes.some(({ clock, planned }) => clock.wasRead && planned.clockOffset === START_DATE);
  return [
    'This file was saved by version 0.1, and defaults have changed since. The changelog has the upgrade steps.',
    ...(promises.length > 0
      ? ['  Its machines have promise actors. The result of one that settles at once now takes time, and is a step.']
      : []),
    ...(readsDate
      ? ['  Its machines read the date, which no longer starts at 0. Give the scenario clockOffset: 0 to have it so.']
      : []),
    '  Timers now wait at least 1 ms, properties that read the time are judged between steps, and runs outlast their faults.',
  ];
}

/** The same for version 0.2. */
function changedPromises({ promises }: Trace): string[] {
  return promises.some(({ isRequest, startedBy, settledBy = startedBy }) => !isRequest && settledBy > startedBy)
    ? [
        'This file was saved by version 0.2. A promise actor that has waited for something now gives its result at once.',
      ]
    : [];
}

/**
 * Runs a saved schedule once. If the machines have changed, it applies the faults that it still can.
 *
 * @example const { verdict, report } = await replay('.statequake/mail-3f2a.json', { scenario });
 */
export async function replay(file: string, options: ReplayOptions = {}): Promise<ReplayResult> {
  if (typeof file !== 'string')
    throw new InputError('replay takes the path of a schedule file. To run a schedule, use run.');
  if (SCENARIO_FILE.test(file))
    throw new InputError(`${file} is a scenario, not a schedule file. To search it, use check.`);
  requireShape(replayOptions, options, 'The options of replay');
  const saved = readSchedule(file);
  const scenario = await scenarioOf(file, saved, options);
  const retired = Object.keys(saved.schedule.params).filter((name) => !Object.hasOwn(scenario.params, name));
  const schedule = completeSchedule(scenario, {
    ...saved.schedule,
    params: savedParams(scenario, saved.schedule.params),
  });
  const engine = options.inspect ? 'xstate' : (options.engine ?? 'tables');
  const runner = new Runner(await runnable(scenario, schedule.params, true));
  requireNodes(runner.plans.for(schedule.params), schedule, file, saved.format);
  return withVirtualGlobals(async () => {
    const thrown: unknown[] = [];
    let sim = await record(runner, schedule, engine, options.inspect && outsideNodes(options.inspect, thrown));
    if (thrown.length > 0) throw thrown[0];
    if (engine !== 'xstate' && (sim.violation || saved.property !== undefined))
      sim = await record(runner, schedule, 'xstate');
    requireNames(scenario, sim);
    const result = narrate(sim, options);
    const compared = saved.steps?.length === MAX_SAVED_STEPS ? MAX_SAVED_STEPS : undefined;
    const isOtherVerdict = saved.property !== undefined && saved.property !== result.violation?.property;
    const found = saved.steps && firstDeparture(saved.steps, sim.watcher.prints.slice(0, compared));
    // Older releases told more or less of a run that gets nowhere.
    const isOnlyLength =
      saved.format < 3 && sim.judge.end.givenUp && [found?.expected, found?.actual].some((print) => print?.[2] === END);
    const departure = isOnlyLength && !isOtherVerdict ? undefined : found;
    const notes = [
      ...(departure ? [`The run departs from the saved one at step ${departure.step}:`] : []),
      ...(departure ? departureLines(departure, ['saved', '  now']) : []),
      ...(saved.format === 1 && (departure || isOtherVerdict) ? changedDefaults(sim, result.trace) : []),
      ...(saved.format === 2 && (departure || isOtherVerdict) ? changedPromises(result.trace) : []),
      ...retired.map((name) => `The scenario no longer has the parameter "${name}".`),
      ...result.skipped.map(({ text, reason }) => `Not applied: ${text} (${reason}).`),
      ...(sim.chosen?.unsent ?? []).map(
        ({ at, to, event }) =>
          `Not sent: ${event!.type} at ${ms(at)} (${to} would not take it, or the workload no longer has it).`,
      ),
      ...(isOtherVerdict ? [`The saved run violated "${saved.property}"; this one does not.`] : []),
    ];
    const report = [...prose(notes, styleOf(options)), ...(notes.length > 0 ? [''] : []), result.story].join('\n');
    return { ...result, scenario, departure, report };
  });
}
