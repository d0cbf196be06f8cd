import { isMethodError } from '../model/method-error.ts';
import type { Plan } from '../model/plan.ts';
import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { Runner } from '../run/runner.ts';
import { Judge } from './judge/judge.ts';
import { type Refinements, StartOver } from './refinements.ts';
import type { Local, Outcome } from './nodes/local.ts';
import { Locals } from './nodes/locals.ts';
import { MessageTable } from './nodes/message-table.ts';
import { Stepper } from './nodes/stepper.ts';
import { type CrashEnd, RESTART, type Trigger } from './nodes/trigger.ts';
import { IgnoredMail } from './reduce/ignored.ts';
import { Independence } from './reduce/independence.ts';
import { Symmetry } from './reduce/symmetry.ts';
import { Costs } from './space/costs.ts';
import { crashEndsOf, mayStrike } from './space/faults.ts';
import { Workload } from './space/workload.ts';

/** The ways in which a proof may leave out states. None changes its verdict. */
export const REDUCTIONS = ['ignored', 'independent', 'interchangeable', 'covered'] as const;
/**
 * One of the ways in which `prove` leaves out states.
 *
 * @example const reductions: Reduction[] = ['ignored', 'covered'];
 */
export type Reduction = (typeof REDUCTIONS)[number];

/** All that is known of a scenario's nodes and properties. It outlasts a search that has gone stale. */
export class Model {
  readonly messageTable: MessageTable;
  readonly stepper: Stepper;
  readonly locals: Locals;
  readonly symmetry: Symmetry;
  readonly independence: Independence;
  readonly ignored: IgnoredMail | undefined;
  readonly judge: Judge;
  readonly workload: Workload;
  readonly costs: Costs;
  /** Whether a message that is lost can be told from one that has yet to arrive, and one that was never sent from either. */
  readonly seesLosses: boolean;
  readonly seesUnsent: boolean;
  /** Whether the order of steps at different nodes counts only through the messages between them and what properties read. */
  readonly mayReorder: boolean;
  private readonly linked = new WeakSet<readonly Outcome[]>();

  constructor(
    readonly plan: Plan,
    runner: Runner,
    readonly refinements: Refinements,
    readonly reductions: readonly Reduction[],
  ) {
    const { system, faults, kinds, properties, nodes } = plan;
    const hasEnd = properties.some(
      ({ kind, name }) => PROPERTY_KINDS[kind].inProof === 'end states' && !refinements.timed.has(name),
    );
    this.seesLosses = hasEnd || refinements.readsInFlight || system.network?.fifo === true;
    this.seesUnsent = kinds.includes('crash') && (this.seesLosses || refinements.readsSent);
    refinements.countsStarts ||= system.detector !== undefined;
    this.messageTable = new MessageTable(plan, refinements);
    this.stepper = new Stepper(runner, plan, this.messageTable, refinements);
    const locals = (this.locals = new Locals(plan, this.stepper, this.messageTable, refinements));
    const groups = (reductions.includes('interchangeable') && !refinements.asymmetry && system.interchangeable) || [];
    const symmetry = (this.symmetry = new Symmetry(plan, groups, locals, refinements));
    if (symmetry.isOn) this.requireSameFaults(groups);
    this.independence = new Independence(nodes.length);
    const judge = (this.judge = new Judge(plan, locals, refinements, symmetry, this.independence));
    this.workload = new Workload(plan, symmetry);
    this.costs = new Costs(plan, this.seesLosses);
    if (reductions.includes('ignored') && !refinements.readsInFlight && !refinements.crashReadsStep) {
      this.ignored = new IgnoredMail(
        locals,
        (local, mail) => symmetry.imagesOf(local).map((image, swap) => [image, symmetry.imagesOf(mail)[swap]]),
        (outcome) => judge.isSeen(outcome),
      );
    }
    const { when, loseInFlight } = (kinds.includes('crash') && faults.crash) || {};
    const isCoupled =
      judge.seesSteps || refinements.readsInFlight || system.detector || when || (loseInFlight && this.seesLosses);
    this.mayReorder = reductions.includes('independent') && !isCoupled;
    const { causes, nodes: receivers } = this.workload;
    causes.forEach(({ after }, cause) =>
      after.forEach((other) => this.independence.link(receivers[other], receivers[cause])),
    );
  }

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
    if (!this.refinements.methodsFail && outcomes.some(({ step }) => step?.emitted.some(isMethodError))) {
      this.refinements.methodsFail = true;
      throw new StartOver();
    }
    this.linked.add(outcomes);
    symmetry.follow(outcomes);
    for (const outcome of outcomes.flatMap((one) => symmetry.imagesOf(one))) {
      this.ignored?.note(outcome);
      for (const mail of outcome.sent) this.independence.link(mail.from, mail.to);
    }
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
