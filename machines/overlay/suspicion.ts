import { cut } from './links.ts';
import type { EventOf } from './messages.ts';
import type { Neighbour } from './node.ts';
import { action, guard, type NodeAction, type Turn } from './turn.ts';

/** The TRUST that follows a restart names a later incarnation, and so lifts no doubt about the one that crashed. */
function doubtOf({ node, incarnation }: EventOf<'SUSPECT' | 'TRUST' | 'believe'>): string {
  return `${node}#${incarnation}`;
}

/** Ends every link with a suspected node. */
export function abandon(end: (turn: Turn, link: Neighbour) => void): NodeAction {
  return action<'SUSPECT' | 'believe'>((turn, { node }) => {
    const { uplinks, downlinks, prospects, attempt, epoch } = turn.node;
    for (const link of [...uplinks, ...downlinks]) if (link.node === node) end(turn, link);
    turn.tellDetector('UNWATCH', node);
    if (prospects[0]?.node === node) turn.raise({ type: 'NO_ROOM', role: 'parent', attempt, epoch });
  });
}

export const suspicionGuards = {
  believesAtOnce: guard(({ config }) => config.doubt === 0),
  isStillDoubted: guard<'believe'>(({ doubts }, event) => doubts.includes(doubtOf(event))),
};

export const suspicionActions = {
  startDoubting: action<'SUSPECT'>((turn, event) => {
    turn.set({ doubts: [...turn.node.doubts, doubtOf(event)] });
    turn.raise({ ...event, type: 'believe' }, turn.node.config.doubt);
  }),
  stopDoubting: action<'TRUST' | 'believe'>((turn, event) =>
    turn.set({ doubts: turn.node.doubts.filter((doubt) => doubt !== doubtOf(event)) }),
  ),
  // The suspect is told, in case it is alive. A false suspicion is then no more than a link that was cut.
  abandonSuspect: abandon(cut),
};
