// The paper's video server and its clients, on a network without latency.

import { defineScenario, type Fault, observer } from '../../harness/index.ts';
import { type Ask, grantor, holder, type Policy, usedKbps } from '../../machines/lease/index.ts';
import { idsOf, runHolding } from '../../properties/kit.ts';
import { type Cluster, isEvent } from '../../properties/lease/cluster.ts';
import { promises } from '../../properties/lease/promises.ts';
import { leaseProperties } from '../../properties/lease/properties.ts';
import { STREAM_KBPS } from '../../properties/lease/scenario.ts';

export const SECOND = 1000;
/** The server comes up after a minute, and the clients a minute later. */
const SERVER_UP = 60;
export const WATCH_FROM = 120;

/** Times are in seconds. */
interface Screening {
  readonly clients: number;
  /** Default: the paper's. */
  readonly streamKbps?: number;
  readonly lease: number;
  /** The lease that is granted once the server is loaded. Default: `lease`. */
  readonly shortLease?: number;
  /** What the clients ask for. Default: any. */
  readonly ask?: number;
  /** When the surviving clients stop watching. */
  readonly until: number;
}

/** What the server did. Times are in seconds. */
export interface Log {
  /** Each change in the bandwidth in use. */
  readonly rates: { readonly at: number; readonly kbps: number }[];
  readonly grants: { readonly at: number; readonly duration: number }[];
  /** When it first closed a stream of each holder. */
  readonly closedAt: Record<string, number>;
  /** The time of each message that it handled or sent. */
  readonly messages: number[];
}

const serverLog = observer<Log, Cluster>(
  () => ({ rates: [{ at: 0, kbps: 0 }], grants: [], closedAt: {}, messages: [] }),
  (log, { step, nodes, now, read }) => {
    if (step?.node !== 'grantor') return;
    const at = now / SECOND;
    const kbps = usedKbps(nodes.grantor.context);
    if (kbps !== log.rates.at(-1)!.kbps) log.rates.push({ at, kbps });
    for (const account of read(promises).closed) log.closedAt[account.holder] ??= at;
    if (step.kind === 'message') log.messages.push(at);
    for (const { event } of step.sent) {
      log.messages.push(at);
      if (isEvent(event, 'GRANT')) log.grants.push({ at, duration: event.duration / SECOND });
    }
  },
);

/** Prepares a screening. The function that it returns runs it with some faults, under all the properties of `lease`. */
export function screening(given: Screening): (faults?: readonly Fault[]) => Promise<Log> {
  const { clients, streamKbps = STREAM_KBPS, lease, shortLease = lease, until } = given;
  const holders = idsOf('h', clients);
  // There is room for one more stream. A lone client leaves the server light, and several together make it loaded.
  const policy: Policy = {
    minLease: Math.round(shortLease * SECOND),
    maxLease: lease * SECOND,
    streamKbps,
    capacityKbps: (clients + 1) * streamKbps,
    loadedAt: 0.6,
    turn: Infinity,
  };
  const timing = { retry: lease * SECOND, backOff: until * SECOND, drift: 0 };
  const ask: Ask['duration'] = given.ask === undefined ? 'any' : given.ask * SECOND;
  const scenario = defineScenario<Cluster>({
    name: 'lease:measured',
    nodes: {
      grantor: { machine: grantor, input: { policy }, startAt: SERVER_UP * SECOND },
      ...Object.fromEntries(
        holders.map((id) => [id, { machine: holder, input: { config: { id, grantor: 'grantor', ask, ...timing } } }]),
      ),
    },
    workload: holders.flatMap((to) => [
      { at: WATCH_FROM * SECOND, to, event: { type: 'WATCH' as const } },
      { at: until * SECOND, to, event: { type: 'STOP' as const } },
    ]),
    network: { latency: 0 },
    faults: {
      until: until * SECOND,
      crash: { max: clients, nodes: holders },
      delay: { max: 2, by: [0, lease * SECOND] },
    },
    clockOffset: 0,
    horizon: (until + 2 * lease) * SECOND,
    observers: [promises, serverLog],
    properties: leaseProperties({ holders, policy, ...timing, maxLatency: 0 }),
  });
  return async (faults = []) => {
    const { skipped, world } = await runHolding(scenario, { faults });
    if (skipped.length === 0) return world.read(serverLog);
    throw new Error(`A measured run of lease failed. ${skipped[0].reason}`);
  };
}

export function kill(node: string, at: number): Fault {
  return { kind: 'crash', node, at: at * SECOND };
}

export function rateAt({ rates }: Log, time: number): number {
  return rates.findLast(({ at }) => at <= time)!.kbps;
}

/** The kilobits streamed up to a time. */
export function volume({ rates }: Log, until: number): number {
  return rates.reduce(
    (total, { at, kbps }, index) => total + kbps * Math.max(0, Math.min(until, rates[index + 1]?.at ?? until) - at),
    0,
  );
}
