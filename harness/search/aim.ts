// Chooses one more fault for a run that has been seen. Each choice is between kinds of place, favouring those least
// often tried in the whole search, so that a recovery path which few runs reach gets its share of faults.

import { hashText, mix } from '../hash.ts';
import type { Plan } from '../scenario/plan.ts';
import { clamp, contains, high, low, type Range } from '../scenario/range.ts';
import type { FaultScope } from '../scenario/system.ts';
import type { Machines } from '../scenario/world.ts';
import { mayStrikeMessage, mayStrikeNode } from '../schedule/admit.ts';
import type { Fault, FaultKind, MessageFault, Moment, PinnedLatency } from '../schedule/schedule.ts';
import type { Task } from '../world/task.ts';
import type { Dice } from './dice.ts';
import type { Features } from './features.ts';
import { type Group, isOpen, nameMessage, type Sites } from './sites.ts';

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
    const message = this.place('latency', this.sites.messages, () => true);
    return message ? [{ ...nameMessage(message), latency: this.dice.pick(['min', 'max'] as const) }] : [];
  }

  /** A length for a fault that starts at a time: an end of its range, or one that ends just past a timer or a step. */
  length(range: Range, start: number): number {
    const { dice, sites } = this;
    const choice = dice.fraction();
    if (choice < 0.15) return low(range);
    if (choice < 0.35) return high(range);
    if (choice < 0.7) {
      const groups = choice < 0.5 ? sites.timersAt(start) : sites.steps;
      const marks = groups.flatMap(({ members }) => {
        const fitting = members.filter(({ at }) => contains(range, at - start));
        return fitting.length > 0 ? [fitting] : [];
      });
      if (marks.length > 0) {
        const past = dice.pick(dice.pick(marks)).at - start;
        return clamp(range, Math.floor(past) + 1 + dice.bySize([0, Math.ceil(past / 4)]));
      }
    }
    return dice.chance(0.5) ? dice.evenly(range) : dice.bySize(range);
  }

  private place(purpose: string, groups: readonly Group[], fits: (task: Task) => boolean): Task | undefined {
    const { dice, features, from } = this;
    const salt = hashText(purpose);
    const usable = (task: Task): boolean =>
      (groups === this.sites.steps ? task.index : task.cause) >= from && fits(task);
    const group = dice.weighted(groups, ({ key, members }) =>
      members.findLast(usable) ? 1 / (1 + features.timesAimed(mix(salt, key))) : 0,
    );
    if (!group) return undefined;
    features.aimed(mix(salt, group.key));
    const members = group.members.filter(usable);
    return members[dice.chance(0.5) ? dice.bySize([0, members.length - 1]) : dice.below(members.length)];
  }

  private onMessages(kind: MessageFault['kind'], room: number): MessageFault[] {
    const { dice, plan, sites } = this;
    const scope = plan.faults[kind]!;
    const fits = (message: Task): boolean => mayStrikeMessage(scope, message.from, message.to, message.event.type);
    const message = this.place(kind, sites.messages, fits);
    if (!message) return [];
    let names = [nameMessage(message)];
    if (room > 1 && dice.chance(0.3)) {
      const size = dice.chance(0.5) ? room : 2 + dice.below(room - 1);
      const siblings = sites.all[message.cause].sent.filter(
        (other) => other !== message && isOpen(other) && fits(other),
      );
      // A burst takes one broadcast, or one message and the retries that follow it.
      names =
        siblings.length > 0 && dice.chance(0.5)
          ? [message, ...siblings].slice(0, size).map(nameMessage)
          : Array.from({ length: size }, (_, i) => ({ ...names[0], nth: message.nth + i }));
    }
    if (kind !== 'delay') return names.map((name) => ({ kind, ...name }));
    const by = this.length(plan.faults.delay!.by, message.at);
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
    const step = this.place(
      own ? kind : `${kind} another`,
      sites.steps,
      ({ node }) => !own || mayStrikeNode(scope, node),
    );
    if (!step || nodes.length === 0) return [];
    const concerned = [step.from, ...step.sent.map(({ to }) => to)].filter(
      (id) => id !== undefined && mayStrikeNode(scope, id),
    );
    const node = own ? step.node : dice.pick(concerned.length > 0 && dice.chance(0.7) ? concerned : nodes);
    const timed = dice.chance(0.1);
    const time = timed
      ? Math.ceil(step.at) + dice.bySize([0, Math.max(0, Math.floor(plan.until - step.at - 1))])
      : step.at;
    const at: Moment = timed ? time : sites.nameStep(step, node);

    if (kind === 'crash') {
      const { downFor, orForever } = plan.faults.crash!;
      const sends = !timed && node === step.node ? dice.below(step.sent.length + 1) : Infinity;
      const returns = downFor !== undefined && !(orForever && dice.chance(0.3));
      return [
        {
          kind,
          node,
          at,
          ...(sends < step.sent.length && { sends }),
          ...(returns && { downFor: this.length(downFor, time) }),
        },
      ];
    }
    const length = this.length(plan.faults[kind]!.for, time);
    const other = dice.pick(concerned.length > 0 && dice.chance(0.5) ? concerned : plan.nodes.map(({ id }) => id));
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
