// The states of the timed search. Beside the state of each node, one has a list of all that is pending, and a zone that
// says when each of those may come. Something can happen next only if it can come before all the rest.

import { high, low } from '../../base/range.ts';
import { mayStrikeNode } from '../../faults/scope.ts';
import type { Plan } from '../../model/plan.ts';
import type { Model } from '../model.ts';
import type { Local, Outcome } from '../nodes/local.ts';
import { CRASH, RESTART, START, type Trigger } from '../nodes/trigger.ts';
import { noticesOf } from '../space/notices.ts';
import { type Loss, Move, type Part } from '../space/part.ts';
import { type Edge, Space, type Visitor } from '../space/space.ts';
import type { Usage } from '../space/usage.ts';
import { MAX_PARTITIONED_NODES } from './cuts.ts';
import { Draft, type Slot } from './draft.ts';
import { Effects, mayStrikeNow } from './effects.ts';
import type { Guide } from './guide.ts';
import type { Occasion, Timing } from './occasion.ts';
import { type Item, PendingTable } from './pending.ts';
import { EARLIER, NO_LATER, Zone, Zones } from './zone.ts';

/** Why the timed search cannot follow a scenario, if so. */
export function whyUntimeable({ system, nodes, kinds }: Plan): string | undefined {
  if (system.network?.bandwidth !== undefined) return 'its network has a `bandwidth`';
  return kinds.includes('partition') && nodes.length > MAX_PARTITIONED_NODES
    ? `it has partitions among more than ${MAX_PARTITIONED_NODES} nodes`
    : undefined;
}

/** Without all that is left of a generated workload. */
function withoutCause(draft: Draft, cause: number): Draft {
  return draft.with(
    draft.slots.filter(({ item }) => item.index !== cause || !['input', 'opens', 'used'].includes(item.kind)),
  );
}

export class TimedSpace extends Space {
  readonly zones = new Zones();
  private readonly table = new PendingTable();
  private readonly effects: Effects;
  private readonly inputs: readonly Trigger[];
  /** Of the state that is being expanded. */
  private row!: Int32Array;
  private visit!: Visitor;
  private zone!: Zone;
  private slots!: readonly Slot[];
  private timeouts = 0;
  private faults = 0;
  private beside: Outcome | undefined = undefined;
  /** Of the edge that is being made: its occasion, the zone at that moment once it is needed, and the rest. */
  private occasion!: Occasion;
  private present: Zone | undefined = undefined;
  private made!: Omit<Timing, keyof Occasion>;

  constructor(
    model: Model,
    usage: Usage,
    private readonly guide?: Guide,
  ) {
    super(model, usage);
    const { plan, workload, costs, timing } = model;
    const { table } = this;
    this.effects = new Effects(model, table, guide);
    let first = new Draft([], 0);
    this.inputs = workload.triggers.flat();
    for (const [index, { at, generated }] of workload.causes.entries()) {
      const node = workload.nodes[index];
      first = first.plus(table.item({ kind: 'input', node, index }), generated ? high(at) : at);
      if (generated && low(at) > 0) first = first.plus(table.item({ kind: 'opens', node, index }), low(at));
    }
    if (costs.mostFaults > 0 && plan.from > 0) first = first.plus(table.item({ kind: 'from' }), plan.from);
    if (costs.mostFaults > 0 && (timing === 'exact' || plan.faults.until !== undefined))
      first = first.plus(table.item({ kind: 'until' }), plan.until);
    const slots = first.sorted();
    table.idOf(slots.map(({ item }) => item));
    this.zones.idOf(Zone.NOW.of(slots.map(({ origin }) => origin!)));
  }

  override includes(first: number, second: number): boolean {
    return first === second || this.zones.all[first].includes(this.zones.all[second]);
  }

  mayCost(): boolean {
    return true;
  }

  isEnd(row: Int32Array): boolean {
    return !this.table.lists[row[this.columns.outside]].some(({ isTimed, isHeld }) => isTimed || isHeld);
  }

  protected override edgeOf(...visited: Parameters<Visitor>): Edge {
    return { ...super.edgeOf(...visited), timing: { ...this.occasion, ...this.made } };
  }

  expand(row: Int32Array, timeouts: number, faults: number, visit: Visitor): void {
    const { columns, model } = this;
    const spent = model.costs.all[row[columns.cost]];
    let variable = 0;
    const slots = this.table.lists[row[columns.outside]].map((item) => ({
      item,
      origin: item.isTimed ? ++variable : undefined,
    }));
    Object.assign(this, {
      row,
      visit,
      slots,
      timeouts,
      faults,
      beside: undefined,
      zone: this.zones.all[row[columns.zone]],
    });
    this.effects.mostFaults = spent.faults + faults;
    const draft = new Draft(slots, spent.id);
    const starting = this.starting(row);
    if (starting.length > 0) {
      this.at({ variable: 0 });
      for (const node of starting) this.step(draft, node, START);
      return;
    }
    // A node that has been paused catches up before time goes on.
    const first = slots.findIndex(({ item }) => item.isHeld && !this.holds(draft, item));
    for (const [place, { item }] of slots.entries()) {
      if (item.kind === 'own' && this.localOf(item.node).waits[item.index].trigger.kind === 'timer')
        this.firstTimer = Math.min(this.firstTimer, spent.faults);
      const isUrgent = item.kind === 'own' && this.localOf(item.node).isUrgent;
      if (place === first || (item.isTimed && (first < 0 || isUrgent))) this.come(draft, place);
    }
    if (timeouts > 0) return;
    const anyTime = (): number[] => Array.from({ length: this.zone.size }, () => NO_LATER);
    if (first < 0 && model.plan.generated.length > 0) this.chooseEvents(draft, anyTime());
    if (faults > 0 && mayStrikeNow(draft)) this.startFaults(draft, first < 0 ? anyTime() : undefined);
  }

  /** An event of a generated workload may come at any moment of its range. */
  private chooseEvents(draft: Draft, limits: readonly number[]): void {
    const { table, slots } = this;
    const { causes, triggers } = this.model.workload;
    const countOf = (kind: Item['kind'], index: number): number =>
      slots.filter(({ item }) => item.kind === kind && item.index === index).length;
    for (const { item } of slots) {
      const { kind, node, index } = item;
      const { generated, after } = kind === 'input' ? causes[index] : {};
      if (!generated || countOf('opens', index) > 0 || after!.some((other) => countOf('input', other) > 0)) continue;
      const isLast = countOf('used', index) + 1 === generated.max;
      const rest = isLast ? withoutCause(draft, index) : draft.plus(table.item({ kind: 'used', node, index }));
      const isHeld = draft.has('pause', node);
      for (const trigger of triggers[index].filter(({ chosen }) => chosen)) {
        this.at({ variable: 0, limits, isHeld });
        if (isHeld) this.hold(rest, { kind: 'chosen', node, index: this.inputs.indexOf(trigger) }, trigger);
        else this.step(rest, node, trigger);
      }
    }
  }

  private hold(draft: Draft, item: Pick<Item, 'kind' | 'node' | 'index'>, trigger: Trigger): void {
    const held = this.table.item({ ...item, isFault: false, mayDie: false, isHeld: true });
    this.finish(draft.plus(held), Object.assign(this.idleMove(item.node), { trigger }));
  }

  private partOf(node: number): Part {
    return this.parts.all[node][this.row[node]];
  }

  private localOf(node: number): Local {
    return this.partOf(node).local;
  }

  /** Whether what comes has to wait: for a node that is paused or, if it is a timer, for one that is down. */
  private holds(draft: Draft, { kind, node }: Item): boolean {
    return draft.has('pause', node) || (kind === 'own' && this.localOf(node).phase === 'down');
  }

  private at(occasion: Occasion): void {
    this.occasion = occasion;
    this.present = occasion.limits ? undefined : this.zone;
  }

  private triggerOf({ kind, node, index, mail }: Item): Trigger | undefined {
    if (kind === 'own') return this.localOf(node).waits[index].trigger;
    const { causes, triggers } = this.model.workload;
    if (kind === 'input') return causes[index].generated ? undefined : triggers[index][0];
    return kind === 'chosen' ? this.inputs[index] : kind === 'crash' ? RESTART : mail;
  }

  /** Undefined if something else has to come first. Of what is due at one moment, a node's older timer does, and a deadline does not. */
  private limitsOf(place: number, isTimer: boolean): number[] | undefined {
    const { slots, model } = this;
    const { item } = slots[place];
    const limits = [NO_LATER];
    for (const [index, { item: other }] of slots.entries()) {
      if (!other.isTimed) continue;
      const isOlder = index < place && other.kind === item.kind && other.node === item.node;
      if (isOlder && item.mail && item.mail.lane >= 0 && item.mail.lane === other.mail!.lane) return undefined;
      if (
        item.kind === 'input' &&
        other.kind === 'input' &&
        model.workload.causes[item.index].after.includes(other.index)
      )
        return undefined;
      limits.push((isTimer && isOlder) || (item.kind === 'deadline' && other.kind !== 'deadline') ? EARLIER : NO_LATER);
    }
    return limits;
  }

  /** Has the item at some place come, if it can be the next to. */
  private come(before: Draft, place: number): void {
    const { slots, table } = this;
    const { item, origin } = slots[place];
    const { kind, node, mail } = item;
    const trigger = this.triggerOf(item);
    const isTimer = trigger?.kind === 'timer';
    const isHeld = trigger !== undefined && this.holds(before, item);
    if (this.timeouts !== Number(isTimer && !isHeld)) return;
    const [variable, limits] = item.isHeld ? [0, undefined] : [origin as number, this.limitsOf(place, isTimer)];
    if (!item.isHeld && !(limits && this.zone.mayEndFirst(variable, limits))) return;
    const hasToBeReady = trigger && !isHeld && ((kind === 'own' && !item.isHeld) || this.localOf(node).isUrgent);
    if (hasToBeReady && !this.localOf(node).triggers.includes(trigger)) return;
    this.at({ variable, limits, item, place });
    let draft: Draft | undefined = before.with(slots.toSpliced(place, 1), item.isFault);
    if (!trigger && kind === 'input') draft = withoutCause(draft, item.index);
    if (!trigger) return this.finish(kind === 'until' ? draft.plus(table.item({ kind: 'too late' })) : draft);
    if (mail) draft = this.survive(draft, item);
    if (!draft) return;
    if (!isHeld) return this.step(draft, node, trigger);
    this.occasion = { ...this.occasion, isHeld };
    this.hold(draft, item, trigger);
  }

  /** Makes the edges on which some mail is lost as it arrives. Returns the draft in which it is not. */
  private survive(draft: Draft, { node, mail, mayDie, isHeld }: Item): Draft | undefined {
    const lose = (one: Draft, loss: Loss): void =>
      this.finish(one, new Move(this.partOf(node), node, this.model.costs.all[0], undefined, mail, loss));
    if (this.localOf(node).phase !== 'up') {
      lose(draft, 'receiver down');
      return undefined;
    }
    if (isHeld) return draft;
    if (mayDie) lose(draft, 'sender crashed');
    const { lost, spared } = this.effects.meetPartitions(draft, mail!);
    for (const one of lost) lose(one, 'partition');
    return spared;
  }

  private startFaults(draft: Draft, limits: readonly number[] | undefined): void {
    const { effects } = this;
    const { faults, nodes } = this.model.plan;
    const start = (starts: Occasion['starts'], node: number, drafts: readonly Draft[]): void => {
      this.at({ variable: 0, limits, starts });
      for (const struck of drafts) this.finish(struck, this.idleMove(node));
    };
    for (const { id, index: node } of nodes) {
      if (this.localOf(node).phase !== 'up') continue;
      this.at({ variable: 0, limits });
      this.step(draft, node, CRASH);
      if (!draft.isBehind(node)) start('pause', node, effects.pause(draft, node));
      if (!this.guide && faults.jump && mayStrikeNode(faults.jump, id))
        start('jump', node, effects.strike(draft, 'jump'));
    }
    start('partition', 0, effects.partition(draft));
  }

  private idleMove(node: number): Move {
    return new Move(this.partOf(node), node, this.model.costs.all[0], undefined);
  }

  /** Of the steps beside the path, it takes only the first that can come, and without faults. */
  private isGuided(outcome: Outcome): boolean {
    const place = this.guide!.placeOf(outcome);
    if (place !== 'beside') return place === 'on';
    return this.faults === 0 && (this.beside ??= outcome) === outcome;
  }

  private step(draft: Draft, node: number, trigger: Trigger): void {
    const { model, effects } = this;
    const { costs } = model;
    for (const move of this.movesBy(this.partOf(node), trigger)) {
      const cost = costs.sum(draft.cost, move.cost);
      if (cost < 0 || costs.all[cost].faults > effects.mostFaults || move.cost.timeouts !== this.timeouts) continue;
      if (move.cost.faults > 0 && !mayStrikeNow(draft)) continue;
      if (this.guide && move.outcome && !this.isGuided(move.outcome)) continue;
      const first = move.cost.faults > 0 ? draft.struck(cost) : new Draft(draft.slots, cost, draft.hasNews);
      const notices = noticesOf(model, move, (other) => this.localOf(other));
      for (const last of move.outcome?.failure ? [first] : effects.of(first, move, notices)) this.finish(last, move);
    }
  }

  /** Makes the edge to a draft, if that has had just as many faults as are asked for. */
  private finish(undated: Draft, move = this.idleMove(0)): void {
    const { row, next, columns, model, judging, occasion } = this;
    if (model.costs.all[undated.cost].faults !== this.effects.mostFaults) return;
    if (move.next < 0) this.resolve(move);
    next.set(row);
    next[move.node] = move.next;
    next[columns.cost] = undated.cost;
    const { cases } = model.judge.obligations;
    const failure = occasion.item?.kind === 'deadline' ? cases[occasion.item.index].property.name : undefined;
    const faultsNow = undated.hasNews ? (undated.isFaultActive ? 'active' : 'over') : undefined;
    const result = judging.follow(next, move, failure, faultsNow);
    const owed = columns.owed < 0 ? 0 : next[columns.owed];
    const kept = owed && owed & row[columns.owed] & ~judging.met;
    const draft = cases.length > 0 ? this.effects.withDeadlines(undated, owed, kept) : undated;
    const slots = draft.sorted();
    const [items, origins] = [slots.map(({ item }) => item), slots.flatMap(({ origin }) => origin ?? [])];
    const zone = draft.zoneOf(origins, (this.present ??= this.zone.after(occasion.variable, occasion.limits!)));
    if (!zone) return;
    next[columns.outside] = this.table.idOf(items);
    next[columns.zone] = this.zones.idOf(zone);
    if (undated.hasNews) this.usage.costs.add(undated.cost);
    this.made = { blows: draft.blows, items, origins };
    this.visit(move, result);
  }

  /** The time of each edge of a path. They are chosen from the last to the first, since a later one narrows the earlier. */
  timesOf(path: readonly Edge[]): number[] {
    const zoneAfter = (edge: Edge | undefined): Zone => this.zones.all[edge?.row[this.columns.zone] ?? 0];
    let later = zoneAfter(path.at(-1)).complete([0]);
    const times = path.map(() => 0);
    for (let index = path.length - 1; index >= 0; index--) {
      const { variable, limits, origins } = path[index].timing!;
      const before = zoneAfter(path[index - 1]);
      const { size } = before;
      const variables = Array.from({ length: size - 1 }, (_, i) => i + 1);
      // The last variable is the time of the edge.
      const zone = before.of([...variables, { range: [0, limits ? Infinity : 0] }]);
      for (const other of limits ? variables : []) zone.require(size, other, limits![other]);
      if (variable > 0) zone.require(variable, size, NO_LATER);
      const known: (number | undefined)[] = [];
      known[size] = times[index] = later[0];
      for (const [place, origin] of origins.entries()) if (typeof origin === 'number') known[origin] = later[place + 1];
      later = zone.complete(known).slice(0, size);
    }
    return times.map((time) => Number((time - later[0]).toFixed(6)));
  }
}
