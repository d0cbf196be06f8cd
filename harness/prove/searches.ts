// Decides which searches a proof needs. That without time comes first: it is far smaller where many messages race, and
// what holds there holds for any timing. That with time follows for a violation which needs other timing than is declared,
// for an obligation that stays open, and for a deadline.

import type { Params } from '../model/schedule.ts';
import { rejectEvidentNames, rejectNames } from '../run/names.ts';
import type { Simulation } from '../run/simulation.ts';
import { type Counterexample, present } from '../search/report/counterexample.ts';
import { needsTime } from './judge/obligations.ts';
import type { Limits } from './limits.ts';
import type { Subject } from './model.ts';
import { type Base, confirmSome, refusalIn, runsOf, sharesState } from './path/replay-path.ts';
import type { Path } from './path/trace-back.ts';
import { Proof, type Task } from './proof.ts';
import { namesOf, type Summary, summaryOf } from './summary.ts';
import { whyUntimeable } from './timed/timed-space.ts';

/**
 * Where either search may be the one that ends, each first has a short turn: of so many states, steps of node code or
 * time-outs. None of those depends on the speed of the computer.
 */
const FIRST_TURN = { states: 20_000, steps: 10_000, timeouts: 100 };
const SHORT_WORK = { states: 50_000, steps: 50_000, timeouts: 1000 };

export interface Findings {
  /** Of the search that the verdict rests on. */
  readonly summary: Summary;
  /** Of the untimed search, if that is another and has found nothing. */
  readonly earlier?: Summary;
  /** How many paths were run, with the same result. */
  readonly runs: number;
  readonly violation?: Counterexample;
  /** The path of the untimed search that needs other timing, if that has not been ruled out. */
  readonly untimed?: Counterexample;
  /** Why there is no verdict, other than what the summary says. */
  readonly doubt?: string;
}

/** With a path to a violation that no run has borne out. */
type Unsettled = Findings & { readonly path?: Path };

const after =
  ({ states, steps, timeouts }: typeof FIRST_TURN) =>
  ({ search, model }: Proof): boolean =>
    search.states > states || model.stepper.steps > steps || search.layer!.timeouts > timeouts;

export class Searches {
  readonly notes: string[] = [];

  constructor(
    private readonly subject: Subject,
    private readonly limits: Limits,
    private readonly params: Params,
  ) {}

  /** What the schedules of its paths have in common. */
  private get base(): Base {
    const { plan, properties, refinements } = this.subject;
    const leftOut = plan.properties.filter((one) => !properties.includes(one) || refinements.unjudged.has(one.name));
    return { params: this.params, ...(leftOut.length > 0 && { unjudged: leftOut.map(({ name }) => name) }) };
  }

  /** `isKnownToFail` is asked before the long searches, which are needless if it says so. */
  async run(isKnownToFail: () => Promise<boolean>): Promise<Findings> {
    const { limits } = this;
    let untimed = await this.withoutTime(after(FIRST_TURN));
    const found = await this.goOnFrom(untimed, after(FIRST_TURN));
    if (!found.summary.hasGivenWay || (await isKnownToFail())) return found;
    const isHalfOver = (): boolean => limits.elapsedMs > limits.timeMs / 2;
    if (untimed.summary.hasGivenWay && !isHalfOver()) untimed = await this.withoutTime(isHalfOver);
    return this.goOnFrom(untimed);
  }

  /** Those of some properties that a short search with time does not reach or trigger. */
  async unexercisedOnTime(names: readonly string[]): Promise<string[]> {
    if (whyUntimeable(this.subject.plan)) return [...names];
    const left = ({ model }: Proof): string[] => names.filter((name) => !model.judge.exercised.has(name));
    const givesWay = (proof: Proof): boolean => left(proof).length === 0 || after(SHORT_WORK)(proof);
    const proof = new Proof(this.subject, this.limits, { timing: 'exact', isShort: true, givesWay });
    try {
      await proof.run();
      return left(proof);
    } finally {
      proof.close();
    }
  }

  /** Makes a timed search, unless the untimed one has settled the matter. */
  private async goOnFrom(untimed: Unsettled, givesWay?: Task['givesWay']): Promise<Findings> {
    const { summary, path, violation } = untimed;
    const isSettled = violation || this.limits.options.anyTiming || summary.stoppedBy === 'interrupt';
    if (isSettled || !(path || this.wantsTime(summary.isOwing))) return untimed;
    const why = whyUntimeable(this.subject.plan);
    if (why)
      return { ...untimed, doubt: `It needs a search with time, which prove cannot make because ${why}. Use check.` };
    const timed = await this.withTime(givesWay);
    return timed.violation || !(timed.doubt ?? timed.summary.shortfall)
      ? timed
      : { ...timed, untimed: untimed.untimed, earlier: path ? undefined : summary };
  }

  private wantsTime(isOwing: boolean): boolean {
    const { properties, refinements } = this.subject;
    return isOwing || properties.some((property) => needsTime(property) && !refinements.unjudged.has(property.name));
  }

  private async withoutTime(hasHadItsTurn: (proof: Proof) => boolean): Promise<Unsettled> {
    const mayUseTime = !this.limits.options.anyTiming && !whyUntimeable(this.subject.plan);
    const givesWay = (proof: Proof): boolean =>
      mayUseTime && this.wantsTime(proof.owedAtEdge !== 0) && hasHadItsTurn(proof);
    const found = await this.search({ timing: 'any', givesWay });
    if (!found.path || found.path.hasChance || !mayUseTime) return found;
    const task = { timing: 'exact', along: found.path, isShort: true, givesWay: after(SHORT_WORK) } as const;
    const { violation } = await this.search(task);
    return violation ? { summary: found.summary, runs: 1, violation } : found;
  }

  private async withTime(givesWay?: Task['givesWay']): Promise<Findings> {
    const { kinds, faults } = this.subject.plan;
    const wide = await this.search({ timing: 'wide', givesWay });
    const drifts = kinds.includes('drift');
    if (!wide.path || !(drifts || (kinds.length > 0 && faults.until === undefined))) return wide;
    const exact = await this.search({ timing: 'exact', givesWay });
    if (!drifts || exact.violation) return exact;
    const doubt =
      `"${wide.path.property}" is violated if each timer may drift by itself, but prove has found no violation with clocks ` +
      'that keep their fastest, slowest or true rates. It cannot try the rates in between. Use check.';
    return { ...exact, doubt };
  }

  private async search(task: Task): Promise<Unsettled> {
    const { runner } = this.subject;
    const proof = new Proof(this.subject, this.limits, task);
    try {
      await proof.run();
      const { violation, stoppedBy, hasGivenWay, search } = proof;
      const summary = summaryOf(proof);
      rejectEvidentNames(namesOf(proof), runner.scenario, violation !== undefined);
      if (violation) return { summary, runs: 1, ...(await this.examine(proof, violation)) };
      if (hasGivenWay || task.along || stoppedBy === 'interrupt') return { summary, runs: 0 };
      if (!stoppedBy) rejectNames(namesOf(proof), ({ isUnknown }) => isUnknown);
      const { runs, gaps } = await confirmSome(runner, search, this.base);
      return { summary: { ...summary, gaps: [...summary.gaps, ...gaps] }, runs };
    } finally {
      proof.close();
    }
  }

  /** Runs a path to a violation. */
  private async examine({ search, task }: Proof, path: Path): Promise<Partial<Unsettled>> {
    const { runner } = this.subject;
    const { options } = this.limits;
    const { property, cycle, isSampled, hasChance } = path;
    const { onTime, untimed } = await runsOf(runner, search.space, path, this.base);
    const tell = (sim: Simulation, out: string | undefined): Promise<Counterexample | undefined> =>
      present(runner, sim.schedule, sim.violation!.property, { ...options, out }, this.notes);
    const last = untimed ?? onTime;
    if (last.ending?.kind === 'limit') return { doubt: last.ending.message };
    if (isSampled) {
      const doubt = `"${property}" is never met in a cycle of the random numbers that prove tries, but another number might lead out of it. Use choose(), or check.`;
      return { path, doubt };
    }
    // Only the whole timed search knows that no other choice would lead out of a cycle within the declared timing.
    const isProven = !hasChance || (task.timing !== 'any' && !task.along);
    const real = [isProven && onTime, options.anyTiming && untimed].find((sim) => sim && sim.violation);
    if (real) {
      const violation = await tell(real, options.out);
      if (violation) return { violation };
    } else if (untimed?.violation) return { path, untimed: await tell(untimed, undefined) };
    const refusal = refusalIn(last);
    if (untimed && !refusal && !cycle) throw sharesState(`a path that violates "${property}" does not when it is run`);
    const why = refusal
      ? `one of its faults is not allowed: ${refusal}. prove does not steer by \`when\`, so narrow the fault with \`nodes\` or \`types\`, or use check`
      : 'its run does not bear that out. Use check';
    return { path, doubt: `prove found a path that violates "${property}", but ${why}.` };
  }
}
