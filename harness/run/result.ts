import { without } from '../base/without.ts';
import { describeFault } from '../faults/kinds.ts';
import type { Fault } from '../model/fault.ts';
import type { ToldOperation } from '../model/history.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Trace } from '../model/trace.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import { inScope } from '../platform/in-scope.ts';
import type { Finished } from './runner.ts';
import type { Simulation } from './simulation.ts';
import { makeAccount } from '../story/account.ts';
import { cycleOf } from '../story/cycle.ts';
import { effectsOf } from '../story/effects.ts';
import { everything, evidenceIn, evidenceOf } from '../story/evidence.ts';
import type { Recorder } from '../story/recorder.ts';
import { relevantSteps } from '../story/relevance.ts';
import { tellRun, tellViolation } from '../story/story.ts';
import { type StoryOptions, styleOf } from '../story/style.ts';

/**
 * `inconclusive` means that nothing was violated, but that something was cut short or never exercised.
 *
 * @example const verdict: Verdict = (await check(scenario)).verdict;
 */
export type Verdict = 'holds' | 'violated' | 'inconclusive';

/**
 * How a run went wrong, with its story.
 *
 * @example
 * const { violation } = await run(scenario, schedule);
 * console.log(violation?.property, violation?.story);
 */
export interface ToldViolation extends Omit<Violation, 'error'> {
  /** The faults that struck. */
  readonly faults: readonly Fault[];
  /** The indexes in the trace of the steps that led to it. */
  readonly relevantSteps: readonly number[];
  /** The nodes, and the keys of their contexts, that the property looked at. Those that violate it come first. */
  readonly reads: readonly { readonly node: string; readonly keys: readonly string[] }[];
  /** For `linearizable`: every operation of the run, in the order of their calls. */
  readonly history?: readonly ToldOperation[];
  readonly story: string;
}

/**
 * A fault of the schedule that did not strike.
 *
 * @example for (const { text, reason } of (await run(scenario, schedule)).skipped) console.log(text, reason);
 */
export interface SkippedFault {
  readonly fault: Fault;
  readonly text: string;
  readonly reason: string;
}

/**
 * What `run` returns.
 *
 * @example const { verdict, world }: RunResult = await run(scenario, { seed: 7 });
 */
export interface RunResult<M = unknown> {
  /** `inconclusive` if a limit cut the run short. One run says nothing about `reachable`. */
  readonly verdict: Verdict;
  /** With every parameter filled in. */
  readonly schedule: Schedule;
  readonly steps: number;
  readonly violation?: ToldViolation;
  /** The world as the run left it. */
  readonly world: World<M>;
  /** The scenario's `metrics`; empty unless the run held. */
  readonly metrics: Readonly<Record<string, number>>;
  readonly skipped: readonly SkippedFault[];
  /** Which limit cut the run short. */
  readonly limit?: string;
  readonly trace?: Trace;
  /** The run in words; there whenever `trace` is. */
  readonly story?: string;
}

/**
 * The result of a run that was recorded, and so has a trace and a story.
 *
 * @example const { trace, story }: TracedResult = await run(scenario, {}, { trace: true });
 */
export type TracedResult<M = unknown> = RunResult<M> & { readonly trace: Trace; readonly story: string };

function struckFaults({ faultLog }: Simulation): Fault[] {
  return faultLog.strikes.map(({ fault }) => fault);
}

/** The schedule of a run with only the faults that struck, and with its workload events as they came. */
export function scheduleAsRun(sim: Simulation): Schedule {
  const { workloadTimes, judge } = sim;
  const isNeedless = judge.end.timers && judge.end.timers.firstStep === undefined;
  const schedule = isNeedless ? without(sim.schedule, 'follow') : sim.schedule;
  // V8 is slow to add keys to a copy that a spread has made.
  const asRun = Object.assign(
    {},
    schedule,
    { faults: struckFaults(sim) },
    workloadTimes.length > 0 && { workloadTimes },
    sim.chosen && { workloadEvents: sim.chosen.asRun },
  );
  if (!schedule.draws) return asRun;
  const draws = schedule.draws
    .filter(({ node, nth }) => nth <= (sim.nodeById(node)?.randomDraws ?? 0))
    .toSorted((a, b) => a.nth - b.nth);
  return draws.length > 0 ? { ...asRun, draws } : without(asRun, 'draws');
}

/** The result of a run, without its trace or violation. */
export function summarise<M>(sim: Simulation): RunResult<M> {
  const { ending, schedule, steps, world, plan, injector } = sim;
  const verdict = ending?.kind === 'violation' ? 'violated' : ending?.kind === 'limit' ? 'inconclusive' : 'holds';
  const measures = verdict === 'holds' ? Object.entries(plan.system.metrics ?? {}) : [];
  const struck = new Set(struckFaults(sim));
  const skipped = schedule.faults
    .filter((fault) => !struck.has(fault))
    .map((fault) => ({
      fault,
      text: describeFault(fault),
      reason: injector.admission.refusals.get(fault) ?? 'its moment never came',
    }));
  return {
    verdict,
    schedule,
    steps,
    world: world as World<M>,
    metrics: Object.fromEntries(
      measures.map(([name, measure]) => [name, inScope(sim.judge.evaluator, () => measure(world))]),
    ),
    skipped,
    ...(ending?.kind === 'limit' && { limit: ending.message }),
  };
}

/** The whole result of a recorded run. */
export function narrate<M>(sim: Finished<Recorder>, options: StoryOptions = {}): TracedResult<M> {
  const trace = sim.watcher.trace(sim);
  const { violation } = sim;
  const effects = effectsOf(trace);
  const history = violation && sim.watcher.histories.of(violation.property)?.tell();
  const evidence = history
    ? evidenceIn(history, sim)
    : violation
      ? evidenceOf(sim, sim.judge.evaluator, violation, sim.watcher.observers)
      : everything(trace);
  const cycle = violation && cycleOf(sim, trace, effects, evidence, violation);
  const relevant = relevantSteps(trace, effects, evidence, cycle);
  const undeclared = sim.scheduler.undeclaredTiming();
  const telling = { sim, trace, effects, evidence, relevant, cycle, undeclared, history, style: styleOf(options) };
  const remark = violation && inScope(sim.judge.evaluator, () => sim.plan.system.remark?.(violation, sim.world));
  const account = makeAccount(telling, { remark, outlines: sim.watcher.outlines });
  if (!violation) return { ...summarise(sim), trace, story: tellRun(account) };
  const story = tellViolation(account, violation);
  const { error: _, ...facts } = violation;
  return {
    ...summarise(sim),
    trace,
    story,
    violation: {
      ...facts,
      faults: struckFaults(sim),
      relevantSteps: relevant.toSorted((a, b) => a - b),
      reads: [...evidence.nodes].map(([node, { keys }]) => ({ node, keys: [...keys] })),
      ...(history && { history }),
      story,
    },
  };
}
