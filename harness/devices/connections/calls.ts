// `call` and `send`, for node code that has no protocol of its own to speak.

import { copyMessage, Uncopyable } from '../../base/copy.ts';
import { unknownName } from '../../base/errors.ts';
import { brief } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import type { Packet } from '../../model/packet.ts';
import type { CallHandler } from '../../model/service.ts';
import { alarm } from '../../platform/callback.ts';
import { callerOf, refuse } from '../../platform/caller.ts';
import { ask, signalOfGivingUp, systemError } from './exchange.ts';
import type { Port } from './packets.ts';

/**
 * The options of `call`.
 *
 * @example const options: CallOptions = { timeout: 1000, signal: AbortSignal.timeout(5000) };
 */
export interface CallOptions {
  /** Rejects with a `TimeoutError` after this many milliseconds. Without it, a lost message is waited for for ever. */
  readonly timeout?: number;
  readonly signal?: AbortSignal;
}

/** A copy of a value for another node. `what` says whose it is, and `name` what it is called. */
function crossing<T>(host: Host, value: T, what: string, name: string): T {
  try {
    return copyMessage(value, host);
  } catch (error) {
    if (!(error instanceof Uncopyable)) throw error;
    const why = error.explanation.replace(/^event/, name);
    return refuse(host, `${what} cannot cross to another node: ${why}. Send only data and actor references.`);
  }
}

/** An error as it comes over a wire: with its name, its message and whichever of its fields are data. */
function crossingError(host: Host, thrown: unknown): Error {
  if (typeof thrown !== 'object' || thrown === null) return new Error(String(thrown));
  const { name = 'Error', message = '' } = thrown as Partial<Error>;
  const error = Object.assign(new Error(message), name === 'Error' ? {} : { name });
  for (const [key, value] of Object.entries(thrown)) {
    try {
      Reflect.set(error, key, copyMessage(value, host));
    } catch (cause) {
      if (!(cause instanceof Uncopyable)) throw cause;
    }
  }
  return error;
}

function requireNode(host: Host, node: string, doing: string): void {
  if (!host.ids().includes(node))
    refuse(host, `Node "${host.id}" ${doing}. ${unknownName('node', String(node), host.ids())}`);
}

/**
 * Asks a service to run one of its `calls`, and gives what that returns or throws. The request and the reply cross the
 * network. It rejects with the code `ECONNREFUSED` if the service is down, and `ECONNRESET` if it crashes meanwhile.
 * The body and the result are copied. An error keeps its name, its message and its data, but not its class.
 *
 * @example const { ok } = await call('api', 'charge', { amount: 5 }, { timeout: 1000 });
 */
// oxlint-disable-next-line typescript/no-explicit-any -- as with JSON, the caller knows what comes back
export function call<Output = any>(
  node: string,
  name: string,
  body?: unknown,
  options: CallOptions = {},
): Promise<Output> {
  return new Promise((resolve, reject) => {
    const host = callerOf('call()');
    const { timeout, signal } = options;
    if (host.siteOf(node)?.kind !== 'service') {
      requireNode(host, node, `called ${name} on nobody`);
      refuse(
        host,
        `Node "${host.id}" called ${name} on "${node}", which is not a service. Give it an event with send(), or declare it with service().`,
      );
    }
    if (timeout !== undefined && !(typeof timeout === 'number' && timeout >= 0))
      refuse(host, `Node "${host.id}" called ${name} with a timeout of ${brief(timeout, 40)}. Give milliseconds.`);
    const sent = crossing(host, body, `What node "${host.id}" gives to the call ${name} of "${node}"`, 'body');
    signal?.throwIfAborted();
    const finish = (): void => {
      giveUp();
      if (timer) host.clearTimer(timer);
      signal?.removeEventListener('abort', aborted);
    };
    const fail = (error: Error): void => (finish(), reject(error));
    const aborted = (): void => fail(signal!.reason as Error);
    const late = (): void => fail(new DOMException(`${name} on ${node} timed out after ${timeout} ms`, 'TimeoutError'));
    const timer = Number.isFinite(timeout) && host.setTimer(Math.max(1, timeout!), alarm(`time-out of ${name}`, late));
    const { giveUp } = ask(
      host,
      node,
      { type: name, packet: 'call', body: sent },
      {
        hear(packet) {
          const reply = packet as Packet<'reply'>;
          if ('error' in reply) return fail(reply.error);
          finish();
          resolve(reply.output as Output);
        },
        failed: (failure) => fail(systemError(failure, node)),
      },
    );
    signal?.addEventListener('abort', aborted);
  });
}

/**
 * Sends one event to a node, over the network. Any node code may call it, such as a stub of an SDK.
 *
 * @example send('tab', { type: 'PAID' });
 */
export function send<Event extends { readonly type: string }>(node: string, event: Event): void {
  const host = callerOf('send()');
  const address = host.address(node);
  if (address) address.send(event);
  else requireNode(host, node, 'sent an event to nobody');
}

export function serveCall(
  host: Host,
  port: Port,
  asked: Packet<'call'>,
  calls: Readonly<Record<string, CallHandler>>,
): void {
  const { type: name, body } = asked;
  if (typeof calls[name] !== 'function' || name in Object.prototype)
    refuse(host, `Node "${port.peer}" called service "${host.id}". ${unknownName('call', name, Object.keys(calls))}`);
  const reply = (result: { output: unknown } | { error: Error }): void => {
    port.send({ type: `answer to ${name}`, packet: 'reply', ...result });
    port.close();
  };
  const signal = signalOfGivingUp(port);
  const caller = {
    from: port.peer,
    get signal(): AbortSignal {
      return signal();
    },
  };
  // The handler may keep or change its body, which properties still see as it was sent.
  new Promise((resolve) => resolve(calls[name](copyMessage(body, host), caller)))
    .then((output) =>
      reply({ output: crossing(host, output, `What the call ${name} of "${host.id}" returns`, 'result') }),
    )
    .catch((error: unknown) => {
      host.handlerThrew(error);
      reply({ error: crossingError(host, error) });
    });
}
