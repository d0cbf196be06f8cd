// A node takes no steps for a while. Its clock runs on, and afterwards it handles what came due, in order.

import { clamp, type Range } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import type { Moment } from '../model/fault.ts';
import { resume, suspend } from '../world/lifecycle.ts';
import { describeMoment, lasting, momentSchema, onNode, placeLasting } from './at-moment.ts';
import type { Kind } from './kind.ts';
import type { CountedScope } from './scope.ts';

interface PauseFault {
  readonly kind: 'pause';
  readonly node: string;
  readonly at: Moment;
  readonly for: number;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    pause: { fault: PauseFault; setting: CountedScope<M> & { readonly for: Range } };
  }
}

const kind = 'pause';

export const pause: Kind<typeof kind> = {
  ...onNode,
  ...lasting,
  name: kind,
  fields: { node: is.name, at: momentSchema, for: is.time },

  strikes: 'at a moment',
  obstacle: (run, fault) =>
    run.nodeById(fault.node)!.suspendedBy ? 'its node was paused at that moment' : onNode.obstacle(run, fault),
  start: (run, { node }, strike) => suspend(run, run.nodeById(node)!, strike),
  end(run, { node }, strike) {
    // A crash ends it early.
    if (strike.endedAt === undefined) resume(run, run.nodeById(node)!);
  },

  weight: 0.6,
  propose(aim, setting) {
    const target = aim.target(setting);
    if (!target) return [];
    const { node, at, time } = target;
    return [{ kind, node, at, for: aim.length(setting.for, time, node) }];
  },
  guess: ({ random, node, at }, setting) => ({ kind, node, at, for: random.evenly(setting.for) }),
  placements: (place, setting) => placeLasting(place, setting).map((where) => ({ kind, ...where })),
  covering: ({ node, at, length }, setting) => [{ kind, node, at, for: clamp(setting.for, length) }],

  inProof: { is: 'tried' },

  describe: (fault) => `pause ${fault.node} for ${ms(fault.for)} ${describeMoment(fault.at, fault.node)}`,
  episode: ({ node, for: length }) => ({
    nodes: [node],
    subject: node,
    begins: `pauses for ${ms(length)}`,
    ends: 'resumes',
    condition: 'paused',
  }),
};
