import { isRange, low } from '../base/range.ts';
import { ms } from '../base/text.ts';
import { notAnAnswer, type Predicate, type PropertyData, type Suspect } from '../model/properties.ts';
import { type KindRules, PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { Network } from '../model/system.ts';
import type { Violation } from '../model/violation.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import { Dependents } from './dependents.ts';
import { type Evaluator, isTrue } from './evaluator.ts';
import { Passing } from './passing.ts';
import { nameOf, Read, type Reads } from './reads.ts';
import type { RunSource } from './source.ts';
import { Suspects } from './suspects.ts';

/** What a case has to be judged again for, other than the steps of its own node. */
const ELSEWHERE = Read.time | Read.shared | Read.otherNodes | Read.faults;

const MANY_CASES = 64;

const mayBeInstant = (latency: Network['latency']): boolean => isRange(latency) && low(latency) === 0;

const lapseOf = (name: string, by: number): string =>
  `"${name}" was met, but a timer past the horizon had undone that by ${ms(by)}, and it was not met again. If it has to ` +
  'last, raise the horizon past that. If not, write a `progress` with a `when` that is true only beforehand.';

/** One property in one run. All kinds have this one shape, which keeps the loop that judges them quick. */
class Monitored {
  readonly judged: KindRules['judged'];
  readonly ifFalse: KindRules['ifFalse'];
  readonly goal: Predicate;
  readonly when: Predicate | undefined;
  /** Whether it has been true, if that is all that it needs, or else triggered. */
  isExercised: boolean;
  /** Whether its goal has ever answered false, and whether it has ever answered nothing with no child missing. */
  isDenied = false;
  wasSilent = false;
  /** Whether its goal has been true in the middle of a step. */
  wasMetInPassing = false;
  /** How many of its cases wait for the time or something shared. While none does, most steps need note nothing. */
  waiting = 0;
  /** Whether its trigger has read `step`, and the last step in the middle of which its goal was true. */
  isTriggeredBySteps = false;
  metDuring: unknown = undefined;
  /** When each open obligation opened, by case, oldest first. */
  open: Map<number, number> | undefined = undefined;
  readonly suspects: Suspects | undefined;

  constructor(
    readonly data: PropertyData,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    const rules = PROPERTY_KINDS[data.kind];
    this.judged = rules.judged;
    this.ifFalse = rules.ifFalse;
    this.goal = data.goal;
    this.when = data.when;
    this.suspects = data.suspects && new Suspects();
    this.isExercised = this.ifFalse === 'nothing' && alreadySeen?.has(data.name) === true;
  }

  /** When an obligation that opened at `since` runs out. */
  deadline(since: number, { active, lastEnd }: FaultLog): number {
    const { within, despiteFaults } = this.data;
    if (despiteFaults) return since + (within ?? Infinity);
    return within === undefined || active > 0 ? Infinity : Math.max(since, lastEnd) + within;
  }
}

/** A case that has been triggered, and whose goal has not been true since. */
export interface Obligation {
  readonly key: number;
  readonly property: PropertyData;
  readonly since: number;
  readonly deadline: number;
}

/**
 * Judges the properties of one run, case by case, and ends the run on a violation. A case's key is the index of its
 * property, plus the number of properties times one more than the index of its node, if it has one.
 */
export class Monitor {
  /** No obligation runs out before this time. */
  deadline = Infinity;
  /** False in overtime. */
  mayOpen = true;
  readonly dependents = new Dependents();
  readonly passing: Passing;
  private readonly reads: Reads;
  private readonly properties: readonly Monitored[];
  /** The indexes of the properties that are judged after every step. */
  private readonly everyStep: number[] = [];
  private faultLogVersion = 0;
  /** Set once the run follows timers past its horizon: the cases whose triggers have been false since. */
  private armed: Set<number> | undefined = undefined;

  constructor(
    private readonly run: RunState,
    private readonly evaluator: Evaluator<RunSource>,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    this.reads = evaluator.reads;
    this.passing = new Passing(run, evaluator);
    this.properties = run.plan.properties.map((property) => new Monitored(property, alreadySeen));
    this.properties.forEach(({ data: { each }, judged, isExercised }, index) => {
      if (!each && judged !== 'at the end' && !isExercised) this.everyStep.push(index);
    });
  }

  exercised(): string[] {
    return this.properties.filter(({ isExercised }) => isExercised).map(({ data }) => data.name);
  }

  /** Judges the properties that list a node under `each`. */
  judgeNode({ planned, index }: SimNode): void {
    const { properties } = planned;
    for (let i = 0; i < properties.length; i++) this.judge(properties[i], index);
  }

  /** Judges the properties without `each`. */
  judgeWorld(): void {
    const { everyStep } = this;
    if (this.run.faultLog.version !== this.faultLogVersion) this.faultsChanged();
    for (let i = 0; i < everyStep.length; i++) this.judge(everyStep[i], -1);
  }

  /** Judges some cases, but not those of a node that has just been judged. */
  judgeCases(keys: readonly number[], except?: SimNode): void {
    for (let i = 0; i < keys.length; i++) {
      const node = this.nodeOf(keys[i]);
      if (node !== except?.index) this.judge(keys[i] % this.properties.length, node);
    }
  }

  /** Moves the clock to a time at which all steps are over, and judges the cases that read it. */
  judgeTimed(time: number): void {
    this.run.now = time;
    this.judgeCases(this.dependents.timedCases());
  }

  /**
   * The same, just before something happens at `next`. Of many cases it judges only those that this may change, so that
   * a step costs the same however many nodes there are.
   */
  judgeBefore(time: number, next: number): void {
    const { run, dependents, everyStep } = this;
    // A message that takes no time may change any other node at that instant.
    const isLocal = dependents.timedCount > MANY_CASES && !mayBeInstant(run.plan.system.network?.latency);
    const dues = isLocal ? run.queue.dueAt(next) : [];
    const nodes = dues.map(({ target }) => target);
    if (nodes.length === 0 || !nodes.every((node) => node?.stepsWatched === false)) return this.judgeTimed(time);
    run.now = time;
    const keys = (nodes as SimNode[]).flatMap(({ planned, index }) => [
      ...planned.properties.map((property) => this.keyOf(property, index)),
      ...dependents.readersOf(index),
    ]);
    this.judgeCases([...keys, ...everyStep, ...dependents.sharedCases()].filter((key) => dependents.readsTime(key)));
  }

  // In these, `node` is the index of a node, or -1 for a property without `each`.

  private keyOf(index: number, node: number): number {
    return index + this.properties.length * (node + 1);
  }

  private nodeOf(key: number): number {
    return Math.floor(key / this.properties.length) - 1;
  }

  private judge(index: number, node: number): void {
    if (this.run.ending !== undefined) return;
    const property = this.properties[index];
    const key = this.keyOf(index, node);
    const { open, when } = property;
    this.reads.begin(property.data, node);
    if (open !== undefined && open.size > 0 && open.has(key)) {
      // Once it is met, it may have to open again when something changes that only its trigger reads.
      if (this.isMet(property) && open.delete(key) && node >= 0 && when) this.ask(when, false);
    } else if (property.judged === 'after each step') this.askForGoal(property, key);
    if (property.isTriggeredBySteps && this.reads.isPassing) this.noteGoalPassed(property, node);
    this.noteReads(property, key);
  }

  private askForGoal(property: Monitored, key: number): void {
    const { run, reads } = this;
    const { ifFalse } = property;
    if (ifFalse === 'violated') {
      if (!this.isMet(property)) this.violate(key, 'It is false');
      else if (reads.own >= 0 && !reads.has(~Read.step) && !run.step) this.dependents.needsStep(key);
    } else if (ifFalse === 'nothing') {
      property.isExercised ||= this.isMet(property);
    } else if (this.mayOpen && this.isTriggered(property, key)) {
      property.isExercised = true;
      if ((reads.has(Read.step) && run.step && property.metDuring === run.step) || this.isMet(property)) return;
      (property.open ??= new Map()).set(key, run.now);
      this.deadline = Math.min(this.deadline, property.deadline(run.now, run.faultLog));
    }
  }

  private ask(predicate: Predicate, harmless: boolean): unknown {
    return this.reads.isPassing ? this.passing.ask(predicate, harmless) : this.evaluator.call(predicate);
  }

  private isTriggered(property: Monitored, key: number): boolean {
    const { data, when } = property;
    const isOn = when === undefined || isTrue(data, this.ask(when, false));
    if (this.reads.has(Read.step)) property.isTriggeredBySteps = true;
    if (!isOn) this.armed?.add(key);
    return isOn;
  }

  /** A step is shown only when it is over. If it then turns out to be a trigger, all that it has passed through came later. */
  private noteGoalPassed(property: Monitored, node: number): void {
    const step = this.evaluator.source.unfinished!;
    if (node >= 0 && node !== step.target.index) return;
    // A goal may count on its trigger, and throw without it.
    try {
      if (this.ask(property.goal, false) === true) property.metDuring = step;
    } catch {}
  }

  /** Nothing is owed, and the run goes on for its timers. Every trigger is asked, to learn which are false. */
  passHorizon(): void {
    const { run } = this;
    const { step } = run;
    this.mayOpen = true;
    this.armed = new Set();
    run.step = undefined;
    this.properties.forEach((property, index) => {
      if (property.ifFalse === 'owed') for (const node of this.nodesOf(property)) this.judge(index, node);
    });
    run.step = step;
  }

  private nodesOf({ data }: Monitored): number[] {
    return data.each?.map((id) => this.run.nodeById(id)!.index) ?? [-1];
  }

  propertyOf(key: number): PropertyData {
    return this.properties[key % this.properties.length].data;
  }

  suspectOf(key: number): Suspect | undefined {
    return this.properties[key % this.properties.length].suspects?.first;
  }

  /** Asks for the goal of a case, and draws no conclusion. */
  isCaseMet(key: number): boolean {
    const property = this.propertyOf(key);
    this.reads.begin(property, this.nodeOf(key));
    return this.evaluator.call(property.goal) === true;
  }

  private isMet(property: Monitored): boolean {
    this.reads.missedChild = false;
    const answer = this.ask(property.goal, property.ifFalse === 'violated');
    if (answer === true) {
      if (this.reads.isPassing) property.wasMetInPassing = true;
      return true;
    }
    if (answer === false) property.isDenied = true;
    else if (!this.reads.missedChild) property.wasSilent = true;
    return isTrue(property.data, answer);
  }

  private noteReads(property: Monitored, key: number): void {
    const { reads } = this;
    if (reads.has(ELSEWHERE) || property.waiting > 0) property.waiting += this.dependents.note(key, reads);
  }

  /** A fault has started or ended, which voids what was owed for the last. If none is active, recovery is owed anew. */
  private faultsChanged(): void {
    const { run, properties } = this;
    const { version, active } = run.faultLog;
    this.faultLogVersion = version;
    properties.forEach((property, index) => {
      if (property.judged !== 'when faults end') return;
      property.open = undefined;
      if (active > 0) return;
      for (const node of this.nodesOf(property)) {
        this.reads.begin(property.data, node);
        this.askForGoal(property, this.keyOf(index, node));
        this.noteReads(property, this.keyOf(index, node));
      }
    });
    this.deadline = this.mostUrgent()?.deadline ?? Infinity;
  }

  /** The open obligations: the oldest of each property, or `all`. */
  obligations(all = false): Obligation[] {
    const { faultLog } = this.run;
    const found: Obligation[] = [];
    for (const property of this.properties) {
      if (!property.open?.size) continue;
      for (const [key, since] of property.open) {
        found.push({ key, property: property.data, since, deadline: property.deadline(since, faultLog) });
        if (!all) break;
      }
    }
    return found;
  }

  /** The open obligation that runs out first. */
  private mostUrgent(): Obligation | undefined {
    let first: Obligation | undefined;
    for (const open of this.obligations()) if (!first || open.deadline < first.deadline) first = open;
    return first;
  }

  /** `deadline` has come, which may be that of an obligation that has been met since. */
  expire(lastStep: number): void {
    const { run } = this;
    const open = this.mostUrgent();
    const isDue = open?.deadline === this.deadline;
    this.deadline = open?.deadline ?? Infinity;
    if (!open || !isDue) return;
    const { key, property, since, deadline } = open;
    if (this.dependents.readsTime(key)) {
      run.now = deadline;
      this.judgeCases([key]);
      if (this.mostUrgent()?.key !== key) return;
    } else run.now = lastStep;
    const from = run.faultLog.lastEnd >= since && !property.despiteFaults ? 'the last fault ended' : 'its trigger';
    this.violate(key, `It is still not met ${ms(property.within!)} after ${from}`, { at: deadline, since });
  }

  /** The keys of the properties that are judged at the end, and are false now. */
  unterminated(isAnew = this.mayOpen): number[] {
    return this.properties.flatMap((property, index) => {
      const { judged, data, suspects } = property;
      if (judged !== 'at the end') return [];
      this.reads.begin(data, -1);
      const isDone = suspects ? suspects.areGone(this.evaluator.call(data.suspects!), isAnew) : this.isMet(property);
      this.noteReads(property, index);
      return isDone ? [] : index;
    });
  }

  /** The key of a property that could not be met however long the run went on, as it was last judged. */
  get lost(): number | undefined {
    const index = this.properties.findIndex(({ suspects }) => suspects?.first?.isCertain);
    return index < 0 ? undefined : index;
  }

  /** Whether the run could end now with nothing owed. */
  isSettled(): boolean {
    return !this.properties.some(({ open }) => open?.size) && this.unterminated().length === 0;
  }

  /** Whether a case is owed only because a timer past the horizon has undone its goal, as a session may time out by design. */
  hasLapsed(key: number): boolean {
    const { kind } = this.propertyOf(key);
    return this.armed?.has(key) === false && (kind === 'progress' || kind === 'termination');
  }

  /** Ends the run with the violation of a case, or undecided if that has only lapsed. */
  violate(key: number, what: string, facts?: Partial<Pick<Violation, 'since' | 'at' | 'cycle'>>): void {
    const { run } = this;
    const { data, isDenied, wasSilent, wasMetInPassing, suspects } = this.properties[key % this.properties.length];
    const { kind, name, explain } = data;
    if (this.hasLapsed(key)) return run.end({ kind: 'limit', message: lapseOf(name, facts?.since ?? run.now) });
    // A goal that has never said false may just lack its `return`.
    if (wasSilent && !isDenied) throw notAnAnswer(nameOf(data), undefined);
    const node = this.nodeOf(key);
    const id = run.nodes[node]?.id as string | undefined;
    this.reads.begin(data, node);
    this.reads.isPassing = false;
    const explanation = explain ? this.evaluator.call(explain) : suspects?.first?.text;
    const isOwedAgain = wasMetInPassing && PROPERTY_KINDS[kind].options.includes('when') && !data.when;
    const hint = isOwedAgain ? ' It was true for a moment, but without a `when` it is owed again at once.' : '';
    const detail = `${what}${id === undefined ? '' : `, for ${id}`}${explanation ? `: ${explanation}` : '.'}${hint}`;
    const violation = { kind, property: name, detail, at: run.now, node: id ?? suspects?.first?.node, ...facts };
    run.end({ kind: 'violation', violation });
  }
}
