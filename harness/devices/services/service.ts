// A node that is plain code. It is actor logic like any other, so the actors that its handlers make are its own.

import { types } from 'node:util';
import { z } from 'zod';
import { copyInput } from '../../base/copy.ts';
import { InputError, unknownName } from '../../base/errors.ts';
import { isRecord } from '../../base/plain.ts';
import { requireShape, strict } from '../../base/schema.ts';
import { brief } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { type Handlers, SERVICE, type ServiceLogic, type ServiceOptions, stateMakers } from '../../model/service.ts';
import type { NodeSpec } from '../../model/system.ts';
import { isObject } from '../../modules/loader/namespace.ts';
import { noteOwnFile } from '../../modules/state/closures.ts';
import { callerOf, refuse } from '../../platform/caller.ts';
import { serveCall } from '../connections/calls.ts';
import { Connections } from '../connections/connections.ts';
import type { Acceptor } from '../connections/packets.ts';
import { serveFetch } from '../connections/serve-fetch.ts';
import { asRequest, serveSocket } from '../connections/serve-socket.ts';
import { serveBytes } from '../net/service-server.ts';
import { MadeState } from './made-state.ts';

const handler = z.custom((value) => typeof value === 'function', 'Expected a function.');

const options = strict({
  origin: z.string().optional(),
  state: z.custom(isObject, 'Expected an object, or a function that makes one.').optional(),
  start: handler,
  startAt: z.unknown().optional(),
  clockOffset: z.unknown().optional(),
  globals: z.unknown().optional(),
  files: z.unknown().optional(),
  disk: z.unknown().optional(),
});

const HANDLERS = ['fetch', 'socket', 'handshake', 'calls', 'receive'] as const;

/** What each incarnation's `start` has returned, or is to return. */
const started = new WeakMap<Host, Handlers | Promise<Handlers>>();

/** Whether a service has started without handlers. */
export function waitsForNobody(host: Host): boolean {
  const handlers = started.get(host);
  return handlers !== undefined && !types.isPromise(handlers) && !HANDLERS.some((name) => name in handlers);
}

function handlerOf<Name extends keyof Handlers>(
  host: Host,
  handlers: Handlers,
  name: Name,
  why: string,
): NonNullable<Handlers[Name]> {
  const found = handlers[name];
  if (!found) refuse(host, `Service "${host.id}" was sent ${why}, but its \`start\` returns no \`${name}\`.`);
  return (typeof found === 'function' ? found.bind(handlers) : found) as NonNullable<Handlers[Name]>;
}

function listen(host: Host, handlers: Handlers): Handlers {
  if (typeof handlers !== 'object' || handlers === null)
    refuse(
      host,
      `The \`start\` of service "${host.id}" must return its handlers, as in () => ({ fetch }), not ${brief(handlers, 40)}.`,
    );
  // An app may stand for its own handlers, with members of other kinds beside them.
  const stray = isRecord(handlers) && Object.keys(handlers).find((name) => !HANDLERS.includes(name as never));
  if (stray)
    refuse(host, `In what the \`start\` of service "${host.id}" returns: ${unknownName('handler', stray, HANDLERS)}`);
  started.set(host, handlers);
  const accept: Acceptor = (port, opening) => {
    const of = <Name extends keyof Handlers>(name: Name): NonNullable<Handlers[Name]> =>
      handlerOf(host, handlers, name, `"${opening.type}" by "${port.peer}"`);
    if (opening.packet === 'request') serveFetch(host, port, opening, of('fetch'));
    else if (opening.packet === 'call') serveCall(host, port, opening, of('calls'));
    else if (opening.packet === 'connect') serveBytes(host, port, opening, accept);
    // To a server without sockets, a handshake is an ordinary request.
    else if (handlers.fetch && !handlers.socket) serveFetch(host, port, asRequest(opening), of('fetch'));
    else serveSocket(host, port, opening, of('socket'), handlers.handshake && of('handshake'));
  };
  Connections.of(host).listeners.services.set(host, { accept, servesHttp: !!(handlers.fetch ?? handlers.socket) });
  return handlers;
}

const partsOf = (value: object): [unknown, unknown][] =>
  value instanceof Map || value instanceof Set
    ? [...value.entries()]
    : ArrayBuffer.isView(value)
      ? []
      : Object.entries(value);

/** What a copy of the state shares with it, one run would leave for the next. */
function requireCopied(given: unknown, copy: unknown, path: string, seen: Set<object>): void {
  if (typeof given !== 'object' || given === null || seen.has(given)) return;
  seen.add(given);
  if (given !== copy) {
    const copies = partsOf(copy as object);
    partsOf(given).forEach(
      ([key, part], i) =>
        i < copies.length &&
        requireCopied(part, copies[i][1], `${path}.${typeof key === 'object' ? i : String(key as string)}`, seen),
    );
  } else if (!Object.isFrozen(given)) {
    throw new InputError(
      `A service's ${path} is a ${given.constructor.name}, which cannot be copied for each run, because it has private ` +
        'fields or functions of its own. Make the state in a function, as in state: () => ({ … }).',
    );
  }
}

/**
 * A node that is plain code: an HTTP server, the other end of a WebSocket, a database.
 *
 * @example
 * api: service({
 *   origin: 'https://shop.test',
 *   state: { charges: [] as number[] },
 *   start: (state) => ({ calls: { charge: (amount) => state.charges.push(amount) } }),
 * })
 */
export function service<State extends object = Record<string, never>>(
  given: ServiceOptions<State>,
): NodeSpec<ServiceLogic<State>> {
  requireShape(options, given, 'A service');
  const { state = {} as State, start, ...rest } = given;
  const made = typeof state === 'function' ? new MadeState(state) : undefined;
  if (!made) requireCopied(state, copyInput(state), 'state', new Set());
  const machine: ServiceLogic<State> & { [SERVICE]: true } = {
    [SERVICE]: true,
    config: start,
    getInitialSnapshot: (_, input) => {
      const context = made ? (made.of(callerOf('A service')) as State) : input;
      return { status: 'active', output: undefined, error: undefined, context };
    },
    getPersistedSnapshot: (snapshot) => snapshot,
    start({ context }) {
      const host = callerOf('A service');
      const handlers = start(context);
      started.set(
        host,
        types.isPromise(handlers) ? handlers.then((ready) => listen(host, ready)) : listen(host, handlers),
      );
    },
    transition(snapshot, event) {
      const host = callerOf('A service');
      const handlers = started.get(host)!;
      const give = (ready: Handlers): unknown => handlerOf(host, ready, 'receive', `the event ${event.type}`)(event);
      if (types.isPromise(handlers)) void handlers.then(give);
      else give(handlers);
      return snapshot;
    },
  };
  if (made) stateMakers.set(machine, state as () => unknown);
  if (made) return { ...rest, machine };
  return { ...rest, machine, input: state as never, restart: (last) => last.context as never };
}

noteOwnFile(service, import.meta.url);
