// A node's wall clock is set forward or back, and stays so. Its timers and `performance.now` take no notice.

import { z } from 'zod';
import type { RandomSource } from '../base/random-source.ts';
import { clamp, contains, endsOf, type Range, towards } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import type { Moment } from '../model/fault.ts';
import { describeMoment, momentSchema, onNode, placeOnNode } from './at-moment.ts';
import type { Kind } from './kind.ts';
import type { CountedScope } from './scope.ts';

interface JumpFault {
  readonly kind: 'jump';
  readonly node: string;
  readonly at: Moment;
  /** Negative sets the clock back. */
  readonly by: number;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    jump: { fault: JumpFault; setting: CountedScope<M> & { readonly by: Range } };
  }
}

const kind = 'jump';

const signedRange = z.union(
  [z.number(), z.tuple([z.number(), z.number()]).refine(([min, max]) => min <= max, 'The range is inverted.')],
  'Expected [min, max] or one number, in milliseconds. A negative one sets the clock back.',
);

const offsetText = (by: number): string => `${by < 0 ? 'back' : 'forward'} by ${ms(Math.abs(by))}`;

/** Mostly an end of the range, since a larger jump breaks whatever a smaller one does. */
const someSize = (random: RandomSource, range: Range): number =>
  random.chance(0.6) ? random.pick(endsOf(range)) : random.evenly(range);

export const jump: Kind<typeof kind> = {
  ...onNode,
  name: kind,
  setting: { by: signedRange },
  fields: { node: is.name, at: momentSchema, by: z.number() },
  fits: (fault, { by }) => contains(by, fault.by),

  strikes: 'at a moment',
  // A clock can be set while its node is down.
  obstacle: () => undefined,
  start(run, { node, by }) {
    run.nodeById(node)!.clock.offset += by;
  },

  weight: 0.6,
  propose(aim, setting) {
    const target = aim.target(setting);
    return target ? [{ kind, node: target.node, at: target.at, by: someSize(aim.random, setting.by) }] : [];
  },
  guess: ({ random, node, at }, { by }) => ({ kind, node, at, by: someSize(random, by) }),
  placements: (place, setting) =>
    [...placeOnNode(place, setting)].flatMap((where) => endsOf(setting.by).map((by) => ({ kind, ...where, by }))),
  simpler: (fault, setting) => [...towards(fault.by, clamp(setting.by, 0))].map((by) => ({ ...fault, by })),

  inProof: { is: 'tried' },

  describe: ({ node, at, by }) => `set the clock of ${node} ${offsetText(by)} ${describeMoment(at, node)}`,
  episode: ({ node, by }) => ({ nodes: [node], subject: node, begins: `has its clock set ${offsetText(by)}` }),
};
