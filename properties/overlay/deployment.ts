// Builds an overlay for a user's own sites, by letting them join in a simulated run of the sound protocol.

import { defineScenario, InputError, unknownName } from '../../harness/index.ts';
import { COST, feedSet, ldmdConf, MAX_FEEDS, roundTrip, type RoundTrips } from '../../machines/overlay/index.ts';
import { runHolding } from '../kit.ts';
import { type Cluster, DEFAULTS, DETECTOR, FEEDS, type Member, nodesOf, PATIENCE, SOUND } from './cluster.ts';
import { deliveries } from './deliveries.ts';
import { atRows } from './geography.ts';
import { overlayProperties, SOUND_PROPERTIES } from './properties.ts';
import { restsFrom } from './rest.ts';
import type { RttMatrix } from './rtt-file.ts';
import { hostName, type SiteRow } from './sites-file.ts';
import { type Place, topologyOf } from './topology.ts';

interface DeploymentOptions {
  /** Names the file of sites in errors. */
  readonly file: string;
  /** Default: the first site. */
  readonly root?: string;
  readonly backups: number;
  /** Without it, all round trips are equal. */
  readonly matrix?: RttMatrix;
}

export interface DeployedSite extends Pick<Place, 'parent' | 'backups' | 'report'> {
  readonly host: string;
  readonly conf: string;
}

/** For a feed whose volume is not known: about the median of those whose is, in megabytes an hour. */
const USUAL_SIZE = 100;

function rttOf(matrix: RttMatrix | undefined, hosts: readonly string[]): RoundTrips | undefined {
  if (!matrix) return undefined;
  const names = matrix.names?.map(hostName);
  if (!names && matrix.ms.length !== hosts.length) {
    throw new InputError(
      `${matrix.file} has ${matrix.ms.length} rows for ${hosts.length} sites. Name its hosts, or give one row for each site, in order.`,
    );
  }
  const absent = names && hosts.find((host) => !names.includes(host));
  if (absent) throw new InputError(`${matrix.file} has no row for a site. ${unknownName('host', absent, names)}`);
  return atRows(
    matrix,
    hosts,
    hosts.map((host, index) => names?.indexOf(host) ?? index),
  );
}

function rootOf(sites: readonly SiteRow[], { file, root }: DeploymentOptions): SiteRow {
  const top = root === undefined ? sites[0] : sites.find(({ host }) => host === hostName(root));
  if (!top)
    throw new InputError(
      unknownName(
        'root',
        root!,
        sites.map(({ host }) => host),
      ),
    );
  if (top.capacity < COST.parent) {
    throw new InputError(
      `${file}, line ${top.line}: the root, ${top.host}, needs a capacity of at least ${COST.parent}.`,
    );
  }
  for (const { line, host, capacity, feeds } of sites) {
    if (capacity > top.capacity) {
      throw new InputError(
        `${file}, line ${line}: ${host} has more capacity (${capacity}) than the root, ${top.host} (${top.capacity}). ` +
          'Lower it, or name another root with --root.',
      );
    }
    if (feeds.length === 0 && host !== top.host) {
      throw new InputError(`${file}, line ${line}: ${host} wants no feed. List its feeds, or write ANY.`);
    }
  }
  return top;
}

/** The sites join in the order of the file, and every property of the sound protocol is checked on the result. */
export async function deploy(sites: readonly SiteRow[], options: DeploymentOptions): Promise<DeployedSite[]> {
  const top = rootOf(sites, options);
  const names = [...new Set(sites.flatMap(({ feeds }) => feeds))].toSorted();
  if (names.length > MAX_FEEDS)
    throw new InputError(`${options.file} names ${names.length} feeds. The LDM has at most ${MAX_FEEDS}.`);
  const config = {
    ...DEFAULTS,
    root: top.host,
    backups: options.backups,
    sizes: names.map((name) => FEEDS[name as keyof typeof FEEDS] ?? USUAL_SIZE),
    rtt: rttOf(
      options.matrix,
      sites.map(({ host }) => host),
    ),
  };
  const members = sites.map(({ host: id, capacity, feeds }, index): Member => {
    const wants = feedSet(feeds.includes('ANY') ? names.keys() : feeds.map((feed) => names.indexOf(feed)));
    return id === top.host ? { id, capacity } : { id, capacity, wants, startAt: (index + 1) * PATIENCE };
  });
  const rests = restsFrom((sites.length - 1) * PATIENCE);
  const horizon = (sites.length + 1000) * PATIENCE;
  const properties = overlayProperties({ config, members, rests, quietAt: horizon });
  const scenario = defineScenario<Cluster>({
    name: 'ldmd',
    nodes: nodesOf(SOUND, config, members),
    network: { latency: (from, to) => roundTrip(config.rtt, from, to) / 2 },
    detector: DETECTOR,
    clockOffset: 0,
    horizon,
    observers: [rests, deliveries],
    properties: SOUND_PROPERTIES.map((label) => properties[label]),
  });
  const { world } = await runHolding(scenario);
  const topology = topologyOf(world);
  return sites.map(({ host }) => {
    const { parent, backups, report } = topology.get(host)!;
    return { host, parent, backups, report, conf: ldmdConf(world.nodes[host].context, names) };
  });
}
