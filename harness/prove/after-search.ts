// What follows the search of a proof: its violation is run and told, or its result is held against whole runs.

import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { Params, Schedule } from '../model/schedule.ts';
import { breaksInvariant, NO_THROW } from '../model/violation.ts';
import { inNextTurn } from '../platform/turn.ts';
import { Runner } from '../run/runner.ts';
import { Watcher } from '../world/hooks.ts';
import type { Step } from '../world/step.ts';
import { check } from '../search/check.ts';
import { UntimedSchedule } from './path/untimed-schedule.ts';
import { confirm, sharesState, timedRun, unconfirmed } from './path/replay-path.ts';
import { pathsTo } from './path/trace-back.ts';
import { Proof } from './proof.ts';
import type { Facts } from './result.ts';
import { whyRefused } from './space/faults.ts';
import { type Counterexample, present } from '../search/report/counterexample.ts';

/** After a proof, the paths to about so many of its states are run in the whole world. */
const PATHS_CONFIRMED = 8;
/** A proof ends with a check of so many runs, or of as many as fit in this time. It has more if there is a violation to find again. */
const TIMED_RUNS = 100;
const TIMED_RUNS_TO_FIND = 2000;
const TIMED_MS = 2000;

class TimerCount extends Watcher {
  fired = 0;

  override stepped({ kind }: Step): void {
    if (kind === 'timer') this.fired++;
  }
}

function baseOf({ refinements }: Proof, params: Params): Pick<Schedule, 'params' | 'unjudged'> {
  const unjudged = [...refinements.timed.keys()].filter((name) => typeof name === 'string');
  return { params, ...(unjudged.length > 0 && { unjudged }) };
}

/** Runs some paths of a proof that found nothing, and returns how many. */
export async function confirmSome(runner: Runner, proof: Proof, params: Params): Promise<number> {
  const { search, model } = proof;
  const size = search.layers.filled.at(-1)?.starts.at(-1) ?? 0;
  const indexes = Array.from({ length: PATHS_CONFIRMED }, (_, i) => Math.ceil((size * (i + 1)) / PATHS_CONFIRMED) - 1);
  let runs = 0;
  for (const index of proof.stoppedBy === 'interrupt' ? [] : new Set(indexes)) {
    if (index < 0 || search.early.has(index)) continue;
    const [path] = await inNextTurn(() => pathsTo(search, index));
    const untimed = await inNextTurn(() => new UntimedSchedule(model, path, false));
    await confirm(runner, untimed, baseOf(proof, params), search.space, path);
    runs++;
  }
  return runs;
}

async function checkBriefly(
  { scenario }: Runner,
  { options, violation }: Proof,
  params: Params,
): Promise<Counterexample | undefined> {
  const { signal } = options;
  const result = await check(scenario, {
    params,
    runs: violation ? TIMED_RUNS_TO_FIND : TIMED_RUNS,
    timeMs: TIMED_MS,
    shrink: false,
    workers: 1,
    signal,
  });
  return result.violation;
}

/** A timed run is one of the orders. If one within the bounds fails, the machines have state that the proof has not seen. */
export async function compareWithCheck(runner: Runner, proof: Proof, params: Params, notes: string[]): Promise<void> {
  const found = await checkBriefly(runner, proof, params);
  if (!found) return;
  const { property, schedule, faults } = found;
  const { fired } = (await runner.execute(schedule, { engine: 'xstate', watch: () => new TimerCount() })).watcher;
  const isCovered =
    fired <= proof.done[proof.model.costs.mostFaults] && faults.every((fault) => !whyRefused(proof.plan, fault.kind));
  if (isCovered && (breaksInvariant(found) || property === NO_THROW) && !proof.refinements.timed.has(property))
    throw sharesState(`check violates "${property}" within bounds in which no state does`);
  notes.push(`check finds a violation of "${property}", which lies outside what this proof covers.`);
}

export async function reportViolation(
  runner: Runner,
  proof: Proof,
  params: Params,
  notes: string[],
): Promise<Partial<Facts>> {
  const { model, plan, options } = proof;
  const { path, property, isShortest } = proof.violation!;
  const isEnd = plan.properties.some(
    ({ name, kind }) => name === property && PROPERTY_KINDS[kind].inProof === 'end states',
  );
  const untimed = await inNextTurn(() => new UntimedSchedule(model, path, isEnd));
  const sim = await timedRun(runner, untimed, baseOf(proof, params));
  if (sim.ending?.kind === 'limit') return { cut: sim.ending.message };
  const told = sim.violation && (await present(runner, sim.schedule, sim.violation.property, options, notes));
  if (!told) throw unconfirmed(sim, property);
  if (!isShortest) notes.push('The search for a shorter path was cut short, so this one may have needless steps.');
  if (sim.scheduler.undeclaredTiming().length === 0) {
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
