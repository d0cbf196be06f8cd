// The failure detector reports a node as down for a while, although it is up.

import type { Range } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import type { Moment } from '../model/fault.ts';
import { describeMoment, lasting, momentSchema, onNode, placeLasting } from './at-moment.ts';
import type { Kind } from './kind.ts';
import type { CountedScope } from './scope.ts';

interface SuspectFault {
  readonly kind: 'suspect';
  readonly node: string;
  /** The one watcher that is misled. Default: all that watch the node. */
  readonly by?: string;
  readonly at: Moment;
  readonly for: number;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    suspect: { fault: SuspectFault; setting: CountedScope<M> & { readonly for: Range } };
  }
}

const kind = 'suspect';

export const suspect: Kind<typeof kind> = {
  ...onNode,
  ...lasting,
  name: kind,
  mistakeIn: ({ detector }) => (detector ? undefined : 'False suspicions need a `detector`.'),
  fields: { node: is.name, by: is.name.optional(), at: momentSchema, for: is.time },
  bystanders: ({ by }) => (by === undefined ? [] : [by]),

  strikes: 'at a moment',
  obstacle: (run, fault) => (run.detector ? onNode.obstacle(run, fault) : 'the scenario has no detector'),
  start(run, fault, strike) {
    const node = run.nodeById(fault.node)!;
    run.detector!.errors.set(strike, { node, watcher: fault.by });
    run.detector!.review(node);
  },
  end(run, { node }, strike) {
    run.detector!.errors.delete(run.faultLog.end(strike));
    run.detector!.review(run.nodeById(node)!);
  },

  weight: 1,
  propose(aim, setting) {
    const target = aim.target(setting);
    if (!target) return [];
    const { node, at, time } = target;
    const length = aim.length(setting.for, time, node);
    const by = aim.random.chance(0.5) ? aim.bystander(target) : node;
    return [{ kind, node, ...(by !== node && { by }), at, for: length }];
  },
  guess: ({ random, node, at }, setting) => ({ kind, node, at, for: random.evenly(setting.for) }),
  placements: (place, setting) => placeLasting(place, setting).map((where) => ({ kind, ...where })),

  inProof: { is: 'refused', because: 'prove does not try false suspicions' },

  describe: ({ node, by = 'its watchers', at, for: length }) =>
    `make ${by} wrongly suspect ${node} for ${ms(length)} ${describeMoment(at, node)}`,
  episode: ({ node, by }) => ({
    nodes: [node],
    subject: node,
    begins: `is wrongly suspected${by === undefined ? '' : ` by ${by}`}`,
    ends: 'is no longer suspected',
    condition: 'suspected',
  }),
};
