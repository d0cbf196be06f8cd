// What `createNode` is given, and the settings that follow from it.

import { BlockList, isIP } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import { inspect } from 'node:util';
import type { AnyActorLogic, InputFrom, SnapshotFrom } from 'xstate';

/**
 * The options of `createNode`. `machine`, `input`, `restart` and `rearmTimers` mean what they do for a node of a scenario.
 *
 * @example const options: NodeOptions<typeof acceptor> = { id: 'a1', machine: acceptor, peers: { a1: 7001, p1: 7002 } };
 */
export interface NodeOptions<Logic extends AnyActorLogic = AnyActorLogic> {
  readonly id: string;
  /** It has no parent, so use `emit` in place of `sendParent`. */
  readonly machine: Logic;
  readonly input?: InputFrom<Logic>;
  /** Where each node is, by its id: a port on loopback, or `'host:port'`. */
  readonly peers: Readonly<Record<string, number | string>>;
  /** Where this node listens. Default: its own entry in `peers`. */
  readonly listen?: number | string;
  /** What all the nodes know, and nobody else: 16 characters or more. Connections are encrypted with it. */
  readonly secret?: string;
  /** In place of `secret`: this node's key and certificate, and the authority that has signed those of all the nodes. */
  readonly tls?: SecureContextOptions & Required<Pick<SecureContextOptions, 'ca'>>;
  /** What outlives the process: its snapshot, or the input that a function makes from that. It needs `file`. */
  readonly restart?: 'snapshot' | ((last: SnapshotFrom<Logic>) => InputFrom<Logic>);
  /**
   * Where that is kept. Subscribers in the same process hear of a step before it is saved. If it cannot be, the node warns,
   * holds its messages and tries again. `createNode` fails on a file that is damaged or does not fit the machine.
   */
  readonly file?: string;
  /** With `'snapshot'`: its delayed events outlive the process too. */
  readonly rearmTimers?: boolean;
  /** For how many milliseconds a message waits for a connection, and a peer may be silent. Default: 5000. */
  readonly timeout?: number;
  /**
   * The size of the largest message, in which bytes count for a third more. Messages are lost while four times as much is
   * waiting for their peer. Default: 16 MiB.
   */
  readonly maxBytes?: number;
  /** Is told of what is lost or refused. Default: `console.warn`. */
  readonly warn?: (message: string) => void;
}

export interface Endpoint {
  readonly host: string;
  readonly port: number;
  /** The name in its certificate, if that is not `host`. */
  readonly servername?: string;
}

export interface Settings extends Pick<NodeOptions, 'id' | 'secret' | 'tls'> {
  readonly peers: ReadonlyMap<string, Endpoint>;
  readonly listen: Endpoint;
  /** The date at which the node started, which tells one of its lives from another. */
  readonly incarnation: number;
  readonly timeout: number;
  readonly maxBytes: number;
  warn(message: string): void;
}

const NAMES = 'id machine input peers listen secret tls restart file rearmTimers timeout maxBytes warn'.split(' ');
const MiB = 2 ** 20;

const loopback = new BlockList();
loopback.addSubnet('127.0.0.0', 8);
loopback.addAddress('::1', 'ipv6');

const isLoopback = ({ host }: Endpoint): boolean => loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');

/** Throws an error that names the cause, unless the options are sound and safe. */
export function settingsOf(options: NodeOptions): Settings {
  const { id, secret, tls, restart, file, timeout = 5000, maxBytes = 16 * MiB, warn = console.warn } = options;
  function demand(condition: unknown, otherwise: string): asserts condition {
    if (!condition) throw new Error(`Node ${inspect(id)} ${otherwise}`);
  }
  function endpointOf(given: unknown, what: string): Endpoint {
    const [, ipv6, name = '127.0.0.1', port] = /^(?:(?:\[(.+)\]|([^\s:/]+)):)?(\d+)$/.exec(String(given)) ?? [];
    demand(+port >= 1 && +port <= 65_535, `has ${inspect(given)} for ${what}. Give a port, or 'host:port'.`);
    // Some systems take `localhost` for ::1 and others for 127.0.0.1.
    const endpoint = {
      port: +port,
      ...(name === 'localhost' ? { host: '127.0.0.1', servername: name } : { host: ipv6 ?? name }),
    };
    const isSafe = isLoopback(endpoint) || secret !== undefined || tls !== undefined;
    demand(isSafe, `has ${inspect(given)} for ${what}. That is not on loopback, so it needs a \`secret\` or \`tls\`.`);
    return endpoint;
  }

  const unknown = Object.keys(options).find((name) => !NAMES.includes(name));
  demand(unknown === undefined, `has the unknown option \`${unknown}\`. Choose from ${NAMES.join(', ')}.`);
  demand(typeof id === 'string' && id && options.peers, 'needs an `id` and `peers`.');
  demand(typeof options.machine?.transition === 'function', 'needs a `machine`.');
  demand(secret === undefined || tls === undefined, 'has both a `secret` and `tls`. Give one of them.');
  demand(secret === undefined || secret?.length >= 16, 'needs a `secret` of 16 characters or more.');
  demand(tls === undefined || tls?.ca, 'needs a `ca` in `tls`, or anyone with a public certificate could join.');
  demand(!tls || tls.pfx || (tls.key && tls.cert), 'needs its own `key` and `cert` in `tls`.');
  demand(!restart === !file, 'needs both `restart` and `file`, or neither.');
  demand(
    !restart || restart === 'snapshot' || typeof restart === 'function',
    "needs 'snapshot' or a function for `restart`.",
  );
  demand(!options.rearmTimers || restart === 'snapshot', "needs `restart: 'snapshot'` for `rearmTimers`.");
  demand(typeof warn === 'function', 'needs a function for `warn`.');
  demand(timeout >= 40 && timeout < 2 ** 31, 'needs a `timeout` from 40 to 2,147,483,647 ms.');
  demand(maxBytes >= 1024 && maxBytes <= 256 * MiB, 'needs a `maxBytes` from 1 KiB to 256 MiB.');
  const peers = new Map(Object.entries(options.peers).map(([peer, at]) => [peer, endpointOf(at, `the peer ${peer}`)]));
  const listen = options.listen === undefined ? peers.get(id) : endpointOf(options.listen, '`listen`');
  demand(listen, 'is not among its `peers`, so it needs `listen`.');

  // A peer that is set up wrongly causes the same warning at each try.
  const recent = new Set<string>();
  const warnOnce = (message: string): void => {
    if (recent.has(message) || recent.size >= 100) return;
    recent.add(message);
    setTimeout(() => recent.delete(message), timeout).unref();
    warn(`${id}: ${message}`);
  };
  return {
    id,
    incarnation: Date.now(),
    peers,
    listen,
    secret,
    tls,
    timeout: +timeout,
    maxBytes: +maxBytes,
    warn: warnOnce,
  };
}
