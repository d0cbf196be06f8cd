// What, other than the events of its machines, could still settle a promise of a node.

import { Connections } from '../../devices/connections/connections.ts';
import type { Endpoint } from '../../devices/connections/endpoint.ts';
import { isRequest } from '../../devices/connections/packets.ts';
import type { PendingPromise } from '../../model/outcome.ts';
import { keepersOf, listensTo } from '../../platform/process.ts';
import { type Due, isTimer } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';

const SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'];

export const endsOf = ({ ends }: PendingPromise): Endpoint[] => [...(ends as Set<Endpoint>)];

export const isSound = (end: Endpoint): boolean => end.isOpen && !end.isUnref && !end.isCutOff;

/** Whether it waits for an answer that will not come. */
export const isLost = ({ isOpen, isCutOff, opening }: Endpoint): boolean =>
  isOpen && isCutOff && opening !== undefined && isRequest(opening);

/** The incarnation whose code has brought something about. A machine's delayed event is nobody's. */
function causerOf(due: Due): Life | undefined {
  if (due.kind === 'timer') return due.alarm.delayed ? undefined : due.owner;
  return due.kind === 'message' ? due.sender : due.kind === 'promise' ? due.detail.life : undefined;
}

/** Whether its own code has a timer, a message or a result still to come. */
export function isBusy({ queue }: RunState, life: Life, { steps }: PendingPromise): boolean {
  return queue.entries.some((due) => causerOf(due) === life && steps!.has(due.cause));
}

/** Whether the world could reach its node's code: by a page, a channel, a lock, a signal, a server or a socket. */
export function mayHear({ devices, nodes, bus, queue }: RunState, life: Life, promise: PendingPromise): boolean {
  const connections = devices.get(Connections.id) as Connections | undefined;
  if (
    [...keepersOf(life)].some((isOpen) => isOpen()) ||
    [...devices.values()].some((device) => device !== connections && device.keepsRunning(life)) ||
    SIGNALS.some((signal) => listensTo(life, signal))
  )
    return true;
  if (!connections || endsOf(promise).some(isLost)) return false;
  const isPeerGone = bus.barriers.length > 0 || nodes.some(({ up, downFrom }) => !up && downFrom);
  const mayReconnect = isPeerGone && queue.entries.some((due) => isTimer(due) && causerOf(due) === life);
  const { listeners } = connections;
  const isServer = listeners.services.has(life) || listeners.keepRunning(life);
  return mayReconnect || isServer || connections.streamsOf(life).some(isSound);
}
