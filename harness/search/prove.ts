import { requireShape } from '../base/schema.ts';
import type { Plan } from '../model/plan.ts';
import type { Params, Schedule } from '../model/schedule.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { inNextTurn } from '../platform/turn.ts';
import { rejectEvidentNames, rejectNames } from '../run/names.ts';
import { undeclaredTiming } from '../run/order/waits.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { checkParams, completeParams } from '../run/scenario/params.ts';
import { requireScenario } from '../run/scenario/plan.ts';
import { Watcher } from '../world/hooks.ts';
import type { Step } from '../world/step.ts';
import { check } from './check.ts';
import { namesOf } from './prove/gaps.ts';
import { refusal } from './prove/nodes/stepper.ts';
import { type ProveOptions, proveOptions } from './prove/options.ts';
import { Draft } from './prove/path/draft.ts';
import { confirm, sharesState, timedRun, unconfirmed } from './prove/path/replay-path.ts';
import { waysTo } from './prove/path/trace-back.ts';
import { Proof } from './prove/proof.ts';
import { type Facts, type ProveResult, resultOf } from './prove/result.ts';
import { type Counterexample, present } from './report/counterexample.ts';

/** After a proof, the paths to about so many of its states are run in the whole world. */
const PATHS_CONFIRMED = 8;
/** A proof ends with a check of so many runs, or of as many as fit in this time. */
const TIMED_RUNS = 100;
const TIMED_MS = 2000;

class TimerCount extends Watcher {
  fired = 0;

  override stepped({ kind }: Step): void {
    if (kind === 'timer') this.fired++;
  }
}

function requirePlainNodes({ nodes }: Plan): void {
  for (const { id, site, spec } of nodes) {
    if (site) throw refusal(id, `it is a ${site.kind}, and so holds state that cannot be compared`);
    if (spec.globals) throw refusal(id, 'its `globals` cannot be compared');
  }
}

function baseOf({ lessons }: Proof, params: Params): Pick<Schedule, 'params' | 'unjudged'> {
  const unjudged = [...lessons.timed.keys()].filter((name) => typeof name === 'string');
  return { params, ...(unjudged.length > 0 && { unjudged }) };
}

/** Runs some paths of a proof that found nothing, and returns how many. */
async function confirmSome(runner: Runner, proof: Proof, params: Params): Promise<number> {
  const { search, model } = proof;
  const size = search.layers.filled.at(-1)?.starts.at(-1) ?? 0;
  const indexes = Array.from({ length: PATHS_CONFIRMED }, (_, i) => Math.ceil((size * (i + 1)) / PATHS_CONFIRMED) - 1);
  let runs = 0;
  for (const index of proof.stoppedBy === 'interrupt' ? [] : new Set(indexes)) {
    if (index < 0 || search.early.has(index)) continue;
    const [way] = await inNextTurn(() => waysTo(search, index));
    const draft = await inNextTurn(() => new Draft(model, way, false));
    await confirm(runner, draft, baseOf(proof, params), search.space, way);
    runs++;
  }
  return runs;
}

async function checkBriefly(
  { scenario }: Runner,
  { options }: Proof,
  params: Params,
): Promise<Counterexample | undefined> {
  const { signal } = options;
  const result = await check(scenario, {
    params,
    runs: TIMED_RUNS,
    timeMs: TIMED_MS,
    shrink: false,
    workers: 1,
    signal,
  });
  return result.violation;
}

/** A timed run is one of the orders. If one within the bounds fails, the machines have state that the proof has not seen. */
async function compareWithCheck(runner: Runner, proof: Proof, params: Params, notes: string[]): Promise<void> {
  const found = await checkBriefly(runner, proof, params);
  if (!found) return;
  const { property, kind, schedule, faults } = found;
  const { fired } = (await runner.execute(schedule, { engine: 'xstate', watch: () => new TimerCount() })).watcher;
  const isCovered =
    fired <= proof.done[proof.model.costs.mostFaults] && !faults.some((fault) => fault.kind === 'suspect');
  if (isCovered && kind === 'safety' && !proof.lessons.timed.has(property))
    throw sharesState(`check violates "${property}" within bounds in which no state does`);
  notes.push(`check finds a violation of "${property}", which lies outside what this proof covers.`);
}

async function tell(runner: Runner, proof: Proof, params: Params, notes: string[]): Promise<Partial<Facts>> {
  const { model, plan, options } = proof;
  const { way, property, isShortest } = proof.violation!;
  const isEnd = plan.properties.some(({ name, kind }) => name === property && kind === 'termination');
  const draft = await inNextTurn(() => new Draft(model, way, isEnd));
  const sim = await timedRun(runner, draft, baseOf(proof, params));
  if (sim.ending?.kind === 'limit') return { cut: sim.ending.message };
  const told = sim.violation && (await present(runner, sim.schedule, sim.violation.property, options, notes));
  if (!told) throw unconfirmed(sim, property);
  if (!isShortest) notes.push('The search for a shorter path was cut short, so this one may have needless steps.');
  if (undeclaredTiming(sim, sim.follower!.waits).length === 0) {
    notes.push("This order can happen within the scenario's own timing.");
    return { violation: { ...told, needsOtherTiming: false } };
  }
  const needsOtherTiming = (await checkBriefly(runner, proof, params))?.property !== told.property;
  notes.push(
    needsOtherTiming
      ? "This order needs timing that the scenario's network would not give, as listed above. A longer check may show whether the declared faults can bring it about."
      : "This order has timing that is not declared, as listed above, but check violates the property within the scenario's own timing and faults too.",
  );
  return { violation: { ...told, needsOtherTiming } };
}

/**
 * Visits every state that a scenario can reach, in any order of its messages and timers and under its faults, with more
 * and more time-outs. A violation comes with a shortest path to it.
 *
 * @example
 * const { verdict, report } = await prove(scenario, { timeouts: 2 });
 * expect(verdict, report).toBe('holds');
 */
export async function prove(scenario: AnyScenario, options: ProveOptions = {}): Promise<ProveResult> {
  requireScenario(scenario);
  requireShape(proveOptions, options, 'The options of prove');
  checkParams(scenario, options.params ?? {});
  const params = completeParams(scenario, options.params ?? {}, 0);
  const runner = new Runner(scenario);
  const plan = runner.plans.for(params);
  requirePlainNodes(plan);
  return withVirtualGlobals(async () => {
    const proof = new Proof(runner, plan, options);
    try {
      await proof.run();
      const { violation, lessons, stoppedBy } = proof;
      const names = namesOf(proof);
      rejectEvidentNames(names, scenario, violation !== undefined);
      if (!violation && !stoppedBy) rejectNames(names, ({ isUnknown }) => isUnknown);
      const notes = lessons.asymmetry
        ? [`The nodes under \`interchangeable\` were searched one by one, because ${lessons.asymmetry}.`]
        : [];
      const found = violation
        ? await tell(runner, proof, params, notes)
        : { runs: await confirmSome(runner, proof, params) };
      if (!violation && stoppedBy !== 'interrupt') await compareWithCheck(runner, proof, params, notes);
      return resultOf(proof, { scenario: scenario.name, params, runs: 1, notes, ...found });
    } finally {
      proof.close();
    }
  });
}
