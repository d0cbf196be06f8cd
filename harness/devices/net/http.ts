// Node's own HTTP code runs on a node's sockets. This gives each node what that code would keep for the whole process.

import http from 'node:http';
import type { Host } from '../../model/host.ts';
import { patchForNodes } from '../../platform/patch.ts';
import { perScope, running } from '../../platform/scope.ts';
import { underFaults } from '../connections/exchange.ts';
import { httpDate } from '../connections/serve-fetch.ts';
import { socketError } from './errors.ts';
import { TcpHandle } from './tcp-handle.ts';
import { nameOf, opensSocket } from './traffic.ts';

/** Gives each node a pool of connections of its own in an agent, which may be the global one. */
function dividePool(agent: http.Agent): void {
  for (const name of ['requests', 'sockets', 'freeSockets', 'totalSocketCount']) {
    const { value, get } = Object.getOwnPropertyDescriptor(agent, name) ?? {};
    if (get) return;
    const real = { value: value as unknown };
    const ownOf = perScope(() => ({ value: (typeof value === 'number' ? 0 : Object.create(null)) as unknown }));
    const held = (): { value: unknown } => (running.scope?.host ? ownOf(running.scope.host) : real);
    Object.defineProperty(agent, name, {
      get: () => held().value,
      set(given) {
        held().value = given;
      },
    });
  }
}

/** A request of Node's client is one for `reject` and `stall`, as that of `fetch` is. */
function showToFaults(host: Host, request: http.ClientRequest, handle: TcpHandle): void {
  if (running.actor) running.actor.hasMadeRequest = true;
  const fail = (): void => void handle.socket.destroy(socketError('read', 'ECONNRESET'));
  handle.gate = underFaults(host, [nameOf(request), 'fetch'], (packet) => handle.take(packet), fail);
  handle.isMuted = !handle.gate;
}

export function installHttp(): void {
  patchForNodes<http.Agent>(http.Agent.prototype, 'addRequest', (_, args, native, agent) => {
    dividePool(agent);
    return native.apply(agent, args);
  });
  patchForNodes<http.ClientRequest>(http.ClientRequest.prototype, 'onSocket', (host, args, native, request) => {
    const handle = TcpHandle.of(args[0]);
    if (handle && !handle.isNear && !opensSocket(request)) showToFaults(host, request, handle);
    return native.apply(request, args);
  });
  // Node would take the date from the real clock, and keep it for a second.
  patchForNodes<http.OutgoingMessage & { _header: string }>(
    http.OutgoingMessage.prototype,
    '_storeHeader',
    (host, args, native, message) => {
      const { sendDate } = message;
      message.sendDate = false;
      try {
        native.apply(message, args);
      } finally {
        message.sendDate = sendDate;
      }
      if (sendDate && !/^date:/im.test(message._header))
        message._header = message._header.replace('\r\n', `\r\nDate: ${httpDate(host)}\r\n`);
    },
  );
}
