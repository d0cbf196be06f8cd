import { clamp, low } from '../../base/range.ts';
import { without } from '../../base/without.ts';
import type { CrashFault } from '../../faults/crash.ts';
import { kindNamed } from '../../faults/kinds.ts';
import type { Fault, FaultOf, Moment } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import type { DueName } from '../../model/schedule.ts';
import type { Result } from '../../world/due.ts';
import type { Item } from '../timed/pending.ts';
import type { Timing } from '../timed/occasion.ts';

export type Spares = NonNullable<CrashFault['spares']>[number][];

/** A fault whose time and length are still open. */
interface Entry {
  fault: Fault;
  /** The steps of the order at which it begins and ends, from 1. */
  readonly since: number;
  until?: number;
  /** For one that makes a message or a result late: that, and the least that it takes anyway. */
  readonly of?: object;
  readonly least?: number;
}

/** The faults of a path. Those that start or end between steps are steps of its order. */
export class PathFaults {
  private readonly entries: Entry[] = [];

  constructor(
    private readonly plan: Plan,
    private readonly order: DueName[],
  ) {}

  add(fault: Fault): void {
    this.entries.push({ fault, since: this.order.length });
  }

  lengthen(of: object, fault: Fault, least: number): void {
    this.entries.push({ fault, since: this.order.length, of, least });
  }

  /** A message or a result has come. */
  endOf(of: object): void {
    for (const entry of this.entries) if (entry.of === of) entry.until = this.order.length;
  }

  /** `within` is given for one that ends a step. Returns the list of the messages that it spares. */
  crash(node: string, restarts: boolean, within: Pick<CrashFault, 'at' | 'sends'> | undefined): Spares {
    const spares: Spares = [];
    this.add({ kind: 'crash', node, at: 0, ...within, ...(restarts && { downFor: 0 }), spares });
    return spares;
  }

  restart(node: string): void {
    this.open('crash', node).at(-1)!.until = this.order.length;
  }

  /** For an edge that no node takes part in. `nth` is as in `PathMail.use`. */
  startOrEnd(
    node: string,
    { starts, item, items }: Timing,
    nth: number,
    isCancelled: (result: Result) => boolean,
  ): void {
    const { plan, order, entries } = this;
    if (starts) {
      const at = 0;
      const faults: Record<typeof starts, () => Fault> = {
        pause: () => ({ kind: 'pause', node, at, for: 0 }),
        jump: () => ({ kind: 'jump', node, at, by: low(plan.faults.jump!.by) }),
        partition: () =>
          partitionOf(
            items.findLast(({ cuts }) => cuts)!,
            at,
          ),
      };
      entries.push({ fault: faults[starts](), since: order.length + 1 });
      return void order.push(this.nameOf('fault starts', entries.at(-1)!));
    }
    const { kind, node: index } = item!;
    const open = this.open(kind, plan.nodes[index]?.id);
    const entry =
      kind === 'stall' ? open.find(({ of }) => isCancelled(of as Result)) : open.at(kind === 'pause' ? -1 : nth);
    if (entry) entry.until = order.push(this.nameOf('fault ends', entry));
  }

  /** Each partition that stands becomes the plainest that fits the messages so far. */
  narrowPartitions(items: readonly Item[]): void {
    const standing = items.filter(({ cuts }) => cuts);
    for (const [index, entry] of this.open('partition').entries()) {
      const { at } = entry.fault as FaultOf<'partition'>;
      entry.fault = partitionOf(standing[index], at);
      if (at === 0) this.order[entry.since - 1] = this.nameOf('fault starts', entry);
    }
  }

  private open(kind: string, node?: string): Entry[] {
    return this.entries.filter(
      ({ fault, until }) =>
        fault.kind === kind && until === undefined && (node === undefined || victimOf(fault) === node),
    );
  }

  private nameOf(kind: 'fault starts' | 'fault ends', entry: Entry): DueName {
    return { kind, node: victimOf(entry.fault), type: entry.fault.kind, nth: 1 + this.entries.indexOf(entry) };
  }

  /** In a run that is on time, a message is lost only to a fault that the scenario allows. */
  withTimes(times: readonly number[], onTime: boolean | undefined): Fault[] {
    return this.entries.map(({ fault, since, until = -1, least = 0 }) => {
      const length = kindNamed(fault.kind).length?.(fault, this.plan.faults[fault.kind]!);
      const lasted = Number((times.at(until)! - times[since] - least).toFixed(6));
      const timed = {
        ...(onTime ? without(fault, 'script') : fault),
        ...('at' in fault && fault.at === 0 && { at: times[since] }),
        ...(length && fault.kind !== 'jump' && { [length.field]: clamp(length.range, lasted) }),
      } as Fault;
      return timed.kind === 'crash' && timed.spares!.length === 0 ? without(timed, 'spares') : timed;
    });
  }
}

const victimOf = (fault: Fault): string => kindNamed(fault.kind).victims(fault)[0];

function partitionOf({ cuts, isFault }: Item, at: Moment): Fault {
  return { kind: 'partition', ...cuts!.sides[0], at, ...(isFault && { for: 0 }) };
}
