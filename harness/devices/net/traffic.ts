// Names the bytes that a socket writes. Those of Node's HTTP client, of the answers to it and of a WebSocket that it
// opens go by the names that they would have with `fetch` and `WebSocket`.

import { ClientRequest } from 'node:http';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import { bodyOf } from '../connections/body.ts';
import { Connections } from '../connections/connections.ts';
import { LATE_BODIES } from '../connections/exchange.ts';
import { meaningOf, type Payload } from '../connections/packets.ts';
import { pathName } from '../connections/urls.ts';
import { NO_CODE } from '../connections/websocket.ts';

/** As much of a body or a frame as is kept to tell of it. */
const TOLD_BYTES = 120;

const END_OF_HEAD = '\r\n\r\n';

function urlOf({ host, path }: ClientRequest): URL {
  return new URL(
    URL.canParse(path) ? path : `http://${URL.canParse(`http://${host}`) ? host : 'host'}/${path.slice(1)}`,
  );
}

export const opensSocket = (request: ClientRequest): boolean =>
  /^websocket$/i.test(String(request.getHeader('upgrade')));

export function nameOf(request: ClientRequest): string {
  return `${opensSocket(request) ? 'open' : request.method} ${pathName(urlOf(request))}`;
}

/** The start of a body, without the lengths that frame its chunks. */
function told(bytes: Buffer): Payload {
  const body = bodyOf(bytes.subarray(0, TOLD_BYTES));
  return typeof body === 'string' ? body.replace(/(?<=^|\r\n)[\da-f]+\r\n/g, '') : body;
}

/** The frame that some bytes begin with (RFC 6455, 5.2). */
function frameIn(bytes: Buffer): Packet {
  const [first, second] = bytes;
  const length = second & 127;
  const maskAt = length < 126 ? 2 : length === 126 ? 4 : 10;
  const mask = bytes.subarray(maskAt, second & 128 ? maskAt + 4 : maskAt);
  const start = maskAt + mask.length;
  const payload = Buffer.from(
    bytes.subarray(start, start + Math.min(length, TOLD_BYTES)).map((byte, i) => byte ^ mask[i % 4]),
  );
  const kind = (['close', 'ping', 'pong'] as const)[(first & 15) - 8] ?? 'frame';
  if (kind !== 'close') return { type: kind, packet: kind, data: bodyOf(payload) };
  const code = payload.length < 2 ? NO_CODE : payload.readUInt16BE();
  return { type: kind, packet: kind, code, reason: payload.toString('utf8', 2) };
}

const dataOf = (bytes: Buffer, part?: Packet): Packet<'data'> => ({
  type: part?.type ?? 'data',
  packet: 'data',
  body: bodyOf(bytes),
  ...(part && { part }),
});

export class Traffic {
  /** The request that it is writing, or the name of the one that it is answering. */
  private request: ClientRequest | undefined = undefined;
  private asked: string | undefined = undefined;
  private hasAnswered = false;
  private isSocket = false;

  constructor(private readonly host: Host) {}

  received(packet: Packet): void {
    const { packet: kind, type } = meaningOf(packet);
    if (kind === 'opened') this.isSocket = true;
    if (kind !== 'request' && kind !== 'open') return;
    this.asked = type;
    this.hasAnswered = false;
  }

  /** `message` is what Node's HTTP code is writing to the socket, if anything. */
  packetsOf(bytes: Buffer, message: unknown): Packet<'data'>[] {
    if (this.isSocket) return [dataOf(bytes, frameIn(bytes))];
    if (message instanceof ClientRequest) return this.ofRequest(bytes, message);
    return [dataOf(bytes, this.asked === undefined ? undefined : this.ofAnswer(bytes, this.asked))];
  }

  private ofRequest(bytes: Buffer, request: ClientRequest): Packet<'data'>[] {
    const type = nameOf(request);
    const ofBody = (body: Buffer): Packet<'data'> =>
      dataOf(body, { type: `body of ${type}`, packet: 'body', body: told(body) });
    if (request === this.request) return [ofBody(bytes)];
    this.request = request;
    const url = urlOf(request).href;
    if (opensSocket(request)) return [dataOf(bytes, { type, packet: 'open', url, protocols: [], headers: [] })];
    const body = bytes.subarray(bytes.indexOf(END_OF_HEAD) + END_OF_HEAD.length);
    const part: Packet<'request'> = {
      type,
      packet: 'request',
      method: request.method,
      url,
      headers: [],
      body: told(body),
    };
    const connections = Connections.of(this.host);
    if (!(connections.splits && body.length > 0 && connections.draw() < LATE_BODIES)) return [dataOf(bytes, part)];
    return [dataOf(bytes.subarray(0, -body.length), { ...part, isBodyLate: true }), ofBody(body)];
  }

  private ofAnswer(bytes: Buffer, asked: string): Packet {
    if (this.hasAnswered) return { type: `chunk of ${asked}`, packet: 'chunk', body: told(bytes) };
    const type = `answer to ${asked}`;
    const status = Number(bytes.toString('latin1', 'HTTP/1.1 '.length, 'HTTP/1.1 200'.length));
    this.hasAnswered = !(status < 200);
    if (status === 101) {
      this.isSocket = asked.startsWith('open ');
      this.asked = undefined;
      if (this.isSocket) return { type, packet: 'opened', protocol: '' };
    }
    const body = told(bytes.subarray(bytes.indexOf(END_OF_HEAD) + END_OF_HEAD.length));
    return { type, packet: 'answer', status, statusText: '', headers: [], body, isStreamed: false };
  }
}
