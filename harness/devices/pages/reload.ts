// The user reloads a page. It is told, as it is not of a crash, and starts again at once.

import { is } from '../../base/schema.ts';
import { describeMoment, momentSchema, onNode, placeOnNode } from '../../faults/at-moment.ts';
import type { Kind } from '../../faults/kind.ts';
import type { CountedScope, FaultScope } from '../../faults/scope.ts';
import type { Moment } from '../../model/fault.ts';
import type { Plan } from '../../model/plan.ts';
import { isPage } from '../../model/page.ts';
import type { NodeSpec } from '../../model/system.ts';
import { Lifecycle, statusOf } from './lifecycle.ts';
import { tabOf } from './tab.ts';

interface ReloadFault {
  readonly kind: 'reload';
  readonly node: string;
  readonly at: Moment;
}

declare module '../../model/fault.ts' {
  interface FaultKinds<M> {
    reload: { fault: ReloadFault; setting: CountedScope<M> };
  }
}

const kind = 'reload';

function onPages({ nodes }: Plan, scope: FaultScope): FaultScope & { nodes: readonly string[] } {
  return { ...scope, nodes: scope.nodes ?? nodes.flatMap(({ id, site }) => (site?.kind === 'page' ? id : [])) };
}

export const reload: Kind<typeof kind> = {
  ...onNode,
  name: kind,
  setting: {},
  mistakeIn({ nodes, faults }) {
    const other = faults?.reload?.nodes?.find((id) => id in nodes && !isPage(nodes[id] as NodeSpec));
    if (other !== undefined) return `faults.reload strikes only pages, and "${other}" is none. Give it an \`origin\`.`;
    return (Object.values(nodes) as NodeSpec[]).some(isPage)
      ? undefined
      : 'faults.reload strikes only pages. Give a node an `origin`.';
  },
  fields: { node: is.name, at: momentSchema },

  strikes: 'at a moment',
  obstacle(run, fault) {
    const { page, life, up } = run.nodeById(fault.node)!;
    if (!page) return 'its node is not a page';
    return up && statusOf(life!).isHidden ? 'its page was leaving at that moment' : onNode.obstacle(run, fault);
  },
  start(run, { node }, strike) {
    const life = run.nodeById(node)!.life!;
    Lifecycle.of(life).reload(life, tabOf(life).reloading, strike);
  },

  weight: 1,
  propose(aim, setting) {
    const target = aim.target(onPages(aim.plan, setting), 0.1);
    return target ? [{ kind, node: target.node, at: target.at }] : [];
  },
  guess: ({ plan, random, at }, setting) => ({ kind, node: random.pick(onPages(plan, setting).nodes), at }),
  placements: (place, setting) =>
    [...placeOnNode(place, onPages(place.plan, setting))].map((where) => ({ kind, ...where })),

  inProof: { is: 'refused', because: 'a page holds state that cannot be compared' },

  describe: ({ node, at }) => `reload ${node} ${describeMoment(at, node)}`,
  episode: ({ node }) => ({ nodes: [node], subject: node, begins: 'begins to reload' }),
};
