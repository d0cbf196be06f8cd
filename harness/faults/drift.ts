// A node's clocks run fast or slow for the whole run.

import { z } from 'zod';
import { is } from '../base/schema.ts';
import type { Kind } from './kind.ts';
import { type FaultScope, nodesInScope } from './scope.ts';

interface DriftFault {
  readonly kind: 'drift';
  readonly node: string;
  /** 0.01 makes the clock run 1% fast. */
  readonly rate: number;
}

interface DriftSetting<M> extends FaultScope<M> {
  /** By how much a clock may run fast or slow, from time 0 on. 0.01 is 1%. */
  readonly rate: number;
  /** The most nodes that may drift in one run. Default: all. */
  readonly max?: number;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    drift: { fault: DriftFault; setting: DriftSetting<M> };
  }
}

const kind = 'drift';

export const drift: Kind<typeof kind> = {
  name: kind,
  setting: { max: z.int().nonnegative().optional(), rate: z.number().nonnegative().lt(1) },
  fields: { node: is.name, rate: z.number().gt(-1).lt(1) },
  victims: ({ node }) => [node],
  fits: (fault, setting) => Math.abs(fault.rate) <= setting.rate,

  strikes: 'from the start',
  obstacle: (run, { node }) => (run.nodeById(node)!.clock.rate === 1 ? undefined : 'that clock drifts already'),
  start(run, { node, rate }) {
    run.nodeById(node)!.clock.rate += rate;
  },

  weight: 0.3,
  propose: ({ plan, random }, setting, room) =>
    random.some(nodesInScope(plan, setting), Math.min(room, 1 + random.below(3))).map((node) => ({
      kind,
      node,
      rate: setting.rate * random.pick([-1, 1]) * (random.chance(0.8) ? 1 : random.fraction()),
    })),
  guess: ({ random, node }, { rate }) => ({ kind, node, rate: rate * random.pick([-1, 1]) }),
  placements: ({ plan, step }, setting) =>
    (step < 0 ? nodesInScope(plan, setting) : []).flatMap((node) =>
      [setting.rate, -setting.rate].map((rate) => ({ kind, node, rate })),
    ),

  inProof: { is: 'tried' },

  describe: ({ node, rate }) =>
    `drift the clock of ${node}: ${Number((Math.abs(rate) * 100).toPrecision(4))}% ${rate > 0 ? 'fast' : 'slow'}`,
};
