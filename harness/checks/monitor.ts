import { notAnAnswer, type Predicate, type PropertyData } from '../model/properties.ts';
import type { PropertyKind } from '../model/property-kinds.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import { Dependents } from './dependents.ts';
import { Read, type Reads } from './reads.ts';

const NO_ID = undefined as unknown as string;

/** One property in one run. All kinds have this one shape, which keeps the loop that judges them quick. */
class Watched {
  readonly kind: PropertyKind;
  readonly goal: Predicate;
  readonly when: Predicate | undefined;
  /** Whether it has been true, if it is a `reachable`, or else triggered. */
  isReached: boolean;
  /** Whether its goal has ever answered false, and whether it has ever answered nothing with no child missing. */
  isDenied = false;
  wasSilent = false;
  /** How many of its cases wait for the time or something shared. */
  waiting = 0;
  /** When each open obligation opened, by case, oldest first. */
  open: Map<number, number> | undefined = undefined;

  constructor(
    readonly data: PropertyData,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    this.kind = data.kind;
    this.goal = data.goal;
    this.when = data.when;
    this.isReached = this.kind === 'reachable' && alreadySeen?.has(data.name) === true;
  }

  /** When an obligation that opened at `since` runs out. */
  deadline(since: number, { active, lastEnd }: FaultLog): number {
    const { within } = this.data;
    return within === undefined || active > 0 ? Infinity : Math.max(since, lastEnd) + within;
  }
}

/** An obligation that is open. */
export interface Debt {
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
  /** -1 while the observers are updated. */
  currentIndex = -1;
  readonly dependents = new Dependents();
  private readonly properties: readonly Watched[];
  /** The indexes of the properties that are judged after every step. */
  private readonly everyStep: number[] = [];
  private faultLogVersion = 0;

  constructor(
    private readonly run: RunState,
    private readonly world: World,
    private readonly reads: Reads,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    this.properties = run.plan.properties.map((property) => new Watched(property, alreadySeen));
    this.properties.forEach(({ data: { each }, kind, isReached }, index) => {
      if (!each && kind !== 'termination' && !isReached) this.everyStep.push(index);
    });
  }

  /** What is being evaluated, to blame if it throws. */
  get current(): PropertyData | undefined {
    return this.properties[this.currentIndex]?.data;
  }

  /** The `reachable` properties that were true and the liveness properties that were triggered. */
  seen(): string[] {
    return this.properties.filter(({ isReached }) => isReached).map(({ data }) => data.name);
  }

  /** Judges the properties that list a node under `each`. */
  judgeNode(node: SimNode): void {
    const { properties } = node.planned;
    for (let i = 0; i < properties.length; i++) this.judge(properties[i], node);
  }

  /** Judges the properties without `each`. */
  judgeWorld(): void {
    const { everyStep } = this;
    if (this.run.faultLog.version !== this.faultLogVersion) this.faultsChanged();
    for (let i = 0; i < everyStep.length; i++) this.judge(everyStep[i], undefined);
  }

  /** Judges some cases, but not those of a node that has just been judged. */
  judgeCases(keys: readonly number[], except?: SimNode): void {
    for (let i = 0; i < keys.length; i++) {
      const node = this.nodeOf(keys[i]);
      if (node !== except || !node) this.judge(keys[i] % this.properties.length, node);
    }
  }

  private keyOf(index: number, node: SimNode | undefined): number {
    return node ? index + this.properties.length * (node.index + 1) : index;
  }

  private nodeOf(key: number): SimNode | undefined {
    const { length } = this.properties;
    return key < length ? undefined : this.run.nodes[Math.floor(key / length) - 1];
  }

  private begin(index: number, node: SimNode | undefined): Watched {
    const { reads } = this;
    reads.flags = 0;
    reads.own = node ? node.index : -1;
    this.currentIndex = index;
    if (reads.audit !== undefined) reads.audit.reader = `the property "${this.current!.name}"`;
    return this.properties[index];
  }

  private finish(property: Watched, key: number): void {
    const { reads } = this;
    if ((reads.flags & ~Read.ownNode) !== 0 || property.waiting > 0)
      property.waiting += this.dependents.note(key, reads);
    reads.own = -1;
  }

  private judge(index: number, node: SimNode | undefined): void {
    if (this.run.ending !== undefined) return;
    const property = this.begin(index, node);
    const key = this.keyOf(index, node);
    const id = node ? node.id : NO_ID;
    const { kind, goal, when, open } = property;
    if (kind === 'safety') {
      const answer: unknown = goal(this.world, id);
      if (answer !== true) return this.refute(property, key, answer);
      if (node && this.reads.flags === 0 && !this.run.step) this.dependents.needsStep(key);
    } else if (kind === 'reachable') {
      property.isReached ||= this.isMet(property, id);
    } else if (open !== undefined && open.size > 0 && open.has(key)) {
      // Once it is met, it may have to open again when something changes that only its trigger reads.
      if (this.isMet(property, id) && open.delete(key) && node) when?.(this.world, id);
    } else if (kind === 'progress' && this.mayOpen) {
      if (when === undefined || this.isTrue(when(this.world, id))) this.trigger(property, key, id);
    }
    this.finish(property, key);
  }

  private refute(property: Watched, key: number, answer: unknown): void {
    this.finish(property, key);
    if (answer !== false) throw notAnAnswer(`Property "${this.current!.name}"`, answer);
    this.violate(key, 'It is false');
  }

  /** For the answer of a predicate that a property waits for, where nothing counts as "not yet". */
  private isTrue(answer: unknown): boolean {
    if (typeof (answer ?? false) !== 'boolean') throw notAnAnswer(`Property "${this.current!.name}"`, answer);
    return answer === true;
  }

  private isMet(property: Watched, id: string): boolean {
    this.reads.missedChild = false;
    const answer: unknown = property.goal(this.world, id);
    if (answer === false) property.isDenied = true;
    else if (answer !== true && !this.reads.missedChild) property.wasSilent = true;
    return this.isTrue(answer);
  }

  private trigger(property: Watched, key: number, id: string): void {
    property.isReached = true;
    if (this.isMet(property, id)) return;
    const { now, faultLog } = this.run;
    (property.open ??= new Map()).set(key, now);
    this.deadline = Math.min(this.deadline, property.deadline(now, faultLog));
  }

  /** A fault has started or ended, which voids what tolerance was owed. If all is calm, recovery is owed anew. */
  private faultsChanged(): void {
    const { run, properties } = this;
    this.faultLogVersion = run.faultLog.version;
    for (let index = 0; index < properties.length; index++) {
      const property = properties[index];
      if (property.kind !== 'tolerance') continue;
      property.open = undefined;
      if (run.faultLog.active > 0 || !this.mayOpen) continue;
      for (const node of property.data.each?.map((id) => run.nodeById(id)) ?? [undefined]) {
        this.trigger(this.begin(index, node), this.keyOf(index, node), node ? node.id : NO_ID);
        this.finish(property, this.keyOf(index, node));
      }
    }
    this.deadline = run.faultLog.active > 0 ? Infinity : (this.mostUrgent()?.deadline ?? Infinity);
  }

  /** The open obligations: the oldest of each property, or `all`. */
  debts(all = false): Debt[] {
    const debts: Debt[] = [];
    for (const property of this.properties) {
      if (!property.open?.size) continue;
      for (const [key, since] of property.open) {
        debts.push({ key, property: property.data, since, deadline: property.deadline(since, this.run.faultLog) });
        if (!all) break;
      }
    }
    return debts;
  }

  /** The open obligation that runs out first. */
  mostUrgent(): Debt | undefined {
    let first: Debt | undefined;
    for (const debt of this.debts()) if (!first || debt.deadline < first.deadline) first = debt;
    return first;
  }

  /** The key of the first termination property that is false now. */
  unterminated(): number | undefined {
    for (let index = 0; index < this.properties.length; index++) {
      if (this.properties[index].kind !== 'termination') continue;
      const isDone = this.isMet(this.begin(index, undefined), NO_ID);
      this.finish(this.properties[index], index);
      if (!isDone) return index;
    }
    return undefined;
  }

  /** Whether the run could end now with nothing owed. */
  isSettled(): boolean {
    return !this.properties.some(({ open }) => open?.size) && this.unterminated() === undefined;
  }

  /** Ends the run with the violation of a case. */
  violate(key: number, what: string, facts?: Pick<Violation, 'since'> & Partial<Pick<Violation, 'at'>>): void {
    const index = key % this.properties.length;
    const { data, isDenied, wasSilent } = this.properties[(this.currentIndex = index)];
    const { kind, name, explain } = data;
    // A goal that has never said false may just lack its `return`.
    if (wasSilent && !isDenied) throw notAnAnswer(`Property "${name}"`, undefined);
    const id = this.nodeOf(key)?.id;
    const explanation = explain?.(this.world, id ?? NO_ID);
    const detail = `${what}${id === undefined ? '' : `, for ${id}`}${explanation ? `: ${explanation}` : '.'}`;
    this.run.end({
      kind: 'violation',
      violation: { kind, property: name, detail, at: this.run.now, node: id, ...facts },
    });
  }
}
