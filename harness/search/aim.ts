// Chooses one more fault for a run that has been seen. Each choice is between kinds of place, favouring those least
// often tried in the whole search, so that a recovery path which few runs reach gets its share of faults.

import { hashText, mix } from '../hash.ts';
import type { Plan } from '../scenario/plan.ts';
import { clamp, contains, high, low, type Range } from '../scenario/range.ts';
import type { FaultScope, MessageFaultScope } from '../scenario/system.ts';
import type { Machines } from '../scenario/world.ts';
import { crashEnds, mayStrikeMessage, mayStrikeNode } from '../schedule/admit.ts';
import type { Fault, FaultKind, MessageFault, Moment, PinnedLatency } from '../schedule/schedule.ts';
import type { Dice } from './dice.ts';
import type { Features } from './features.ts';
import type { Group, Sites } from './sites.ts';

const MAX_BURST = 20;

export class Aim {
  constructor(
    private readonly plan: Plan,
    private readonly sites: Sites,
    private readonly dice: Dice,
    private readonly features: Features,
    /** Aims at no step before this one. */
    private readonly from: number,
  ) {}

  /** One fault of a kind, or a burst of up to `room`; none if the run has no place for it. */
  faults(kind: FaultKind, room: number): Fault[] {
    switch (kind) {
      case 'drop':
      case 'duplicate':
      case 'delay':
        return this.onMessages(kind, room);
      case 'drift':
        return this.drift(room);
      default:
        return this.onStep(kind);
    }
  }

  latency(): PinnedLatency[] {
    const message = this.message('latency', undefined);
    return message === undefined
      ? []
      : [{ ...this.sites.nameMessage(message), latency: this.dice.pick(['min', 'max'] as const) }];
  }

  /** A length for a fault that starts at a time: an end of its range, or one that ends just past a timer or a step. */
  length(range: Range, start: number): number {
    const { dice, sites } = this;
    const choice = dice.fraction();
    if (choice < 0.15) return low(range);
    if (choice < 0.35) return high(range);
    if (choice < 0.7) {
      const groups: readonly Group<unknown>[] = choice < 0.5 ? sites.timersAt(start) : sites.steps;
      const times = choice < 0.5 ? sites.log.timerAt : sites.log.stepAt;
      const fits = (index: number): boolean => contains(range, times[index] - start);
      const fitting = groups.filter(({ members }) => members.some(fits));
      if (fitting.length > 0) {
        const past = times[dice.pick(dice.pick(fitting).members.filter(fits))] - start;
        return clamp(range, Math.floor(past) + 1 + dice.bySize([0, Math.ceil(past / 4)]));
      }
    }
    return dice.chance(0.5) ? dice.evenly(range) : dice.bySize(range);
  }

  private place(purpose: string, groups: readonly Group[], usable: (index: number) => boolean): number | undefined {
    const { dice, features } = this;
    const salt = hashText(purpose);
    const group = dice.weighted(groups, ({ key, members }) =>
      members.findLastIndex(usable) < 0 ? 0 : 1 / (1 + features.timesAimed(mix(salt, key))),
    );
    if (!group) return undefined;
    features.aimed(mix(salt, group.key));
    const members = group.members.filter(usable);
    return members[dice.chance(0.5) ? dice.bySize([0, members.length - 1]) : dice.below(members.length)];
  }

  private covers(scope: MessageFaultScope<Machines> | undefined, message: number): boolean {
    if (!scope?.nodes && !scope?.types) return true;
    const { from, to, type } = this.sites.nameMessage(message);
    return mayStrikeMessage(scope, from, to, type);
  }

  private message(purpose: string, scope: MessageFaultScope<Machines> | undefined): number | undefined {
    const { messages, log } = this.sites;
    return this.place(
      purpose,
      messages,
      (message) => log.messageStep[message] >= this.from && this.covers(scope, message),
    );
  }

  private onMessages(kind: MessageFault['kind'], room: number): MessageFault[] {
    const { dice, plan, sites } = this;
    const { log } = sites;
    const scope = plan.faults[kind]!;
    const message = this.message(kind, scope);
    if (message === undefined) return [];
    let names = [sites.nameMessage(message)];
    if (room > 1 && dice.chance(0.3)) {
      const size = dice.chance(0.5) ? room : 2 + dice.below(room - 1);
      const siblings = sites
        .sentBy(log.messageStep[message])
        .filter((other) => other !== message && log.messageNth[other] > 0 && this.covers(scope, other));
      // A burst takes one broadcast, or one message and the retries that follow it.
      names =
        siblings.length > 0 && dice.chance(0.5)
          ? [message, ...siblings].slice(0, size).map((each) => sites.nameMessage(each))
          : Array.from({ length: Math.min(size, MAX_BURST) }, (_, i) => ({ ...names[0], nth: names[0].nth + i }));
    }
    if (kind !== 'delay') return names.map((name) => ({ kind, ...name }));
    const by = this.length(plan.faults.delay!.by, log.messageAt[message]);
    return names.map((name) => ({ kind, ...name, by }));
  }

  private inScope(scope: FaultScope<Machines>): readonly string[] {
    return scope.nodes ?? this.plan.nodes.map(({ id }) => id);
  }

  private drift(room: number): Fault[] {
    const { dice } = this;
    const scope = this.plan.faults.drift!;
    const nodes = this.inScope(scope);
    const chosen = new Set(
      Array.from({ length: Math.min(room, 1 + dice.below(3), nodes.length) }, () => dice.pick(nodes)),
    );
    return [...chosen].map((node) => ({
      kind: 'drift',
      node,
      rate: scope.rate * dice.pick([-1, 1]) * (dice.chance(0.8) ? 1 : dice.fraction()),
    }));
  }

  private onStep(kind: 'crash' | 'pause' | 'partition' | 'suspect'): Fault[] {
    const { dice, plan, sites } = this;
    const scope = plan.faults[kind]!;
    const nodes = this.inScope(scope);
    // Mostly the victim is the node that takes the step; otherwise it is one that the step concerns, or any.
    const own = dice.chance(0.75);
    const usable = (step: number): boolean => step >= this.from && (!own || mayStrikeNode(scope, sites.nodeOf(step)));
    const step = this.place(own ? kind : `${kind} another`, sites.steps, usable);
    if (step === undefined || nodes.length === 0) return [];
    const concerned = sites.concernedBy(step).filter((id) => mayStrikeNode(scope, id));
    const node = own ? sites.nodeOf(step) : dice.pick(concerned.length > 0 && dice.chance(0.7) ? concerned : nodes);
    const timed = dice.chance(0.1);
    const stepAt = sites.log.stepAt[step];
    const time = timed
      ? Math.ceil(stepAt) + dice.bySize([0, Math.max(0, Math.floor(plan.until - stepAt - 1))])
      : stepAt;
    const at: Moment = timed ? time : sites.nameStep(step, node);

    if (kind === 'crash') {
      const { downFor, forever } = crashEnds(plan, node);
      const sent = sites.sentBy(step).length;
      const sends = !timed && node === sites.nodeOf(step) ? dice.below(sent + 1) : sent;
      const returns = downFor !== undefined && !(forever && dice.chance(0.3));
      return [
        { kind, node, at, ...(sends < sent && { sends }), ...(returns && { downFor: this.length(downFor, time) }) },
      ];
    }
    const length = this.length(plan.faults[kind]!.for, time);
    const other = concerned.length > 0 && dice.chance(0.5) ? dice.pick(concerned) : dice.pick(plan.nodes).id;
    if (kind === 'pause') return [{ kind, node, at, for: length }];
    if (kind === 'suspect')
      return [{ kind, node, ...(other !== node && dice.chance(0.5) && { by: other }), at, for: length }];
    const shape = dice.fraction();
    const allies = shape < 0.3 && nodes.length > 2 ? nodes.filter((id) => id !== node && dice.chance(0.4)) : [];
    return [
      {
        kind,
        nodes: [node, ...allies],
        ...(shape > 0.8 && other !== node && { others: [other] }),
        ...(plan.faults.partition!.oneWay !== false &&
          dice.chance(0.35) && { oneWay: dice.pick(['out', 'in'] as const) }),
        at,
        for: length,
      },
    ];
  }
}
