// The `headersTimeout` and `requestTimeout` of an HTTP server. Node looks for those on an interval, by the real clock.

import type http from 'node:http';
import type { Host } from '../../model/host.ts';
import type { Signal } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import { keep } from '../../platform/callback.ts';
import { Connections } from '../connections/connections.ts';
import type { TcpHandle } from './tcp-handle.ts';

/** Stops that interval, which would also keep a run from ever falling silent. */
export function stopLooking(server: object): void {
  const key = Object.getOwnPropertySymbols(server).find(({ description }) => description?.endsWith('CheckingInterval'));
  if (key) clearInterval(Reflect.get(server, key) as NodeJS.Timeout);
}

export function limitRequests(
  host: Host,
  server: http.Server & { connectionsCheckingInterval?: number },
  handle: TcpHandle,
): void {
  const { socket } = handle;
  const connections = Connections.of(host);
  const event = { type: `has waited too long for the request of ${handle.port!.peer}` };
  const error = (): Error => Object.assign(new Error('Request timeout'), { code: 'ERR_HTTP_REQUEST_TIMEOUT' });
  const notification = {
    event,
    arrive: () => (host.alive ? 'now' : 'never'),
    deliver: keep(host, () => socket.emit('error', error())),
  } as const;
  let began: number | undefined;
  let signal: Signal | undefined;
  /** The last request whose head has come, and whether its body was still to. */
  let last: http.IncomingMessage | null | undefined;
  let wasInBody = false;

  const review = (): void => {
    if (signal) connections.cancel(signal);
    const incoming = socket.parser?.incoming;
    const isInBody = incoming?.complete === false;
    const isInHead = !isInBody && !wasInBody && (!incoming || incoming === last);
    [last, wasInBody] = [incoming, isInBody];
    if (!socket.parser || socket.destroyed || !(isInHead || isInBody)) return void (began = undefined);
    const now = host.monotonicNow();
    const limit = Math.min(server.requestTimeout || Infinity, (isInHead && server.headersTimeout) || Infinity);
    const { connectionsCheckingInterval: interval = 1 } = server;
    const due = Math.ceil(((began ??= now) + limit) / interval) * interval;
    if (due < Infinity) signal = connections.signal((host as Life).node, notification, due - now);
  };
  handle.afterRead = review;
  socket.on('close', review);
  review();
}
