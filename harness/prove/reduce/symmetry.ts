// Interchangeable nodes. A swap puts such nodes in each other's places, and the image of a state under it is where the
// same run leads with the nodes swapped. So no id in the user's data has to be found and renamed: each step is taken in
// every image too. If two ways to one state lead to different images, the nodes are not interchangeable after all.

import { isDeepStrictEqual } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { eventLabel } from '../../base/event-label.ts';
import type { Plan } from '../../model/plan.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import type { Outcome } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Mail, Trigger } from '../nodes/trigger.ts';

/** Each is tried on every state, and six nodes have this many. */
const MAX_SWAPS = 720;

/** By node: the node that takes its place. */
type Swap = readonly number[];

function ordersOf(items: readonly number[]): number[][] {
  if (items.length === 0) return [[]];
  return items.flatMap((item, index) => ordersOf(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}

/** The first is that which changes nothing. */
function swapsOf({ nodes, byId }: Plan, groups: readonly (readonly string[])[]): Swap[] {
  const count = groups.reduce((product, group) => group.reduce((more, _, index) => more * (index + 1), product), 1);
  if (count > MAX_SWAPS) {
    throw new InputError(
      `The nodes under \`interchangeable\` can be swapped in ${count} ways, and prove tries at most ${MAX_SWAPS}, as six nodes have. List fewer.`,
    );
  }
  let swaps: Swap[] = [nodes.map(({ index }) => index)];
  for (const group of groups) {
    const members = group.map((id) => byId.get(id)!.index);
    swaps = swaps.flatMap((swap) =>
      ordersOf(members).map((order) => swap.map((to, node) => order[members.indexOf(node)] ?? to)),
    );
  }
  return swaps;
}

export class Symmetry {
  /** With no such nodes, there is just the first. */
  readonly swaps: readonly Swap[];
  private readonly images = new Map<object, readonly object[]>();
  /** The index of the swap that is one after another, by those two. */
  private readonly products: number[][] = [];
  private readonly indexes: Map<string, number>;

  constructor(
    private readonly plan: Plan,
    groups: readonly (readonly string[])[],
    private readonly locals: Locals,
    private readonly refinements: Refinements,
  ) {
    this.swaps = swapsOf(plan, groups);
    this.indexes = new Map(this.swaps.map((swap, index) => [swap.join(), index]));
    for (const [node, [unstarted]] of locals.all.entries())
      this.images.set(
        unstarted,
        this.swaps.map((swap) => locals.all[swap[node]][0]),
      );
  }

  get isOn(): boolean {
    return this.swaps.length > 1;
  }

  /** By swap. What has been given none is its own image. */
  imagesOf<T extends object>(thing: T): readonly T[] {
    return (this.images.get(thing) as readonly T[] | undefined) ?? this.swaps.map(() => thing);
  }

  /** Some nodes, with all that may take their places. */
  spread(nodes: Iterable<number>): number[] {
    return [...new Set([...nodes].flatMap((node) => this.swaps.map((swap) => swap[node])))];
  }

  fail(why: string): never {
    this.refinements.asymmetry = why;
    throw new StartOver();
  }

  /** Notes the images of something, and so those of its images. Returns whether that fits what was known. */
  relate<T extends object>(thing: T, images: readonly T[]): boolean {
    const known = this.images.get(thing);
    if (known) return known.every((image, swap) => image === images[swap]);
    for (const [first, image] of images.entries()) {
      const further = this.after(first).map((both) => images[both]);
      const had = this.images.get(image);
      if (had?.some((other, swap) => other !== further[swap])) return false;
      this.images.set(image, further);
    }
    return true;
  }

  private after(first: number): number[] {
    const { swaps } = this;
    return (this.products[first] ??= swaps.map((next) => this.indexes.get(swaps[first].map((to) => next[to]).join())!));
  }

  /** Takes the step of some outcomes in every image, and relates what comes of it. */
  follow(outcomes: readonly Outcome[]): void {
    if (!this.isOn || this.images.has(outcomes[0])) return;
    const { from, act, step } = outcomes[0];
    const [froms, triggers] = [this.imagesOf(from), this.imagesOf<Trigger>(act.trigger)];
    const matched = this.swaps.map((swap, index) =>
      this.match(outcomes, this.locals.outcomes(froms[index], triggers[index], act.crash), swap),
    );
    const fits = outcomes.every((outcome, place) => {
      const images = matched.map((list) => list[place]);
      if (images.some((image) => !image)) return false;
      this.images.set(outcome, images);
      return this.relateEffects(outcome, images);
    });
    if (fits) return;
    const event = step ? eventLabel(step.event.type) : `a ${act.trigger.kind}`;
    this.fail(`${this.plan.nodes[from.node].id} handles ${event} differently when they are swapped`);
  }

  /** Puts the outcomes of an image in the order of those that they mirror. One that chose a node mirrors one that chose its image. */
  private match(outcomes: readonly Outcome[], images: readonly Outcome[], swap: Swap): readonly Outcome[] {
    if (outcomes.length !== images.length) return [];
    if (outcomes.length === 1) return images;
    const { byId, nodes } = this.plan;
    const renamed = (value: unknown): unknown => {
      if (typeof value === 'string') return byId.has(value) ? nodes[swap[byId.get(value)!.index]].id : value;
      if (Array.isArray(value)) return value.map(renamed);
      if (Object.getPrototypeOf(value ?? 0) !== Object.prototype) return value;
      return Object.fromEntries(Object.entries(value as object).map(([key, part]) => [key, renamed(part)]));
    };
    const left = new Set(images);
    const matched = outcomes.flatMap(({ chosen, rejects }) => {
      const wanted = renamed(chosen);
      const image = [...left].find((other) => other.rejects === rejects && isDeepStrictEqual(other.chosen, wanted));
      return image && left.delete(image) ? [image] : [];
    });
    return left.size === 0 ? matched : images;
  }

  private relateEffects({ next, sent, passing, failure, rejects }: Outcome, images: readonly Outcome[]): boolean {
    const isAlike = (image: Outcome): boolean =>
      image.sent.length === sent.length &&
      image.passing.length === passing.length &&
      image.rejects === rejects &&
      !image.failure === !failure &&
      image.next.isUrgent === next.isUrgent &&
      isDeepStrictEqual(image.next.triggers, next.triggers);
    const nexts = images.map((image) => image.next);
    if (!images.every(isAlike) || !this.relate(next, nexts)) return false;
    return sent.every((mail, place) => {
      // The second message to one node mirrors the second to its image.
      const nth = sent.slice(0, place).filter(({ to }) => to === mail.to).length;
      const mirrors = images.map(
        (image, swap): Mail | undefined => image.sent.filter(({ to }) => to === this.swaps[swap][mail.to])[nth],
      );
      return mirrors.every((mirror) => mirror !== undefined) && this.relate(mail, mirrors);
    });
  }
}
