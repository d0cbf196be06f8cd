import type { ActorLogic, AnyEventObject, Snapshot } from 'xstate';
import type { NodeSpec } from './system.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- a handler says for itself what it is sent
type Any = any;

/** The type of a global's instances, if the user's project has types for it. */
export type GlobalInstance<Name extends string> =
  typeof globalThis extends Record<Name, { prototype: infer Instance }> ? Instance : Any;

export type FetchHandler = (request: Request) => Response | Promise<Response>;

export type SocketHandler = (ws: GlobalInstance<'WebSocket'>, request: Request) => unknown;

/** `signal` aborts once the service has learnt that the caller has given up. */
export type CallHandler = (body: Any, caller: { readonly from: string; readonly signal: AbortSignal }) => unknown;

/**
 * What a service does when it is spoken to.
 *
 * @example const handlers: Handlers = { fetch: () => Response.json({ ok: true }), calls: { ping: () => 'pong' } };
 */
export interface Handlers {
  /**
   * A standard handler, such as the `fetch` of a Hono app. If it throws, the answer is a 500. To reset the connection,
   * return `Response.error()`.
   */
  readonly fetch?: FetchHandler;
  /**
   * Is given the service's end of each new WebSocket, which is open, and the request that opened it. The socket has the
   * first subprotocol that the client offers.
   */
  readonly socket?: SocketHandler;
  /** Is asked before `socket`. It refuses the WebSocket by returning a `Response`, such as a 401. */
  readonly handshake?: (request: Request) => Response | undefined | Promise<Response | undefined>;
  /** What `call` can ask for, by name. What one returns or throws goes back to the caller. */
  readonly calls?: Readonly<Record<string, CallHandler>>;
  /** Is given each event from `send`, from a machine or from the workload. */
  readonly receive?: (event: AnyEventObject) => unknown;
}

/**
 * The options of `service`.
 *
 * @example
 * const options: ServiceOptions<{ hits: number }> = {
 *   state: { hits: 0 },
 *   start: (state) => ({ calls: { hit: () => ++state.hits } }),
 * };
 */
export interface ServiceOptions<State> extends Pick<
  NodeSpec,
  'startAt' | 'clockOffset' | 'globals' | 'files' | 'disk'
> {
  /** The URL that it answers to, whatever the scheme. Default: its id, as a host. */
  readonly origin?: string;
  /**
   * Its database. It is copied for each run, survives crashes, and is its `context` in properties. A function
   * makes it anew for each run instead, for what cannot be copied, such as the handle of a database. Its `close` is called
   * when the next is made. What the function writes to the disk is there for good, and what it opens stays open.
   */
  readonly state?: State | (() => State);
  /** Is called at each start. All that it makes dies in a crash. Until it has returned, connections are refused. */
  readonly start: (state: State) => Handlers | Promise<Handlers>;
}

/**
 * The actor logic of a service whose database is a `State`. Use it to type a property apart from its scenario.
 *
 * @example
 * safety<{ api: ServiceLogic<{ charges: number }> }>(
 *   'one charge',
 *   ({ nodes }) => nodes.api.context.charges <= 1,
 * );
 */
export type ServiceLogic<State> = ActorLogic<Snapshot<undefined> & { readonly context: State }, AnyEventObject, State>;

/** Marks the actor logic of a service, for every copy of this package. */
export const SERVICE = Symbol.for('statequake.service');

export function isServiceLogic(logic: unknown): boolean {
  return typeof logic === 'object' && logic !== null && SERVICE in logic;
}

/** By a service's logic: its `state`, if that is a function. */
export const stateMakers = new WeakMap<object, () => unknown>();
