import dgram from 'node:dgram';
import dns from 'node:dns';
import net from 'node:net';
import { patchForNodes } from './patch.ts';

/** Ends the run before anything has left the process. */
function block(owner: object, names: readonly string[]): void {
  for (const name of names) {
    patchForNodes(owner, name, (host) => {
      host.touchedRealWorld('network I/O');
      throw new Error('A run never reaches a real network.');
    });
  }
}

const isQuery = (name: string): boolean => /^(lookup|resolve|reverse)/.test(name);

export function blockNetwork(): void {
  block(net.Socket.prototype, ['connect']);
  block(net.Server.prototype, ['listen']);
  block(dgram.Socket.prototype, ['bind', 'connect', 'send']);
  for (const owner of [dns, dns.promises, dns.Resolver.prototype, dns.promises.Resolver.prototype])
    block(owner, Object.keys(owner).filter(isQuery));
}
