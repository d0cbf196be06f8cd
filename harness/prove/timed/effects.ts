// What a move does to all that is pending, in each way that the declared faults allow.

import { high, plus, type Range } from '../../base/range.ts';
import { crashEnds } from '../../faults/crash.ts';
import { mayStrikeNode } from '../../faults/scope.ts';
import { latencyRange } from '../../world/link.ts';
import type { Model } from '../model.ts';
import type { NewWait, Outcome } from '../nodes/local.ts';
import type { Mail } from '../nodes/trigger.ts';
import type { Counted } from '../space/costs.ts';
import { mayStrike } from '../space/faults.ts';
import type { Move } from '../space/part.ts';
import { CutTable } from './cuts.ts';
import type { Draft, Slot } from './draft.ts';
import type { Guide } from './guide.ts';
import type { PendingTable } from './pending.ts';

export class Effects {
  /** No draft is made that has had more faults. */
  mostFaults = 0;
  private readonly cuts: CutTable;
  private readonly links = new Map<Mail, { latency: Range; kinds: readonly Counted[] }>();

  constructor(
    private readonly model: Model,
    private readonly table: PendingTable,
    private readonly guide: Guide | undefined,
  ) {
    this.cuts = new CutTable(model.plan);
  }

  /** The draft with one more fault, if that may strike now. */
  strike(draft: Draft, kind: Counted, place?: number): Draft[] {
    const { costs } = this.model;
    if (costs.all[draft.cost].faults >= this.mostFaults || (kind !== 'drift' && !mayStrikeNow(draft))) return [];
    const cost = costs.sum(draft.cost, costs.one[kind]);
    return cost < 0 ? [] : [draft.struck(cost, place === undefined ? undefined : { kind, place })];
  }

  /** The draft with a node paused, if it may be now. */
  pause(draft: Draft, node: number, place?: number): Draft[] {
    const { faults, nodes } = this.model.plan;
    if (!faults.pause || !mayStrikeNode(faults.pause, nodes[node].id) || this.guide) return [];
    const item = this.table.item({ kind: 'pause', node, isFault: true });
    return this.strike(draft, 'pause', place).map((struck) => struck.plus(item, faults.pause!.for));
  }

  /** The draft with one more partition, if one may start now. */
  partition(draft: Draft, place?: number): Draft[] {
    const [cuts, length] = [this.cuts.all, this.model.plan.faults.partition?.for];
    if (!cuts || this.guide) return [];
    const item = this.table.item({ kind: 'partition', cuts, isFault: length !== undefined });
    return this.strike(draft, 'partition', place).map((struck) => struck.plus(item, length));
  }

  /** `notices` are those of the detector that the move calls for. */
  of(first: Draft, { outcome, sent }: Move, notices: readonly Mail[]): Draft[] {
    if (!outcome) return [first];
    const { from, next, waits, act } = outcome;
    const { node } = from;
    let drafts = [this.withoutEnded(first, outcome)];
    for (const [index, wait] of waits.entries()) {
      const isTimer = next.waits[index].trigger.kind === 'timer';
      if (typeof wait !== 'number')
        drafts = drafts.flatMap((draft) =>
          isTimer ? this.setTimer(draft, node, index, high(wait.range)) : this.awaitResult(draft, node, index, wait),
        );
      // A timer that is set again after it was due goes off at once.
      else if (
        (act.crash || from.phase === 'down') &&
        !drafts[0].slots.some(({ item }) => item.kind === 'own' && item.node === node && item.index === index)
      )
        drafts = drafts.map((draft) => draft.plus(this.table.item({ kind: 'own', node, index }), 0));
    }
    // A node that is catching up can be paused again only at the end of a step.
    if (next.phase === 'up' && first.isBehind(node))
      drafts = drafts.flatMap((draft) => [draft, ...this.pause(draft, node, -1)]);
    // A partition may start after a step has got its message, and before its own leave.
    if (sent.length > 0 && this.cuts.all) drafts = drafts.flatMap((draft) => [draft, ...this.partition(draft, -1)]);
    for (const [place, mail] of sent.entries()) drafts = drafts.flatMap((draft) => this.send(draft, mail, place));
    for (const mail of notices) {
      const item = this.table.item({ kind: 'mail', node: mail.to, mail });
      drafts = drafts.flatMap((draft) => draft.plusMail(item, this.model.plan.system.detector!.delay));
    }
    return act.crash && next.phase !== 'up' ? drafts.map((draft) => this.crash(draft, outcome)) : drafts;
  }

  /** Leaves out what a step has cancelled, and gives the timers and results that outlive it their new places. */
  private withoutEnded(draft: Draft, { from, next, waits, unwatched }: Outcome): Draft {
    const { table } = this;
    const { node } = from;
    const slots: Slot[] = [];
    for (const slot of draft.slots) {
      const { item, origin } = slot;
      if (item.node !== node) slots.push(slot);
      else if (item.kind === 'own') {
        const index = item.isHeld && from.phase === 'down' ? -1 : waits.indexOf(item.index);
        if (index >= 0) slots.push(index === item.index ? slot : { item: table.item({ ...item, index }), origin });
        else if (item.isFault) slots.push({ item: table.item({ kind: 'stall', node, isFault: true }), origin });
      } else if (item.mail?.kind !== 'detector' || (next.phase === 'up' && !unwatched.includes(item.mail.from)))
        slots.push(slot);
    }
    return draft.with(slots);
  }

  private setTimer(draft: Draft, node: number, index: number, wait: number): Draft[] {
    const { table, model } = this;
    const { faults, kinds, nodes } = model.plan;
    const item = table.item({ kind: 'own', node, index });
    if (!kinds.includes('drift') || !mayStrikeNode(faults.drift!, nodes[node].id)) return [draft.plus(item, wait)];
    const lengthAt = (sign: number): number => wait / (1 + sign * faults.drift!.rate);
    if (model.timing !== 'exact') return [draft.plus(item, [lengthAt(1), lengthAt(-1)])];
    const known = draft.slots.find((slot) => slot.item.kind === 'drift' && slot.item.node === node);
    if (known) return [draft.plus(item, lengthAt(known.item.index))];
    return [0, 1, -1].flatMap((sign) =>
      (sign === 0 ? [draft] : this.strike(draft, 'drift', sign)).map((one) =>
        one.plus(table.item({ kind: 'drift', node, index: sign })).plus(item, lengthAt(sign)),
      ),
    );
  }

  private awaitResult(draft: Draft, node: number, index: number, { range, mayStall }: NewWait): Draft[] {
    const itemOf = (isFault: boolean): Slot['item'] => this.table.item({ kind: 'own', node, index, isFault });
    const stalled = mayStall ? this.strike(draft, 'stall', index) : [];
    return [
      draft.plus(itemOf(false), range),
      ...stalled.map((one) => one.plus(itemOf(true), plus(range, this.model.plan.faults.stall!.by))),
    ];
  }

  private send(first: Draft, mail: Mail, place: number): Draft[] {
    const { latency, kinds } = this.linkOf(mail);
    const itemOf = (isFault: boolean): Slot['item'] => this.table.item({ kind: 'mail', node: mail.to, mail, isFault });
    const { lost, spared } = this.meetPartitions(first, mail);
    const drafts = lost.map((draft) => draft.noting({ kind: 'partition', place }));
    const struck = (draft: Draft, kind: Counted): Draft[] =>
      kinds.includes(kind) ? this.strike(draft, kind, place) : [];
    if (spared) drafts.push(...struck(spared, 'drop'));
    for (let copied = spared ? [spared] : []; copied.length > 0;) {
      for (const draft of copied) {
        drafts.push(...draft.plusMail(itemOf(false), latency));
        for (const late of struck(draft, 'delay'))
          drafts.push(...late.plusMail(itemOf(true), plus(latency, this.model.plan.faults.delay!.by)));
      }
      copied = copied
        .flatMap((draft) => struck(draft, 'duplicate'))
        .flatMap((draft) => draft.plusMail(itemOf(false), latency));
    }
    return drafts;
  }

  private linkOf(mail: Mail): { latency: Range; kinds: readonly Counted[] } {
    const { plan } = this.model;
    if (!this.links.has(mail)) {
      const [from, to] = [plan.nodes[mail.from].id, plan.nodes[mail.to].id];
      const kinds = (['drop', 'delay', 'duplicate'] as const).filter((kind) => mayStrike(plan, kind, mail));
      this.links.set(mail, {
        latency: from === to ? 0 : latencyRange(plan.system.network ?? {}, from, to),
        kinds: this.guide?.faultsOn(mail, kinds) ?? kinds,
      });
    }
    return this.links.get(mail)!;
  }

  /** The ways in which the partitions that stand may stop a message, and that in which none does. */
  meetPartitions(draft: Draft, { kind, from, to }: Mail): { lost: Draft[]; spared: Draft | undefined } {
    const lost: Draft[] = [];
    let spared: Draft | undefined = draft;
    for (let place = 0; spared && kind === 'message' && from !== to && place < draft.slots.length; place++) {
      const { item, origin } = draft.slots[place];
      if (!item.cuts) continue;
      const before: Draft = spared;
      const [severed, passed] = this.cuts
        .split(item.cuts, from, to)
        .map(
          (cuts) => cuts && before.with(before.slots.with(place, { item: this.table.item({ ...item, cuts }), origin })),
        );
      if (severed) lost.push(severed);
      spared = passed;
    }
    return { lost, spared };
  }

  private crash(draft: Draft, { from: { node }, next }: Outcome): Draft {
    const { table } = this;
    const { faults, nodes } = this.model.plan;
    const slots = draft.slots
      .filter(({ item }) => item.kind !== 'pause' || item.node !== node)
      .map(({ item, origin }) => {
        const mayDie = faults.crash!.loseInFlight && item.mail?.kind === 'message' && item.mail.from === node;
        return { item: mayDie && !item.isHeld ? table.item({ ...item, mayDie }) : item, origin };
      });
    if (next.phase === 'gone') return draft.with(slots);
    const { downFor } = crashEnds(faults.crash!, nodes[node].id);
    return draft.with(slots).plus(table.item({ kind: 'crash', node, isFault: true }), downFor);
  }

  /** Starts, keeps and ends the deadlines. `kept` has the obligations that have been owed since before the move. */
  withDeadlines(first: Draft, owed: number, kept: number): Draft {
    let draft = first;
    for (const [index, { property }] of this.model.judge.obligations.cases.entries()) {
      const { within, despiteFaults } = property;
      if (within === undefined) continue;
      const item = this.table.item({ kind: 'deadline', index });
      const runs = draft.slots.some((slot) => slot.item === item);
      if (runs && kept & (1 << index) && (despiteFaults || !draft.hasNews)) continue;
      if (runs) draft = draft.with(draft.slots.filter((slot) => slot.item !== item));
      if (owed & (1 << index) && (despiteFaults || !draft.isFaultActive)) draft = draft.plus(item, within);
    }
    return draft;
  }
}

export function mayStrikeNow(draft: Draft): boolean {
  return !draft.has('from') && !draft.has('too late');
}
