// A search for a smaller counterexample mostly finds alternatives of the same size. Those are worth having: each differs
// a little from the last, and sooner or later one of them has a fault that it can do without.

import type { RandomSource } from '../../base/random-source.ts';
import type { Engine } from '../../model/process.ts';
import type { Schedule } from '../../model/schedule.ts';
import { scheduleAsRun } from '../../run/result.ts';
import type { Runner } from '../../run/runner.ts';
import type { Work } from '../../run/work.ts';
import { reseeded } from '../schedules/reseeded.ts';
import { withoutOneFault } from '../schedules/variants.ts';
import { type Candidate, Trials } from '../trials/trials.ts';

/** How many of the latest alternatives are built on. */
const RECENT = 2;
/** The chances that a start keeps all the faults of its alternative, and that it has another seed. */
const WHOLE = 0.3;
const RESEEDED = 0.3;

/** Runs that go on past a violation, until one has few enough faults. They keep the schedules that have one too many. */
export class AlternativeTrials extends Trials {
  /** How many other ways to the violation it has come upon. */
  alternatives = 0;
  private maxFaults = 0;
  private recent: readonly Candidate[] = [];

  constructor(
    runner: Runner,
    private readonly onEngine: Engine,
    private readonly property: string,
  ) {
    super(runner, onEngine, property);
  }

  lookFor(maxFaults: number, known: Schedule): void {
    this.maxFaults = maxFaults;
    this.recent = [{ schedule: known, paramSeed: undefined }];
  }

  /** A schedule to extend: a recent alternative, which may lack a fault or have another seed. */
  someStart(random: RandomSource): Candidate {
    const known = random.pick(this.recent);
    const schedule = random.chance(WHOLE) ? known.schedule : random.pick([...withoutOneFault(known.schedule)]);
    return { ...known, schedule: random.chance(RESEEDED) ? reseeded(schedule, random) : schedule };
  }

  override *run(...args: Parameters<Trials['run']>): ReturnType<Trials['run']> {
    const sim = yield* super.run(...args);
    const { stop } = this;
    if (stop?.kind !== 'violation') return sim;
    this.stop = undefined;
    const isKnown = this.recent.some(({ schedule }) => schedule === stop.candidate.schedule);
    if (isKnown) return sim;
    this.alternatives++;
    const candidate = { ...stop.candidate, schedule: yield* this.trimmed(scheduleAsRun(sim)) };
    const excess = candidate.schedule.faults.length - this.maxFaults;
    if (excess <= 0) this.stop = { ...stop, candidate };
    else if (excess === 1) this.recent = [...this.recent, candidate].slice(-RECENT);
    return sim;
  }

  /** Takes out the faults that are not needed. The oldest go first, since to keep them leads back to a known schedule. */
  private *trimmed(failing: Schedule): Work<Schedule> {
    let schedule = failing;
    let needed = 0;
    const old = new Set(this.recent.flatMap((known) => known.schedule.faults));
    for (const fault of failing.faults.toSorted((a, b) => Number(old.has(b)) - Number(old.has(a)))) {
      if (schedule.faults.length <= this.maxFaults || needed > this.maxFaults + 1) break;
      if (!schedule.faults.includes(fault)) continue;
      const fewer = yield* this.ifFailing({ ...schedule, faults: schedule.faults.filter((other) => other !== fault) });
      if (fewer) schedule = fewer;
      else needed++;
    }
    return schedule;
  }

  private *ifFailing(schedule: Schedule): Work<Schedule | undefined> {
    const { runner, onEngine: engine, tally } = this;
    let sim = yield* runner.simulate(schedule, { engine, runIndex: tally.runs++ });
    if (sim.violation && sim.judge.dependsOnSampling) sim = yield* runner.simulate(schedule, { engine });
    tally.steps += sim.steps;
    return sim.violation?.property === this.property ? scheduleAsRun(sim) : undefined;
  }
}
