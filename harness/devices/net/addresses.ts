// The addresses and ports of nodes, and `dns.lookup`.

import dns from 'node:dns';
import { isIP } from 'node:net';
import os from 'node:os';
import type { Host } from '../../model/host.ts';
import { patchForNodes } from '../../platform/patch.ts';
import { perScope } from '../../platform/scope.ts';
import { addressOf, neighboursOf, nodeNamed, refuseHost } from '../connections/urls.ts';
import type { Address } from './tcp-handle.ts';

/** Where Linux begins to count the ports that it picks. */
const FIRST_FREE_PORT = 32_768;

const portsOf = perScope(() => ({ taken: 0 }));

/** The nodes of one computer take turns, so that no two pick the same. */
export function freePort(host: Host): number {
  const neighbours = neighboursOf(host);
  return FIRST_FREE_PORT + neighbours.length * portsOf(host).taken++ + neighbours.indexOf(host.id);
}

/** The two ends of a connection between a node and another. On one computer, it is over loopback. */
export function addressesOf(
  host: Host,
  peer: string,
  localPort: number,
  remotePort: number,
): Record<'local' | 'remote', Required<Address>> {
  const at = (id: string, port: number): Required<Address> => ({
    address: neighboursOf(host).includes(peer) ? '127.0.0.1' : addressOf(host, id),
    family: 'IPv4',
    port,
  });
  return { local: at(host.id, localPort), remote: at(peer, remotePort) };
}

export function urlFor(scheme: string, hostname: string, port: number): URL {
  return new URL(`${scheme}://${isIP(hostname) === 6 ? `[${hostname}]` : hostname.toLowerCase()}:${port}`);
}

function lookUp(host: Host, [given, options]: unknown[]): dns.LookupAddress | dns.LookupAddress[] {
  const name = String(given);
  const id = name === 'localhost' ? host.id : nodeNamed(host, name);
  if (!isIP(name) && id === undefined) refuseHost(host, `looked up ${name}`, urlFor('tcp', name, 80), 'net');
  const address = isIP(name) ? name : name === 'localhost' ? '127.0.0.1' : addressOf(host, id!);
  const found = { address, family: isIP(address) };
  return (options as dns.LookupOptions | undefined)?.all ? [found] : found;
}

function interfaceOf(address: string, internal: boolean): os.NetworkInterfaceInfo[] {
  return [{ address, netmask: '255.0.0.0', family: 'IPv4', mac: '00:00:00:00:00:00', internal, cidr: `${address}/8` }];
}

export function installLookup(): void {
  patchForNodes(os, 'networkInterfaces', (host) => ({
    lo: interfaceOf('127.0.0.1', true),
    eth0: interfaceOf(addressOf(host, host.id), false),
  }));
  patchForNodes(dns, 'lookup', (host, args) => {
    const found = lookUp(host, args);
    const results = Array.isArray(found) ? [found] : [found.address, found.family];
    process.nextTick(args.at(-1) as () => void, null, ...results);
  });
  patchForNodes(dns.promises, 'lookup', async (host, args) => lookUp(host, args));
}
