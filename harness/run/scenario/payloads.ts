// The payloads of a generated workload: drawn from fast-check, shrunk by it, and saved as data.

import { isDeepStrictEqual } from 'node:util';
import { deserialize, serialize } from 'node:v8';
import type fc from 'fast-check';
import type { NodeEvent } from '../../base/actor-ref.ts';
import { Adopted, allValuesOf, isArbitrary } from '../../base/arbitraries.ts';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { RandomSource } from '../../base/random-source.ts';
import { brief } from '../../base/text.ts';
import type { SavedEvent } from '../../model/schedule.ts';
import type { DrawnEvent, EventSource } from '../../model/workload.ts';
import { deterministically } from '../../platform/deterministic.ts';
import { inScope } from '../../platform/in-scope.ts';
import { running } from '../../platform/scope.ts';

/** How many seeds' values are remembered. */
const REMEMBERED = 2000;
/** So many payloads are few. Of more, only some are drawn. */
export const FEW_PAYLOADS = 32;
const SOME_SEEDS = [1, 2, 3];

/** The text for an event, if it is read back exactly. */
function exactly(event: NodeEvent, write: () => string, read: (text: string) => unknown): string | undefined {
  try {
    const text = write();
    return isDeepStrictEqual(read(text), event) ? text : undefined;
  } catch {
    return undefined;
  }
}

const deserialized = (text: string): NodeEvent => deserialize(Buffer.from(text, 'base64')) as NodeEvent;

function asData(event: NodeEvent): SavedEvent {
  const json = exactly(event, () => JSON.stringify(event), JSON.parse);
  if (json) return { event: JSON.parse(json) as NodeEvent };
  const serialized = exactly(event, () => serialize(event).toString('base64'), deserialized);
  return { event: { type: event.type }, ...(serialized ? { serialized } : { isDrawn: true }) };
}

function fromData({ event, serialized }: SavedEvent): NodeEvent {
  if (serialized === undefined) return event;
  try {
    return { ...deserialized(serialized), type: event.type };
  } catch (error) {
    throw new InputError(
      `The \`serialized\` of the schedule's ${event.type} event cannot be read: ${messageOf(error)}`,
    );
  }
}

/** A `map` that draws a number of its own has more values than its arbitrary shows. */
function cannotBeListed(): never {
  throw new RangeError('There are too many.');
}

/** A value of an arbitrary, and the simpler ones that have been asked for. */
interface Shrinkable extends DrawnEvent {
  readonly value: fc.Value<unknown>;
  readonly simpler: Shrinkable[];
  rest?: Iterator<fc.Value<unknown>>;
}

export class Payloads implements EventSource {
  private readonly arbitrary: Adopted<unknown> | undefined;
  private readonly fixed: DrawnEvent | undefined;
  private readonly bySeed = new Map<number, Shrinkable>();
  /** Every value, if the arbitrary has few. A negative seed names one of them. */
  private all: readonly fc.Value<unknown>[] | undefined = undefined;

  /** `place` names it in a mistake. */
  constructor(
    readonly type: string,
    given: unknown,
    private readonly place: string,
  ) {
    this.arbitrary = isArbitrary(given) ? new Adopted(given) : undefined;
    this.fixed = this.arbitrary ? undefined : this.eventWith(given, undefined);
  }

  get isFixed(): boolean {
    return this.fixed !== undefined;
  }

  drawn([seed, ...path]: readonly number[]): DrawnEvent | undefined {
    if (this.fixed) return path.length === 0 ? this.fixed : undefined;
    let at = this.first(seed);
    for (const index of path) at &&= this.simpler(at, index);
    return at;
  }

  /** The scenario's own value is better than a copy, since a machine may compare a part of it by identity. */
  revived(saved: SavedEvent): DrawnEvent {
    const { draw = [0], ...data } = saved;
    const drawn = this.drawn(draw);
    if (saved.isDrawn) return drawn ?? this.drawn([0])!;
    if (drawn?.saved.event === saved.event) return drawn;
    const event = fromData(saved);
    return drawn && isDeepStrictEqual(drawn.event, event) ? drawn : { event, saved: data };
  }

  few(): ReturnType<EventSource['few']> {
    if (this.fixed) return { events: [this.fixed], isAll: true };
    const seeds = this.everyValue().map((_, index) => ~index);
    const all = this.distinct(seeds);
    if (all.length > 0 && all.length <= FEW_PAYLOADS) return { events: all, isAll: true };
    return { events: this.distinct(SOME_SEEDS), isAll: false };
  }

  private distinct(seeds: readonly number[]): DrawnEvent[] {
    const events: DrawnEvent[] = [];
    for (const seed of seeds) {
      const drawn = this.first(seed)!;
      if (events.some(({ event }) => isDeepStrictEqual(event, drawn.event))) continue;
      if (events.push(drawn) > FEW_PAYLOADS) break;
    }
    return events;
  }

  private everyValue(): readonly fc.Value<unknown>[] {
    const list = (): fc.Value<unknown>[] | undefined =>
      inScope({ ...running.scope!, random: cannotBeListed }, () => allValuesOf(this.arbitrary!));
    return (this.all ??= this.ask(0, list) ?? []);
  }

  private first(seed: number): Shrinkable | undefined {
    const { bySeed } = this;
    if (bySeed.has(seed)) return bySeed.get(seed);
    // Every other seed favours small and extreme values.
    const generate = (): fc.Value<unknown> =>
      this.arbitrary!.generate(RandomSource.seeded(seed).generator, seed % 2 === 0 ? 2 : undefined);
    const value = seed < 0 ? this.everyValue().at(~seed) : this.ask(seed, generate);
    const drawn = value && this.shrinkable(value, [seed]);
    if (bySeed.size >= REMEMBERED) bySeed.clear();
    // A node gets no copy of what is not data, and may use it up.
    if (drawn && !drawn.saved.isDrawn) bySeed.set(seed, drawn);
    return drawn;
  }

  private simpler(parent: Shrinkable, index: number): Shrinkable | undefined {
    const { simpler, value, saved } = parent;
    while (simpler.length <= index) {
      const next = this.ask(saved.draw![0], () =>
        (parent.rest ??= this.arbitrary!.shrink(value.value_, value.context)).next(),
      );
      if (next.done) break;
      simpler.push(this.shrinkable(next.value, [...saved.draw!, simpler.length]));
    }
    return simpler.at(index);
  }

  private shrinkable(value: fc.Value<unknown>, draw: readonly number[]): Shrinkable {
    return { ...this.eventWith(value.value, draw), value, simpler: [] };
  }

  private eventWith(payload: unknown, draw: readonly number[] | undefined): DrawnEvent {
    const { type, place } = this;
    if (typeof payload !== 'object' || payload === null || Array.isArray(payload))
      throw new InputError(
        `${place}: Expected the rest of the event, such as {} or fc.record({ text: fc.string() }), but got ${brief(payload, 60)}.`,
      );
    const event = Object.assign({ type, ...payload }, { type });
    return { event, saved: { ...asData(event), ...(draw && { draw }) } };
  }

  /** Runs the user's arbitrary, whose `map` may read the clock or make an id. */
  private ask<T>(seed: number, question: () => T): T {
    try {
      return deterministically(question, undefined, seed);
    } catch (error) {
      if (isInputError(error)) throw error;
      throw new InputError(`${this.place}: The arbitrary threw: ${messageOf(error)}`, { cause: error });
    }
  }
}
