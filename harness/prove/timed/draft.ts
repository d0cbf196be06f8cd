import { high, low, type Range } from '../../base/range.ts';
import type { Counted } from '../space/costs.ts';
import type { Item } from './pending.ts';
import { lessThan, NO_LATER, type Origin, type Zone } from './zone.ts';

/** An item, and where its variable comes from if it has one. */
export interface Slot {
  readonly item: Item;
  readonly origin: Origin | undefined;
}

/** What a fault does to one message as it leaves, to one of the waits that a step begins, or to the node's clock. */
export interface Blow {
  readonly kind: Counted;
  /** Its place among the messages or the waits. For a drift it is -1 or 1, and for a fault that starts in the step -1. */
  readonly place: number;
}

/** On a link that keeps order: a new wait ends no sooner than another, or just when that does if its own time is over. */
interface Behind {
  readonly later: Origin;
  readonly earlier: Origin;
  readonly heldPast?: number;
}

/** The next state of the timed search, while a move is making it. Each change gives a new draft. */
export class Draft {
  constructor(
    readonly slots: readonly Slot[],
    /** The id of what it has cost. */
    readonly cost: number,
    /** Whether a fault has started or ended. */
    readonly hasNews = false,
    readonly blows: readonly Blow[] = [],
    private readonly behind: readonly Behind[] = [],
  ) {}

  has(kind: Item['kind'], node = -1): boolean {
    return this.slots.some(({ item }) => item.kind === kind && item.node === node);
  }

  /** Whether a node is paused, or has yet to catch up. */
  isBehind(node: number): boolean {
    return this.slots.some(({ item }) => item.node === node && (item.kind === 'pause' || item.isHeld));
  }

  get isFaultActive(): boolean {
    return this.slots.some(({ item }) => item.isFault);
  }

  with(slots: readonly Slot[], hasNews = false): Draft {
    return new Draft(slots, this.cost, this.hasNews || hasNews, this.blows, this.behind);
  }

  plus(item: Item, range?: Range): Draft {
    return this.with([...this.slots, { item, origin: range === undefined ? undefined : { range } }]);
  }

  struck(cost: number, blow?: Blow): Draft {
    const { slots, hasNews, blows, behind } = this;
    return new Draft(slots, cost, hasNews || blow?.kind !== 'drift', blow ? [...blows, blow] : blows, behind);
  }

  noting(blow: Blow): Draft {
    return new Draft(this.slots, this.cost, this.hasNews, [...this.blows, blow], this.behind);
  }

  /** The ways to add some mail, which does not overtake that of its lane. */
  plusMail(item: Item, range: Range): Draft[] {
    const { to, lane } = item.mail!;
    const ahead = this.slots.findLast(({ item: { mail, isHeld } }) => mail?.to === to && mail.lane === lane && !isHeld);
    if (lane < 0 || !ahead) return [this.plus(item, range)];
    const adding = (later: Origin, heldPast?: number): Draft => {
      const behind = [...this.behind, { later, earlier: ahead.origin!, heldPast }];
      return new Draft([...this.slots, { item, origin: later }], this.cost, this.hasNews, this.blows, behind);
    };
    const mayBeHeld = this.slots.some(
      ({ item: { mail, isFault } }) => isFault && mail?.to === to && mail.lane === lane,
    );
    return [adding({ range }), ...(mayBeHeld ? [adding({ range: [low(range), Infinity] }, high(range))] : [])];
  }

  /** Its slots in the order of a state. */
  sorted(): Slot[] {
    return this.slots.toSorted((a, b) => a.item.rank - b.item.rank);
  }

  /** The zone of its timed slots, given their origins in order. Undefined if no timing fits. */
  zoneOf(origins: readonly Origin[], before: Zone): Zone | undefined {
    const zone = before.of(origins);
    const fits = this.behind.every(({ later, earlier, heldPast }) => {
      const [a, b] = [origins.indexOf(earlier) + 1, origins.indexOf(later) + 1];
      if (!zone.require(a, b, NO_LATER)) return false;
      return heldPast === undefined || (zone.require(b, a, NO_LATER) && zone.require(0, a, lessThan(-heldPast)));
    });
    return fits ? zone : undefined;
  }
}
