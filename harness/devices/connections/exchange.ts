// One request and its answer, for `fetch` and `call` alike.

import type { Host } from '../../model/host.ts';
import type { Outcome } from '../../model/outcome.ts';
import type { Packet } from '../../model/packet.ts';
import { perScope, running } from '../../platform/scope.ts';
import type { Life } from '../../world/node.ts';
import { Connections } from './connections.ts';
import type { Endpoint } from './endpoint.ts';
import type { Payload, Port } from './packets.ts';
import { sendChunks } from './send-body.ts';

/** Why a request has failed. A caller cannot tell an `injected` fault from a connection that was reset. */
export type Failure = 'offline' | 'refused' | 'reset' | 'injected' | 'timed out';

interface Asker {
  /** The request's body, if that is a stream. */
  readonly upload?: ReadableStream<Uint8Array> | undefined;
  /** Is given the answer, and then its chunks and its end if it is streamed. */
  hear(packet: Packet): void;
  /** `cause` is set if its own `upload` has failed. */
  failed(failure: Failure, cause?: unknown): void;
}

/** A request that has been made. */
export interface Asked extends Pick<Port, 'read'> {
  /** After this, its asker is told nothing. */
  giveUp(): void;
}

const CAUSES: Record<Failure, [code: string, what: string]> = {
  offline: ['ENETUNREACH', 'connect'],
  refused: ['ECONNREFUSED', 'connect'],
  reset: ['ECONNRESET', 'read'],
  injected: ['ECONNRESET', 'read'],
  'timed out': ['ETIMEDOUT', 'read'],
};

/** In a run with `splits`, the share of requests whose body comes after their head. */
export const LATE_BODIES = 1 / 3;

/** The error that Node's sockets give for a failure. */
export function systemError(failure: Failure, peer: string): Error {
  const [code, syscall] = CAUSES[failure];
  return Object.assign(new Error(`${syscall} ${code} ${peer}`), { code, syscall });
}

function failureOf(packet: Packet<'refused' | 'reset'>): Failure {
  return packet.packet === 'reset' && packet.how === 'timed out' ? packet.how : packet.packet;
}

export function isLast(packet: Packet): boolean {
  return packet.packet === 'answer' ? !packet.isStreamed : packet.packet !== 'chunk';
}

/**
 * Shows a request that is about to leave to the faults `reject` and `stall`. Returns what is to be given the packets
 * that come back, which it passes on when those faults allow. Returns nothing if the request is not to leave.
 */
export function underFaults(
  host: Host,
  names: readonly string[],
  pass: Port['receive'],
  fail: () => void,
): Port['receive'] | undefined {
  let isAnswered = false;
  /** What has arrived while a fault keeps the result back. */
  let kept: Packet[] | undefined;
  const settle = ({ failed }: Outcome): void => {
    const packets = kept ?? [];
    kept = undefined;
    if (failed) fail();
    else packets.forEach(pass);
  };
  const pending = host.promiseStarts(settle, names);
  if (pending.outcome) return undefined;
  return (packet) => {
    if (!isAnswered && /^(answer|reply|data)$/.test(packet.packet)) {
      isAnswered = true;
      if (pending.isTargeted) {
        kept = [];
        host.promiseSettles(pending, { failed: false, value: undefined });
      }
    }
    if (!kept) return pass(packet);
    kept.push(packet);
    host.note('but a fault keeps that from its code');
  };
}

/** The servers that have answered a page, and so have a connection that it may use again. */
const connectedTo = perScope(() => new Set<Life>());

/** Sends a request. Returns its caller's end. */
function send(host: Host, to: string, request: Packet<'request' | 'call'>, receive: Port['receive']): Endpoint {
  const connections = Connections.of(host);
  if (request.packet === 'call') return connections.connect(host, to, request, 'never', receive);
  const { type, body } = request;
  const isBodyLate = connections.splits && body?.length && !request.keepalive && connections.draw() < LATE_BODIES;
  const impatience = host.page ? 'if it is cut off' : 'if it hears nothing';
  const end = connections.connect(host, to, isBodyLate ? { ...request, isBodyLate } : request, impatience, receive);
  if (isBodyLate) end.send({ type: `body of ${type}`, packet: 'body', body });
  return end;
}

async function upload(
  host: Host,
  port: Endpoint,
  name: string,
  reader: ReadableStreamDefaultReader<Uint8Array>,
): Promise<void> {
  const part = { type: `body of ${name}`, packet: 'body' } as const;
  const send = (body: Payload): void => {
    port.send({ ...part, body, hasMore: true });
    port.waitAnew();
  };
  await sendChunks(host, port, () => reader.read(), send);
  port.send({ ...part, body: '' });
}

/** Sends a request to a node. */
export function ask(host: Host, to: string, request: Packet<'request' | 'call'>, asker: Asker): Asked {
  const connections = Connections.of(host);
  let port: Endpoint | undefined;
  let isOver = false;
  const reader = asker.upload?.getReader();
  const giveUp = (): void => {
    isOver = true;
    reader?.cancel().catch(() => {});
    port?.abort();
  };
  const asked: Asked = { giveUp, read: (bytes) => port?.read(bytes) };
  const fail = (failure: Failure, cause?: unknown): void => {
    if (isOver) return;
    giveUp();
    asker.failed(failure, cause);
  };
  const pass = (packet: Packet): void => {
    if (packet.packet === 'refused' || packet.packet === 'reset') fail(failureOf(packet));
    else if (!isOver) asker.hear(packet);
  };
  if (running.actor) running.actor.hasMadeRequest = true;
  if (!connections.isOnline(host)) {
    connections.notify(host, `is offline, so ${request.type} fails`, () => fail('offline'));
    return asked;
  }
  const isFetch = request.packet === 'request';
  const hear = underFaults(host, [request.type, isFetch ? 'fetch' : 'call'], pass, () => fail('injected'));
  if (!hear) return asked;

  // Chromium takes a reset before any answer, on a connection that it has used before, for a sign that the server had
  // closed that. It then sends the request again, whatever its method. Other browsers and a new connection do not.
  const servers = host.page && isFetch && !reader ? connectedTo(host) : undefined;
  let mayResend = false;
  const receive = (packet: Packet): void => {
    if (mayResend && packet.packet === 'reset' && packet.how !== 'timed out' && connections.draw() < 0.5) {
      mayResend = false;
      host.note('so its browser tries again on another connection');
      return void (port = send(host, to, request, receive));
    }
    mayResend = false;
    if (packet.packet === 'answer') servers?.add(port!.other!.life);
    if (isLast(packet)) port!.close();
    hear(packet);
  };
  port = send(host, to, request, receive);
  if (reader) upload(host, port, request.type, reader).catch((error: unknown) => fail('reset', error));
  mayResend = port.target.up && servers?.has(port.target.life!) === true;
  return asked;
}

/** For the server's end of a request: gives a signal that aborts once the caller has given up. Few handlers ask for it. */
export function signalOfGivingUp(port: Port): () => AbortSignal {
  let controller: AbortController | undefined;
  const made = (): AbortController => (controller ??= new AbortController());
  port.receive = () => made().abort(new DOMException('The caller has closed the connection.', 'AbortError'));
  return () => made().signal;
}
