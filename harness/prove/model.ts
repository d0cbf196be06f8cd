import { isMethodError } from '../model/method-error.ts';
import type { Plan } from '../model/plan.ts';
import type { PropertyData } from '../model/properties.ts';
import type { Runner } from '../run/runner.ts';
import { Judge } from './judge/judge.ts';
import { followsFaults, isObligation, needsTime } from './judge/obligations.ts';
import type { Local, Outcome } from './nodes/local.ts';
import { Locals } from './nodes/locals.ts';
import { MessageTable } from './nodes/message-table.ts';
import { Stepper } from './nodes/stepper.ts';
import { type CrashEnd, RESTART, type Trigger } from './nodes/trigger.ts';
import { IgnoredMail } from './reduce/ignored.ts';
import { Symmetry } from './reduce/symmetry.ts';
import { type Refinements, startOver } from './refinements.ts';
import { Costs, COUNTED, type Counted } from './space/costs.ts';
import { crashEndsOf, mayStrike } from './space/faults.ts';
import { Workload } from './space/workload.ts';

/** The ways in which a proof may leave out states. None changes its verdict. */
export const REDUCTIONS = ['ignored', 'interchangeable', 'covered'] as const;
/**
 * One of the ways in which `prove` leaves out states.
 *
 * @example const reductions: Reduction[] = ['ignored', 'covered'];
 */
export type Reduction = (typeof REDUCTIONS)[number];

/**
 * Which timing a search allows. A `wide` one has all that is declared, and a little more, which makes it far smaller:
 * faults may strike past the horizon, and each timer drifts by itself. An `exact` one has neither, and tries each clock
 * only at its fastest, its slowest and its true rate.
 */
export type TimingRule = 'any' | 'wide' | 'exact';

/** What all the searches of one proof share. */
export interface Subject {
  readonly runner: Runner;
  readonly plan: Plan;
  /** Those that the user has asked for. */
  readonly properties: readonly PropertyData[];
  readonly reductions: readonly Reduction[];
  readonly refinements: Refinements;
}

/** All that is known of a scenario's nodes and properties. It outlasts a search that has gone stale. */
export class Model {
  readonly plan: Plan;
  readonly refinements: Refinements;
  readonly reductions: readonly Reduction[];
  /** Those that it judges. */
  readonly properties: readonly PropertyData[];
  readonly messageTable: MessageTable;
  readonly stepper: Stepper;
  readonly locals: Locals;
  readonly symmetry: Symmetry;
  readonly ignored: IgnoredMail | undefined;
  readonly judge: Judge;
  readonly workload: Workload;
  readonly costs: Costs;
  /** Whether a message that is lost can be told from one that has yet to arrive, and one that was never sent from either. */
  readonly seesLosses: boolean;
  readonly seesUnsent: boolean;
  private readonly linked = new WeakSet<readonly Outcome[]>();

  constructor(
    { runner, plan, properties, reductions, refinements }: Subject,
    readonly timing: TimingRule,
  ) {
    const { system, kinds } = plan;
    const isTimed = timing !== 'any';
    this.plan = plan;
    this.refinements = refinements;
    this.reductions = reductions.filter((reduction) => !isTimed || reduction === 'covered');
    this.properties = properties.filter(
      (property) => !refinements.unjudged.has(property.name) && (isTimed || !followsFaults(property)),
    );
    this.seesLosses = isTimed || this.properties.some(isObligation) || system.network?.fifo === true;
    this.seesLosses ||= refinements.dependence.mayLoseOwnMail;
    this.seesUnsent = kinds.includes('crash') && (this.seesLosses || refinements.readsSent);
    refinements.countsStarts ||= system.detector !== undefined;
    this.messageTable = new MessageTable(plan, refinements);
    this.stepper = new Stepper(runner, plan, this.messageTable, refinements);
    const locals = (this.locals = new Locals(plan, this.stepper, this.messageTable, refinements));
    const groups =
      (this.reductions.includes('interchangeable') && !refinements.asymmetry && system.interchangeable) || [];
    const symmetry = (this.symmetry = new Symmetry(plan, groups, locals, refinements));
    if (symmetry.isOn) this.requireSameFaults(groups);
    const judge = (this.judge = new Judge(plan, this.properties, locals, refinements, symmetry));
    this.workload = new Workload(plan, symmetry);
    this.costs = new Costs(plan, COUNTED.filter(this.counts));
    if (this.reductions.includes('ignored')) {
      this.ignored = new IgnoredMail(
        locals,
        (local, mail) => symmetry.imagesOf(local).map((image, swap) => [image, symmetry.imagesOf(mail)[swap]]),
        // A message that only sets a timer anew, or starts an actor again, may keep a cycle going.
        (outcome) =>
          judge.isSeen(outcome) || (judge.obligations.cases.length > 0 && outcome.waits.some((wait, i) => wait !== i)),
      );
    }
  }

  /** Whether the faults of a kind are moves. Otherwise all that they can bring about is tried anyway. */
  private readonly counts = (kind: Counted): boolean => {
    if (this.timing === 'any')
      return kind === 'drop' ? this.seesLosses : ['crash', 'duplicate', 'reject'].includes(kind);
    // No node reads a clock, but a jump moves deadlines as any fault does.
    return kind === 'drift' ? this.timing === 'exact' : kind !== 'jump' || this.properties.some(needsTime);
  };

  private requireSameFaults(groups: readonly (readonly string[])[]): void {
    const { plan, symmetry } = this;
    if (plan.system.detector) symmetry.fail('the scenario has a detector');
    if (this.seesUnsent)
      symmetry.fail('a crash may cut a broadcast short, which makes the order of its receivers count');
    const traits = (id: string): string =>
      `${crashEndsOf(plan, id).join()} ${!plan.byId.get(id)!.spec.sendsBeforePersisting}`;
    if (groups.some((group) => group.some((id) => traits(id) !== traits(group[0]))))
      symmetry.fail('they do not crash alike');
  }

  /** What a trigger may do to a node, in a state that a run reaches. The reductions learn from it. */
  outcomes(local: Local, trigger: Trigger, crash?: CrashEnd): readonly Outcome[] {
    const { symmetry, plan } = this;
    const outcomes = this.locals.outcomes(local, trigger, crash);
    if (this.linked.has(outcomes)) return outcomes;
    if (!this.refinements.methodsFail && outcomes.some(({ step }) => step?.emitted.some(isMethodError)))
      startOver(() => (this.refinements.methodsFail = true));
    this.linked.add(outcomes);
    symmetry.follow(outcomes);
    for (const outcome of outcomes.flatMap((one) => symmetry.imagesOf(one))) this.ignored?.note(outcome);
    for (const mail of symmetry.isOn ? outcomes.flatMap(({ sent }) => sent) : []) {
      for (const kind of ['drop', 'duplicate', 'partition'] as const) {
        const differs = symmetry
          .imagesOf(mail)
          .some((image) => mayStrike(plan, kind, image) !== mayStrike(plan, kind, mail));
        if (differs && (kind === 'duplicate' || this.seesLosses))
          symmetry.fail(`faults.${kind} does not cover them alike`);
      }
    }
    // Otherwise all mail for a node that has just gone down would be taken to be ignored for good.
    for (const { next } of this.ignored && trigger !== RESTART ? outcomes : [])
      if (next.phase === 'down') this.outcomes(next, RESTART);
    return outcomes;
  }
}
