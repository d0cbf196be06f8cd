// One request and its answer, for `fetch` and `call` alike.

import type { Host } from '../../model/host.ts';
import type { Outcome } from '../../model/outcome.ts';
import type { Packet } from '../../model/packet.ts';
import { running } from '../../platform/scope.ts';
import { Connections } from './connections.ts';
import type { Port } from './packets.ts';

/** Why a request has failed. A caller cannot tell an `injected` fault from a connection that was reset. */
type Failure = 'offline' | 'refused' | 'reset' | 'injected';

interface Asker {
  /** Is given the answer, and then its chunks and its end if it is streamed. */
  hear(packet: Packet): void;
  failed(failure: Failure): void;
}

const CAUSES: Record<Failure, [code: string, what: string]> = {
  offline: ['ENETUNREACH', 'connect'],
  refused: ['ECONNREFUSED', 'connect'],
  reset: ['ECONNRESET', 'read'],
  injected: ['ECONNRESET', 'read'],
};

/** The error that Node's sockets give for a failure. */
export function systemError(failure: Failure, service: string): Error {
  const [code, syscall] = CAUSES[failure];
  return Object.assign(new Error(`${syscall} ${code} ${service}`), { code, syscall });
}

export function isLast(packet: Packet): boolean {
  return packet.packet === 'answer' ? !packet.isStreamed : packet.packet !== 'chunk';
}

/** Sends a request to a service. Returns a function that gives it up, after which `asker` is told nothing. */
export function ask(host: Host, service: string, request: Packet<'request' | 'call'>, asker: Asker): () => void {
  const connections = Connections.of(host);
  // oxlint-disable-next-line prefer-const -- it is read before it is set, if the request fails at once
  let port: Port | undefined;
  let isOver = false;
  /** What has arrived while a fault keeps the result back. */
  let kept: Packet[] | undefined;
  const giveUp = (): void => {
    isOver = true;
    port?.abort();
  };
  const fail = (failure: Failure): void => {
    if (isOver) return;
    giveUp();
    asker.failed(failure);
  };
  const pass = (packet: Packet): void => {
    if (packet.packet === 'refused' || packet.packet === 'reset') fail(packet.packet);
    else if (!isOver) asker.hear(packet);
  };
  if (running.actor) running.actor.hasMadeRequest = true;
  if (!connections.isOnline(host)) {
    connections.notify(host, `is offline, so ${request.type} fails`, () => fail('offline'));
    return giveUp;
  }
  const settle = ({ failed }: Outcome): void => {
    const packets = kept ?? [];
    kept = undefined;
    if (failed) fail('injected');
    else packets.forEach(pass);
  };
  const pending = host.promiseStarts(settle, [request.type, request.packet === 'call' ? 'call' : 'fetch']);
  if (pending.outcome) return giveUp;
  port = connections.connect(host, service, request, (packet) => {
    if (isLast(packet)) port!.close();
    const isAnswer = packet.packet === 'answer' || packet.packet === 'reply';
    if (isAnswer && pending.isTargeted) {
      kept = [];
      host.promiseSettles(pending, { failed: false, value: undefined });
    }
    if (!kept) return pass(packet);
    kept.push(packet);
    host.note('but a fault keeps that from its code');
  });
  return giveUp;
}

/** For the service's end of a request: gives a signal that aborts once the caller has given up. Few handlers ask for it. */
export function signalOfGivingUp(port: Port): () => AbortSignal {
  let controller: AbortController | undefined;
  const made = (): AbortController => (controller ??= new AbortController());
  port.receive = () => made().abort(new DOMException('The caller has closed the connection.', 'AbortError'));
  return () => made().signal;
}
