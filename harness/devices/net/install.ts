// `node:net` and all that stands on it. Nothing that a node does with these reaches a real network.

import dgram from 'node:dgram';
import dns from 'node:dns';
import { syncBuiltinESMExports } from 'node:module';
import { refuseRealWorld } from '../../platform/caller.ts';
import { patchForNodes } from '../../platform/patch.ts';
import { installLookup } from './addresses.ts';
import { installDatagrams } from './datagrams.ts';
import { installHttp } from './http.ts';
import { installServers } from './servers.ts';
import { installSockets } from './sockets.ts';
import { installTls } from './tls.ts';

/** What is not simulated ends the run, before anything has left the process. */
function block(owner: object, names: readonly string[]): void {
  for (const name of names) patchForNodes(owner, name, (host) => refuseRealWorld(host, 'network I/O'));
}

export function installNet(): void {
  installSockets();
  installServers();
  installTls();
  installHttp();
  installDatagrams();
  installLookup();
  block(dgram.Socket.prototype, ['bind', 'connect', 'send']);
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype])
    block(
      owner,
      Object.keys(owner).filter((name) => /^(lookupService|resolve|reverse)/.test(name)),
    );
  syncBuiltinESMExports();
}
