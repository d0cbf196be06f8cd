import { InputError, messageOf } from '../base/errors.ts';
import { ms } from '../base/text.ts';
import type { Observer } from '../model/observer.ts';
import type { Plan } from '../model/plan.ts';
import { type PropertyData, truthOf } from '../model/properties.ts';
import { unstartedHint, type Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { FaultLog } from '../world/fault-log.ts';
import type { SimNode } from '../world/node.ts';
import { Obligations } from './obligations.ts';

const NO_ID = undefined as unknown as string;

/** Keeps the observers and judges the properties of one run. Its methods return the violation that they find, if any. */
export class Monitor {
  /** No obligation runs out before this time. */
  deadline = Infinity;
  /** False from the horizon on. */
  mayOpen = true;
  private readonly observers: readonly Observer<unknown>[];
  private readonly observed: unknown[];
  private readonly properties: readonly PropertyData[];
  private readonly obligations: (Obligations | undefined)[];
  /** Which `reachable` properties have been true, and so need no more checking. */
  private readonly reached: boolean[];
  /** The indexes of the properties that are judged after every step. */
  private readonly everyStep: number[] = [];
  private faultLogVersion = 0;
  /** What is being evaluated, to blame if it throws. */
  private current: PropertyData | undefined = undefined;

  constructor(
    plan: Plan,
    private readonly world: World,
    private readonly faultLog: FaultLog,
    alreadySeen: ReadonlySet<string> | undefined,
  ) {
    this.observers = plan.system.observers ?? [];
    this.observed = this.observers.map((observer) => observer.start());
    this.properties = plan.properties;
    this.obligations = plan.properties.map((property) =>
      property.kind === 'progress' || property.kind === 'tolerance' ? new Obligations(property) : undefined,
    );
    this.reached = plan.properties.map(({ kind, name }) => kind === 'reachable' && !!alreadySeen?.has(name));
    plan.properties.forEach(({ kind, each }, index) => {
      if (!each && kind !== 'termination' && !this.reached[index]) this.everyStep.push(index);
    });
  }

  read(observer: object): unknown {
    const index = this.observers.indexOf(observer as Observer<unknown>);
    if (index < 0) throw new InputError("world.read was given an observer that is not in the scenario's `observers`.");
    return this.observed[index];
  }

  /** The `reachable` properties that were true and the liveness properties that were triggered. */
  seen(): string[] {
    return this.properties.filter((_, i) => this.reached[i] || this.obligations[i]?.triggered).map(({ name }) => name);
  }

  observe(): void {
    this.current = undefined;
    for (let i = 0; i < this.observers.length; i++) this.observers[i].update(this.observed[i], this.world);
  }

  /** Judges the properties that list `node` under `each`. */
  checkNode(node: SimNode): Violation | undefined {
    return this.judge(node.planned.properties, node.id);
  }

  checkWorld(): Violation | undefined {
    if (this.faultLog.version !== this.faultLogVersion) this.faultsChanged();
    return this.judge(this.everyStep, NO_ID);
  }

  private judge(indexes: readonly number[], id: string): Violation | undefined {
    const { world } = this;
    for (let i = 0; i < indexes.length; i++) {
      const index = indexes[i];
      const property = (this.current = this.properties[index]);
      const owed = this.obligations[index];
      if (owed) {
        if (owed.update(world, id, this.mayOpen)) this.deadline = Math.min(this.deadline, owed.deadline(this.faultLog));
      } else if (property.kind === 'reachable') {
        this.reached[index] ||= truthOf(property.goal(world, id), property);
      } else {
        const holds: unknown = property.goal(world, id);
        if (!truthOf(holds, property))
          return this.violation(property, id, holds === undefined ? 'It returned undefined' : 'It is false');
      }
    }
    return undefined;
  }

  private faultsChanged(): void {
    const { faultLog } = this;
    this.faultLogVersion = faultLog.version;
    this.deadline = Infinity;
    for (const owed of this.obligations) {
      if (!owed) continue;
      this.current = owed.property;
      if (owed.property.kind === 'tolerance') owed.restart(this.world, faultLog.active === 0 && this.mayOpen);
      this.deadline = Math.min(this.deadline, owed.deadline(faultLog));
    }
  }

  /** Time is about to move on to `time`. Finds the first obligation that runs out before then. */
  expire(time: number): Violation | undefined {
    let first: Violation | undefined;
    this.deadline = Infinity;
    for (const owed of this.obligations) {
      const oldest = owed?.first();
      if (!owed || !oldest) continue;
      const at = owed.deadline(this.faultLog);
      if (at < Math.min(time, this.deadline)) {
        const from = this.faultLog.lastEnd >= oldest.since ? 'the last fault ended' : 'its trigger';
        const late = `It is still not met ${ms(owed.property.within!)} after ${from}`;
        first = { ...this.violation(owed.property, oldest.id, late), at, since: oldest.since };
      }
      this.deadline = Math.min(this.deadline, at);
    }
    return first;
  }

  /** Whether the run could end now with nothing owed. */
  isSettled(): boolean {
    return !this.obligations.some((owed) => owed?.isOpen) && !this.unterminated();
  }

  /** The run is ending. `how` says in what way. */
  close(how: string): Violation | undefined {
    for (const owed of this.obligations) {
      const oldest = owed?.first();
      if (!owed || !oldest) continue;
      const detail = `It has been owed since ${ms(oldest.since)} and is not met when ${how}`;
      return { ...this.violation(owed.property, oldest.id, detail), since: oldest.since };
    }
    const property = this.unterminated();
    return property && this.violation(property, NO_ID, `It is false when ${how}`);
  }

  private unterminated(): PropertyData | undefined {
    return this.properties.find(
      (p) => p.kind === 'termination' && !truthOf((this.current = p).goal(this.world, NO_ID), p),
    );
  }

  /** The violation for something that a property or an observer threw. */
  blame(error: unknown): Violation {
    const { kind = 'error', name = 'no observer throws' } = this.current ?? {};
    return {
      kind,
      property: name,
      detail: `It threw: ${messageOf(error)}${unstartedHint(this.world)}`,
      at: this.world.now,
      error,
    };
  }

  private violation(property: PropertyData, id: string, what: string): Violation {
    this.current = property;
    const explanation = property.explain?.(this.world, id);
    const detail = `${what}${id === NO_ID ? '' : `, for ${id}`}${explanation ? `: ${explanation}` : '.'}`;
    return { kind: property.kind, property: property.name, detail, at: this.world.now, node: id };
  }
}
