// A connection breaks. What is in flight on it is lost, and so is what either end sends
// from then on. Each end learns of it in its own time, and the fault is active until both have.

import { contains, endsOf, low, type Range, towards } from '../../base/range.ts';
import { is } from '../../base/schema.ts';
import { ms, ordinal } from '../../base/text.ts';
import type { Moment } from '../../model/fault.ts';
import type { Machines } from '../../model/world.ts';
import type { RunState } from '../../world/state.ts';
import type { SeenConnection, SeenRun } from '../../faults/aim.ts';
import { describeMoment, momentSchema } from '../../faults/at-moment.ts';
import type { Kind } from '../../faults/kind.ts';
import { type CountedScope, mayStrikeNode } from '../../faults/scope.ts';
import { SOONEST_MS } from '../device.ts';
import { connectionsOf } from './connections.ts';
import type { Endpoint } from './endpoint.ts';

interface DisconnectFault {
  readonly kind: 'disconnect';
  /** One end, and the other. Default: any other node. */
  readonly node: string;
  readonly peer?: string;
  /** Which of the sockets and streamed bodies between them, in the order of opening. Default: the oldest that is open. */
  readonly nth?: number;
  /** Or which of the requests between them. */
  readonly request?: number;
  readonly at: Moment;
  /** How long `node` and `peer` take to learn of it. Default: 1 ms. */
  readonly noticed?: number;
  readonly peerNoticed?: number;
}

interface DisconnectSetting<M = Machines> extends CountedScope<M> {
  /** How long an end may take to learn of it. Default `[1, 5000]`. */
  readonly noticedAfter?: Range;
}

declare module '../../model/fault.ts' {
  interface FaultKinds<M> {
    disconnect: { fault: DisconnectFault; setting: DisconnectSetting<M> };
  }
}

const kind = 'disconnect';

const rangeOf = ({ noticedAfter = [SOONEST_MS, 5000] }: DisconnectSetting): Range => noticedAfter;

/** The caller's end of the connection that a fault means, if that is open. */
function callerFor(run: RunState, { node, peer, nth, request }: DisconnectFault): Endpoint | undefined {
  const open = connectionsOf(run).filter(({ client }) => {
    const ids = [client.life.id, client.peer];
    const other = ids[0] === node ? ids[1] : ids[0];
    return client.isOpen && !client.isBroken && ids.includes(node) && other === (peer ?? other);
  });
  const stream = request === undefined && open.find(({ name }) => 'nth' in name && name.nth === (nth ?? name.nth));
  if (stream || nth !== undefined) return (stream || undefined)?.client;
  return open.find(({ name }) => 'request' in name && name.request === (request ?? name.request))?.client;
}

/** The connections that are open just after a step and that a setting covers, each named from an end that it covers. */
function openAt(run: SeenRun, step: number, setting: DisconnectSetting): SeenConnection[] {
  return run.connectionsAt(step).flatMap((seen) => {
    if (mayStrikeNode(setting, seen.node)) return [seen];
    return mayStrikeNode(setting, seen.peer) ? [{ ...seen, node: seen.peer, peer: seen.node }] : [];
  });
}

export const disconnect: Kind<typeof kind> = {
  name: kind,
  setting: { noticedAfter: is.range.optional() },
  fields: {
    node: is.name,
    peer: is.name.optional(),
    nth: is.nth.optional(),
    request: is.nth.optional(),
    at: momentSchema,
    noticed: is.time.optional(),
    peerNoticed: is.time.optional(),
  },
  victims: ({ node }) => [node],
  bystanders: ({ peer }) => (peer === undefined ? [] : [peer]),
  length: ({ noticed }, setting) => (noticed === undefined ? undefined : { field: 'noticed', range: rangeOf(setting) }),
  fits: ({ noticed = SOONEST_MS, peerNoticed = SOONEST_MS }, setting) =>
    contains(rangeOf(setting), noticed) && contains(rangeOf(setting), peerNoticed),

  strikes: 'at a moment',
  obstacle: (run, fault) => (callerFor(run, fault) ? undefined : 'no such connection was open at that moment'),
  start(run, fault, strike) {
    const caller = callerFor(run, fault)!;
    for (const end of [caller, ...caller.accepted])
      end.break(strike, (end.life.id === fault.node ? fault.noticed : fault.peerNoticed) ?? SOONEST_MS);
  },
  duration: ({ noticed = SOONEST_MS, peerNoticed = SOONEST_MS }) => Math.max(noticed, peerNoticed),
  end: ({ faultLog }, _, strike) => void faultLog.end(strike),

  weight: 1.5,
  propose(aim, setting) {
    const { run, random } = aim;
    const target = aim.target({}, 0.2);
    const open = target ? openAt(run, target.step, setting) : [];
    if (!target || open.length === 0) return [];
    const { step, at, time } = target;
    const concerned = [run.nodeOf(step), ...run.concernedBy(step)];
    const stream = random.weighted(open, ({ node, peer }) =>
      concerned.includes(node) && concerned.includes(peer) ? 5 : 1,
    )!;
    const range = rangeOf(setting);
    const noticing = (id: string): number => (random.chance(0.5) ? low(range) : aim.length(range, time, id));
    const moment = typeof at === 'number' ? at : run.nameStep(step, stream.node);
    return [{ kind, ...stream, at: moment, noticed: noticing(stream.node), peerNoticed: noticing(stream.peer) }];
  },
  guess({ random, node, at }, setting) {
    const range = rangeOf(setting);
    return { kind, node, at, noticed: random.bySize(range), peerNoticed: random.bySize(range) };
  },
  *placements({ run, step, plan }, setting) {
    const ends = endsOf(rangeOf(setting));
    for (const stream of openAt(run, step < 0 ? run.lastStepBy(plan.from) : step, setting)) {
      const at = step < 0 ? plan.from : run.nameStep(step, stream.node);
      for (const noticed of ends) for (const peerNoticed of ends) yield { kind, ...stream, at, noticed, peerNoticed };
    }
  },
  *simpler(fault, setting) {
    for (const peerNoticed of towards(fault.peerNoticed ?? SOONEST_MS, low(rangeOf(setting))))
      yield { ...fault, peerNoticed };
  },

  inProof: { is: 'refused', because: 'prove does not try broken connections' },

  describe({ node, peer, nth, request, at, noticed = SOONEST_MS, peerNoticed = SOONEST_MS }) {
    const on = request
      ? ` in their ${ordinal(request)} request`
      : nth && nth > 1
        ? ` on their ${ordinal(nth)} connection`
        : '';
    const which = `${node} from ${peer ?? 'its peer'}${on}`;
    const learning =
      noticed === peerNoticed
        ? `both learn of it ${ms(noticed)} later`
        : `${node} learns of it ${ms(noticed)} later, and ${peer ?? 'the peer'} ${ms(peerNoticed)} later`;
    return `disconnect ${which} ${describeMoment(at, undefined, node)}; ${learning}`;
  },
  episode: ({ node, peer }) => ({
    nodes: peer === undefined ? [node] : [node, peer],
    begins: `the connection between ${node} and ${peer ?? 'its peer'} breaks`,
  }),
};
