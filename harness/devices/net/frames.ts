// Between the frames of a `WebSocket` and the bytes that the library ws makes of them.

import type { WebSocket } from 'ws';
import { lazy } from '../../platform/lazy.ts';
import { bodyOf } from '../connections/body.ts';
import type { Port } from '../connections/packets.ts';
import { ABNORMAL, GOING_AWAY, NO_CODE } from '../connections/websocket.ts';

export const ws = lazy<typeof import('./ws.lazy.ts')>('ws');

/** What `socket` reads is sent to `port`, and what comes from there is written. */
export function relayFrames(socket: WebSocket, port: Port): void {
  /** Once each side has sent a close, the port is done. */
  let closes = 0;
  const countClose = (): unknown => ++closes === 2 && port.close();
  socket.on('message', (bytes: Buffer, isBinary) =>
    port.send({ type: 'frame', packet: 'frame', data: isBinary ? new Uint8Array(bytes) : bytes.toString() }),
  );
  for (const kind of ['ping', 'pong'] as const)
    socket.on(kind, (bytes: Buffer) => port.send({ type: kind, packet: kind, data: bodyOf(bytes) }));
  // A close follows.
  socket.on('error', () => {});
  socket.on('close', (code, reason) => {
    if (code === ABNORMAL) return port.abort();
    port.send({ type: 'close', packet: 'close', code, reason: reason.toString() });
    countClose();
  });
  port.receive = (packet) => {
    if (packet.packet === 'close') countClose();
    if (packet.packet === 'frame') socket.send(packet.data);
    else if (packet.packet === 'pong') socket.pong(packet.data);
    else if (packet.packet === 'close') socket.close(packet.code === NO_CODE ? undefined : packet.code, packet.reason);
    else if (packet.packet === 'reset' && packet.how === 'left') socket.close(GOING_AWAY);
    else if (packet.packet === 'reset') socket.terminate();
  };
}
