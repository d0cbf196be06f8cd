import { count } from '../../base/text.ts';
import { kindNamed } from '../../faults/kinds.ts';
import { budgetOf } from '../../faults/scope.ts';
import type { Fault } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { FarTimers } from '../trials/far-timers.ts';
import { type Budget, MAX_CUTS } from '../guided/search.ts';
import { newKnowledge } from '../trials/features.ts';
import { Log } from '../trials/log.ts';
import { LoggedRun } from '../trials/logged-run.ts';
import { addTally, type Shard, type Tally } from '../trials/tally.ts';
import type { Candidate, Trials } from '../trials/trials.ts';

const RUNS_PER_REPORT = 64;

/** The faults that an exhaustive search tries at one step of a run, or with -1, before the first. */
function placementsAt(plan: Plan, run: LoggedRun, step: number): Fault[] {
  return plan.kinds.flatMap((kind) => [...kindNamed(kind).placements({ plan, run, step }, plan.faults[kind]!)]);
}

/**
 * Runs every placement of up to `most` faults on one base run, and returns whether it got to the end. Each fault is
 * placed in the run that the earlier ones made, at or after the last of them, so every set is met in time order.
 */
export async function exhaust(
  trials: Trials,
  base: Candidate,
  most: number,
  [shard, shards]: Shard,
  budget: Budget,
  tally: Tally,
  farTimers: FarTimers,
): Promise<boolean> {
  const plan = trials.runner.plans.for(base.schedule.params);
  const logs: Log[] = [];
  // Faults at one step can be placed in either order.
  const tied = new Set<string>();
  let runs = 0;
  trials.features.beginBatch(newKnowledge());

  const isRepeat = (faults: readonly Fault[]): boolean => {
    const key = faults
      .map((fault) => JSON.stringify(fault))
      .toSorted()
      .join();
    return tied.size === tied.add(key).size;
  };
  const visit = async (faults: readonly Fault[], from: number): Promise<boolean> => {
    if (runs >= budget.runs || budget.isOver() || tally.cuts.length >= MAX_CUTS) return false;
    const log = (logs[faults.length] ??= new Log());
    const sim = await trials.runner.watchdog.perform(() =>
      trials.run({ ...base, schedule: { ...base.schedule, faults } }, runs, log),
    );
    runs++;
    farTimers.add(trials.unfollowed.splice(0));
    if (runs % RUNS_PER_REPORT === 0 || sim.ending?.kind === 'limit') {
      addTally(tally, trials.takeTally());
      budget.report(tally.runs);
    }
    if (trials.stop) return false;
    if (faults.length === most || sim.faultLog.strikes.length < faults.length) return true;
    const run = new LoggedRun(log, plan);
    for (let step = from; step < run.windowEnd; step++) {
      for (const fault of step >= 0 && step < run.windowStart ? [] : placementsAt(plan, run, step)) {
        const longer = [...faults, fault];
        if (longer.filter(({ kind }) => kind === fault.kind).length > budgetOf(plan, fault.kind)) continue;
        // Shards divide the search by its first step, so that faults which tie stay in one shard.
        if (faults.length === 0 && (step + 1) % shards !== shard - 1) continue;
        if (faults.length > 0 && step === from && isRepeat(longer)) continue;
        if (!(await visit(longer, step))) return false;
      }
    }
    return true;
  };
  const complete = await visit([], -1);
  addTally(tally, trials.takeTally());
  return complete;
}

const OF_POWER =
  'A loss of power loses all that was not synced, or one of the last few changes, or half of one write. ' +
  'Not covered: other mixtures.';

/** What an exhaustive search of up to `most` faults covers, and what it does not. */
export function scopeLines(most: number, params: object, { kinds }: Plan): string[] {
  const values = Object.entries(params).map(([name, value]) => `${name}=${JSON.stringify(value)}`);
  return [
    `Covered: every placement of up to ${count(most, 'fault')} that the fault model allows, on each message, each promise actor, ` +
      'the node of each step and each node as the window opens, with a crash after each number of sends and with lengths at both ends of their ranges.',
    'Not covered: more faults, lengths inside a range, faults between the steps of a node, partitions that cut off ' +
      `more than one node, suspicion by one watcher alone, bytes that are split or joined, and latencies, ties, workload times, chosen events and random draws other than this seed's` +
      `${values.length > 0 ? `, or parameters other than ${values.join(' ')}` : ''}.`,
    ...(kinds.includes('powerLoss') ? [OF_POWER] : []),
  ];
}
