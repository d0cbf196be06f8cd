// All that is still to come in a state of the timed search, and the faults that stand in it.

import type { Mail } from '../nodes/trigger.ts';
import type { Cuts } from './cuts.ts';

/** In the order in which a state lists them. */
const KINDS = [
  /** A message or a notice of the detector. */
  'mail',
  /** A timer or a result. Its index is its place among the waits of its node. */
  'own',
  /** A workload event or a late start. Its index is that of its cause. */
  'input',
  /** The start of a generated workload, whose end is an `input`. Between them, there is one `used` for each of its events. */
  'opens',
  'used',
  /** Such an event that a paused node holds. Its index is its place among all the workload's triggers. */
  'chosen',
  /** The ends of faults. A stall outlasts a result that nobody waits for any more. */
  'crash',
  'pause',
  'stall',
  'partition',
  /** Its index is that of its obligation. */
  'deadline',
  /** The time of `faults.from`, and that of `faults.until`. */
  'from',
  'until',
  /** These two never end: that no more faults may strike, and how a clock runs. Its index is -1, 0 or 1. */
  'too late',
  'drift',
] as const;

interface Traits {
  readonly kind: (typeof KINDS)[number];
  readonly node?: number;
  readonly index?: number;
  readonly mail?: Mail;
  readonly cuts?: Cuts;
  /** A fault is active until it comes. */
  readonly isFault?: boolean;
  /** Its sender has crashed, and it may die with it. */
  readonly mayDie?: boolean;
  /** It has come to a node that is paused. */
  readonly isHeld?: boolean;
}

/** Equal ones are one object. */
export interface Item extends Traits {
  readonly id: number;
  readonly node: number;
  readonly index: number;
  /** Whether it has a variable in the zone. */
  readonly isTimed: boolean;
  /** A state lists its items by this, and those of one rank by age. */
  readonly rank: number;
}

const ENDLESS = new Set<Item['kind']>(['used', 'too late', 'drift']);
const MANY = 2 ** 26;

function rankOf({ kind, node = -1, index = 0, mail, isHeld }: Traits): number {
  const place = isHeld ? 0 : !mail ? index : mail.lane < 0 ? mail.index : MANY / 2 + mail.lane;
  return ((isHeld ? KINDS.length : KINDS.indexOf(kind)) * 256 + node + 1) * MANY + place;
}

interface Branch {
  id: number;
  readonly longer: Branch[];
}

/** Numbers the distinct lists of items. */
export class PendingTable {
  readonly lists: (readonly Item[])[] = [];
  private readonly items = new Map<number, Item>();
  private readonly root: Branch = { id: -1, longer: [] };

  item(traits: Traits): Item {
    const { kind, node = -1, index = 0, mail, cuts, isFault = false, mayDie = false, isHeld = false } = traits;
    const flags = Number(isFault) + 2 * Number(mayDie) + 4 * Number(isHeld);
    const key = ((((mail?.index ?? cuts?.id ?? index) + 1) * 256 + node + 1) * 16 + KINDS.indexOf(kind)) * 8 + flags;
    let item = this.items.get(key);
    if (item) return item;
    const isTimed = !isHeld && !ENDLESS.has(kind) && (kind !== 'partition' || isFault);
    const [id, rank] = [this.items.size, rankOf(traits)];
    item = { id, kind, node, index, mail, cuts, isFault, mayDie, isHeld, isTimed, rank };
    this.items.set(key, item);
    return item;
  }

  idOf(items: readonly Item[]): number {
    let branch = this.root;
    for (const { id } of items) branch = branch.longer[id] ??= { id: -1, longer: [] };
    if (branch.id < 0) branch.id = this.lists.push(items) - 1;
    return branch.id;
  }
}
