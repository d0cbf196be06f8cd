// The values that a proof gives to `Math.random`. A site is the nth draw in one kind of step of one logic.

import type { SimNode } from '../../world/node.ts';
import { randomNumber } from '../../world/random.ts';
import type { RunState } from '../../world/state.ts';
import type { Step } from '../../world/step.ts';
import type { Dependence } from './dependence.ts';
import { identityOf } from './key.ts';

/** Each random number is tried at these values. A pick among up to five things then takes each. */
export const SAMPLED_DRAWS: readonly number[] = [0, 0.25, 0.5, 0.75, 0.999_999_999];

/** Of up to so many numbers in one step, every combination is tried. */
const MAX_COMBINED = 3;
/** An id is moved by an amount between these, among which lies no chance that people write, such as 1 in 1,000. */
const [LEAST_NUDGE, MOST_NUDGE] = [0.000_51, 0.000_97];
/** The fractions of its multiples lie as far apart as can be. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** How many random numbers a node has drawn that differ from all others: for bytes, and for ids. */
export type Drawn = readonly [bytes: number, ids: number];

/** By site: whether its numbers are all moved by the same amount, or each by another. */
export type Nudges = ReadonlyMap<string, 'alike' | 'apart'>;

export class Samples {
  /** For a step that is taken only to see what it depends on. */
  nudges: Nudges | undefined = undefined;
  /** For the same: gives the number of a site, in place of the values that are tried. */
  other: ((site: string) => number | undefined) | undefined = undefined;
  /** Whether a kind of step has turned out to be crowded. */
  isStale = false;
  private readonly ids: number[];
  private nudged = 0;
  /** For a crowded step in progress: which of its ways it takes. */
  private way = 0;

  constructor(
    private readonly run: RunState,
    private readonly dependence: Dependence,
  ) {
    this.ids = run.nodes.map(() => 0);
  }

  drawnBy(node: SimNode): Drawn {
    return [node.byteDraws, this.ids[node.index]];
  }

  setDrawn(node: SimNode, drawn: Drawn): void {
    [node.byteDraws, this.ids[node.index]] = drawn;
    this.nudged = 0;
  }

  /** The next number of a step, whose site it adds to `sites`. `pick` decides among so many ways. */
  next({ kind, event, target: node }: Step, sites: string[], pick: (ways: number) => number): number {
    const { idSites, crowdedSteps } = this.dependence;
    // The event of a result may have a session id in its type.
    const step = `${identityOf(node.planned.spec.machine)} ${kind} ${kind === 'promise' ? '' : event.type}`;
    const place = sites.length;
    const site = `${step} ${place}`;
    sites.push(site);
    const other = this.other?.(site);
    if (other !== undefined) {
      // The decisions that follow keep their places.
      pick(SAMPLED_DRAWS.length);
      return other;
    }
    if (place >= MAX_COMBINED && !crowdedSteps.has(step)) this.isStale = !!crowdedSteps.add(step);
    let index: number;
    if (crowdedSteps.has(step)) {
      // Every other number has the value that is tried. The rest keep ids apart, and let a loop over numbers end.
      if (place === 0) this.way = pick(2 * SAMPLED_DRAWS.length);
      if (place % 2 !== this.way % 2) return randomNumber(this.run.seedKey, node, ++this.ids[node.index]);
      index = this.way >> 1;
    } else index = pick(SAMPLED_DRAWS.length);
    const value = SAMPLED_DRAWS[index];
    if (idSites.has(site)) return this.moved(value, ++this.ids[node.index] * this.ids.length + node.index);
    const nudge = this.nudges?.get(site);
    return nudge ? this.moved(value, nudge === 'apart' ? ++this.nudged : 0) : value;
  }

  private moved(value: number, count: number): number {
    const nudge = LEAST_NUDGE + (MOST_NUDGE - LEAST_NUDGE) * ((count * GOLDEN) % 1);
    return value + nudge < 1 ? value + nudge : value - nudge;
  }
}
