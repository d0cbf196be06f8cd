import { notAnAnswer, type PropertyData } from '../model/properties.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import { Dependents } from './dependents.ts';
import { Obligations } from './obligations.ts';
import type { Reads } from './reads.ts';

const NO_ID = undefined as unknown as string;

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
  /** What is being evaluated, to blame if it throws. */
  current: PropertyData | undefined = undefined;
  readonly dependents = new Dependents();
  private readonly properties: readonly PropertyData[];
  private readonly obligations: (Obligations | undefined)[];
  /** Which `reachable` properties have been true, and so need no more checking. */
  private readonly reached: boolean[];
  /** Which properties have had a goal answer false, as opposed to nothing. */
  private readonly denied: boolean[];
  /** The indexes of the properties that are judged after every step. */
  private readonly everyStep: number[] = [];
  private faultLogVersion = 0;

  constructor(
    private readonly run: RunState,
    private readonly world: World,
    private readonly reads: Reads,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    const properties = (this.properties = run.plan.properties);
    this.obligations = properties.map((property) =>
      property.kind === 'progress' || property.kind === 'tolerance' ? new Obligations(property) : undefined,
    );
    this.reached = properties.map(({ kind, name }) => kind === 'reachable' && !!alreadySeen?.has(name));
    this.denied = properties.map(() => false);
    properties.forEach(({ kind, each }, index) => {
      if (!each && kind !== 'termination' && !this.reached[index]) this.everyStep.push(index);
    });
  }

  /** The `reachable` properties that were true and the liveness properties that were triggered. */
  seen(): string[] {
    return this.properties.filter((_, i) => this.reached[i] || this.obligations[i]?.triggered).map(({ name }) => name);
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
  judgeCases(keys: Iterable<number>, except?: SimNode): void {
    for (const key of keys) {
      const node = this.nodeOf(key);
      if (node !== except || !node) this.judge(key % this.properties.length, node);
    }
  }

  private keyOf(index: number, node: SimNode | undefined): number {
    return node ? index + this.properties.length * (node.planned.index + 1) : index;
  }

  private nodeOf(key: number): SimNode | undefined {
    const { length } = this.properties;
    return key < length ? undefined : this.run.nodes[Math.floor(key / length) - 1];
  }

  private begin(index: number, node: SimNode | undefined): PropertyData {
    this.reads.flags = 0;
    this.reads.own = node;
    return (this.current = this.properties[index]);
  }

  private finish(key: number): void {
    const { reads } = this;
    this.dependents.note(key, reads);
    reads.own = undefined;
    if (reads.given) reads.requireUnchanged(`Property "${this.current!.name}"`);
  }

  private judge(index: number, node: SimNode | undefined): void {
    if (this.run.ending) return;
    const property = this.begin(index, node);
    const [key, id] = [this.keyOf(index, node), node ? node.id : NO_ID];
    const owed = this.obligations[index];
    let holds = true;
    if (property.kind === 'safety') {
      const answer: unknown = property.goal(this.world, id);
      if (typeof answer !== 'boolean') throw notAnAnswer(`Property "${property.name}"`, answer);
      holds = answer;
    } else if (property.kind === 'reachable') {
      this.reached[index] ||= this.isMet(index, id);
    } else if (owed?.owes(key)) {
      if (this.isMet(index, id)) owed.meet(key);
      // It may have to open again when something that only its trigger reads has changed.
      if (!owed.owes(key) && property.when) this.isTrue(property.when(this.world, id));
    } else if (property.kind === 'progress' && this.mayOpen) {
      if (property.when === undefined || this.isTrue(property.when(this.world, id))) this.trigger(index, key, id);
    }
    this.finish(key);
    if (!holds) this.violate(key, 'It is false');
  }

  /** For the answer of a predicate that a property waits for, where nothing counts as "not yet". */
  private isTrue(answer: unknown): boolean {
    if (typeof (answer ?? false) !== 'boolean') throw notAnAnswer(`Property "${this.current!.name}"`, answer);
    return answer === true;
  }

  private isMet(index: number, id: string): boolean {
    const answer: unknown = this.properties[index].goal(this.world, id);
    if (answer === false) this.denied[index] = true;
    return this.isTrue(answer);
  }

  private trigger(index: number, key: number, id: string): void {
    const { now, faultLog } = this.run;
    const owed = this.obligations[index]!;
    owed.triggered = true;
    if (this.isMet(index, id)) return;
    owed.add(key, now);
    this.deadline = Math.min(this.deadline, owed.deadline(now, faultLog));
  }

  /** A fault has started or ended, which voids what tolerance was owed. If all is calm, recovery is owed anew. */
  private faultsChanged(): void {
    const { run } = this;
    this.faultLogVersion = run.faultLog.version;
    this.obligations.forEach((owed, index) => {
      if (owed?.property.kind !== 'tolerance') return;
      owed.clear();
      if (run.faultLog.active > 0 || !this.mayOpen) return;
      for (const node of owed.property.each?.map((id) => run.nodeById(id)) ?? [undefined]) {
        this.begin(index, node);
        this.trigger(index, this.keyOf(index, node), node ? node.id : NO_ID);
        this.finish(this.keyOf(index, node));
      }
    });
    this.deadline = this.mostUrgent()?.deadline ?? Infinity;
  }

  /** The open obligations: the oldest of each property, or `all`. */
  debts(all = false): Debt[] {
    const debts: Debt[] = [];
    for (const owed of this.obligations) {
      for (const [key, since] of owed?.isOpen ? owed.entries() : []) {
        debts.push({ key, property: owed!.property, since, deadline: owed!.deadline(since, this.run.faultLog) });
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
      this.begin(index, undefined);
      const isDone = this.isMet(index, NO_ID);
      this.finish(index);
      if (!isDone) return index;
    }
    return undefined;
  }

  /** Whether the run could end now with nothing owed. */
  isSettled(): boolean {
    return !this.obligations.some((owed) => owed?.isOpen) && this.unterminated() === undefined;
  }

  /** Ends the run with the violation of a case. */
  violate(key: number, what: string, facts?: Pick<Violation, 'since'> & Partial<Pick<Violation, 'at'>>): void {
    const index = key % this.properties.length;
    const { kind, name, explain } = (this.current = this.properties[index]);
    // A goal that has never said false may just lack its `return`.
    if (kind !== 'safety' && !this.denied[index]) throw notAnAnswer(`Property "${name}"`, undefined);
    const id = this.nodeOf(key)?.id;
    const explanation = explain?.(this.world, id ?? NO_ID);
    const detail = `${what}${id === undefined ? '' : `, for ${id}`}${explanation ? `: ${explanation}` : '.'}`;
    this.run.end({
      kind: 'violation',
      violation: { kind, property: name, detail, at: this.run.now, node: id, ...facts },
    });
  }
}
