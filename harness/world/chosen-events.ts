// The events of a run's generated workloads. Each comes only if its node takes it. Where the schedule leaves one open,
// the run tries those that the node's state has a transition for, until it takes one. To ask the guards beforehand would
// run them twice, so the event is delivered, and the step is undone if nothing comes of it.

import type { NodeEvent } from '../base/actor-ref.ts';
import { copyInput } from '../base/copy.ts';
import { hashText, mix, unit } from '../base/hash.ts';
import { RandomSource } from '../base/random-source.ts';
import { clamp, high, low } from '../base/range.ts';
import type { Plan } from '../model/plan.ts';
import type { ChosenEvent, SavedEvent, Schedule } from '../model/schedule.ts';
import { chosenAt, type DrawnEvent, type Generated, generatedOf } from '../model/workload.ts';
import { type Due, Entry, type Input } from './due.ts';
import type { Ending } from './ending.ts';
import type { SimNode } from './node.ts';
import type { Queue } from './queue.ts';
import { LANES, type Ties } from './ties.ts';

/** How many payloads of one type are tried against the guards. */
const TRIES = 3;
/** The chance that a payload has the seed of an earlier one, so that two events are about the same thing. */
const SAME_SEED = 0.35;
/** A gap of up to this much falls within a request or a promise that takes the usual time. */
const QUICK_MS = 12;
const OPEN: NodeEvent = { type: '' };

/** Open events from some time on: in bursts, in quick succession, and after pauses in which timers go off. */
export function openEvents(generated: Generated, from: number, most: number, random: RandomSource): ChosenEvent[] {
  const end = high(generated.at);
  // Some will find the node busy.
  const count = random.chance(0.6) ? Math.ceil(1.5 * most) : random.evenly([Math.min(1, most), most]);
  const [haste, draw] = [random.fraction(), [random.seed()]];
  const events: ChosenEvent[] = [];
  for (let at = from; events.length < count;) {
    const room = Math.floor(Math.max(0, end - at));
    const share = Math.min(room, Math.ceil((2 * room) / (count - events.length + 1)));
    if (random.chance(haste * haste)) at += random.bySize([0, Math.min(room, QUICK_MS)]);
    else at += random.chance(0.3) ? random.bySize([0, room]) : random.evenly([0, share]);
    events.push(chosenAt(at, generated, { draw }));
  }
  return events;
}

export const byTime = (events: readonly ChosenEvent[]): ChosenEvent[] => events.toSorted((a, b) => a.at - b.at);

/** Those of a schedule, or else of its seed. */
export function eventsOf({ generated }: Plan, { workloadEvents, order, seed }: Schedule): readonly ChosenEvent[] {
  if (workloadEvents || order) return workloadEvents ?? [];
  const random = RandomSource.seeded(seed);
  return byTime(generated.flatMap((one) => openEvents(one, low(one.at), one.max, random)));
}

/** A seed for a payload. */
export function payloadSeed(earlier: readonly ChosenEvent[], random: RandomSource): number {
  const seed = earlier.length > 0 && random.chance(SAME_SEED) ? random.pick(earlier).draw?.[0] : undefined;
  return seed !== undefined && seed >= 0 ? seed : random.seed();
}

/** Whether a node that is up would take a type of event, if its guards let it. Other logic than a machine takes any. */
export function isOpenTo({ life }: SimNode, type: string): boolean {
  const { hasSnapshot, status, state } = life!.process;
  return hasSnapshot && status === 'active' && (state?.handles(type) ?? true);
}

interface Run {
  readonly plan: Plan;
  readonly schedule: Schedule;
  readonly queue: Queue<Due>;
  readonly ties: Ties;
  readonly steps: number;
  readonly ending: Ending | undefined;
  nodeById(id: string): SimNode | undefined;
}

interface Slot {
  readonly index: number;
  readonly at: number;
  readonly listed: ChosenEvent;
  readonly generated: Generated;
  readonly drawn: DrawnEvent | undefined;
}

/** An event that was put to a node. */
interface Offer {
  readonly slot: Slot;
  readonly chosen: ChosenEvent;
  /** The index of its step, unless the guards refused it. */
  readonly step: number | undefined;
}

export class ChosenEvents {
  private readonly slots = new Map<Due, Slot>();
  private readonly offers: Offer[] = [];
  private readonly withPayloads: ChosenEvent[] = [];
  private readonly counts = new Map<Generated, number>();

  constructor(private readonly run: Run) {
    const { plan, schedule, queue, ties } = run;
    for (const [index, listed] of eventsOf(plan, schedule).entries()) {
      const generated = generatedOf(plan, listed);
      const source = listed.event && generated?.sources.get(listed.event.type);
      if (!generated || (listed.event && !source)) continue;
      const { at: _at, to, entry: _entry, ...saved } = listed;
      const [node, at, drawn] = [
        run.nodeById(to)!,
        clamp(generated.at, listed.at),
        source?.revived(saved as SavedEvent),
      ];
      const due = new Entry('workload', node, drawn?.event ?? OPEN);
      this.slots.set(due, { index, at, listed, generated, drawn });
      // Its place among ties must not depend on the events that do not come.
      queue.push(due, at, ties.rank(node.planned.key + LANES.workload, at));
    }
  }

  sourceOf(due: Due): Generated | undefined {
    return this.slots.get(due)?.generated;
  }

  /** Those that came, in the order of the schedule, each with the index of its step. */
  get taken(): Offer[] {
    return this.inOrder.filter(({ step }) => step !== undefined);
  }

  /** A guard that refuses an event may have an effect all the same, so a run that fails keeps those too. */
  get asRun(): ChosenEvent[] {
    return (this.run.ending?.kind === 'violation' ? this.inOrder : this.taken).map(({ chosen }) => chosen);
  }

  /** Those of the schedule that did not come, although no violation came first. */
  get unsent(): ChosenEvent[] {
    const { ending } = this.run;
    const time = ending?.kind === 'violation' ? ending.violation.at : Infinity;
    const taken = new Set(this.taken.map(({ slot }) => slot.listed));
    return (this.run.schedule.workloadEvents ?? []).filter((one) => one.event && one.at < time && !taken.has(one));
  }

  private get inOrder(): Offer[] {
    return this.offers.toSorted((a, b) => a.slot.index - b.slot.index);
  }

  /** Puts events to a node that is up, until `takes` says that it has taken one. */
  offer(due: Input, takes: (input: Input) => boolean): void {
    const slot = this.slots.get(due)!;
    const { generated } = slot;
    const { target } = due;
    const count = this.counts.get(generated) ?? 0;
    if (count >= generated.max) return;
    for (const { event, saved } of slot.drawn ? [slot.drawn] : this.candidates(slot, target)) {
      const step = this.run.steps;
      if (!isOpenTo(target, event.type)) return;
      const isTaken = takes(Object.assign(new Entry('workload', target, copyInput(event)), { at: due.at }));
      const chosen = chosenAt(slot.at, generated, saved);
      this.offers.push({ slot, chosen, step: isTaken ? step : undefined });
      if (isTaken && saved.draw) this.withPayloads.push(chosen);
      if (isTaken) return void this.counts.set(generated, count + 1);
    }
  }

  /** Events with one seed favour the same types, since some bugs need many of one and none of another. */
  private *candidates({ index, listed, generated }: Slot, node: SimNode): Generator<DrawnEvent> {
    const [seed] = listed.draw ?? [this.run.schedule.seed];
    const random = RandomSource.seeded(mix(seed, index));
    const weightOf = (type: string): number => (unit(mix(seed, hashText(type))) + 0.01) ** (seed & 3);
    const left = [...generated.sources.values()].filter(({ type }) => isOpenTo(node, type));
    while (left.length > 0) {
      const [source] = left.splice(
        random.index(left.length, (i) => weightOf(left[i].type))!,
        1,
      );
      for (let tries = source.isFixed ? 1 : TRIES; tries > 0; tries--)
        yield source.drawn([payloadSeed(this.withPayloads, random)])!;
    }
  }
}
