import { constant, type FaultModel, InputError, type Observer, type System } from '../../harness/index.ts';
import { LONGEST_TIMER } from '../../machines/kit.ts';
import { bearer, channel, client, deliveryTime, sender, server } from '../../machines/repair/index.ts';
import { type Accounts, clientAccounts } from './accounts.ts';
import { serverLoad, traffic } from './load.ts';
import { repairProperties } from './properties.ts';
import { type Cluster, FILE, INTERVAL, lastStart, MAX_WAIT, SECOND, type Setting, type Version } from './setting.ts';

interface Assembled {
  readonly system: System<Cluster>;
  readonly accounts: Observer<Accounts, Cluster>;
  /** When the delivery ends. */
  readonly endsAt: number;
}

/** How long the channels take over one request of each client, and the largest answer to it. */
function queueTime({ clients, responseBlocks, uplink, downlink }: Setting, { drop }: FaultModel<Cluster>): number {
  // Where messages can be lost, a client may miss the whole broadcast.
  const largest = (loses: number): number => Math.min(drop ? FILE.length : loses, responseBlocks);
  return clients.reduce((sum, { loses }) => sum + uplink + downlink * largest(loses), 0);
}

/**
 * The rounds of the setting, after as many as it takes for the time-out to outlast any queue. A queue is longest if it
 * holds every request of every round, and a duplicate of each.
 */
function roundsOf({ servers, timeout, rounds }: Setting, queue: number): number {
  const perRound = 2 * servers.length * queue;
  let doublings = 0;
  while (timeout * (2 ** doublings - 1) < (doublings + rounds) * perRound) doublings++;
  if (timeout + (doublings + rounds) * perRound <= LONGEST_TIMER) return doublings + rounds;
  throw new InputError('The shared channels are too slow for so many clients: a queue could outlast any timer.');
}

/** The nodes and properties of a setting. */
export function assemble(setting: Setting, version: Version, faults: FaultModel<Cluster>): Assembled {
  const { clients, servers, modes, times, burst, responseBlocks, timeout, latency, uplink, downlink } = setting;
  const queue = queueTime(setting, faults);
  const rounds = roundsOf(setting, queue);
  if (lastStart(modes) > MAX_WAIT) {
    throw new InputError(
      `A back-off window closes after ${lastStart(modes) / SECOND} s. At most ${MAX_WAIT / SECOND} s can be simulated.`,
    );
  }
  const delivery = { bearer: 'bearer', file: FILE, burst, interval: INTERVAL, modes, servers: constant([...servers]) };
  const nodes: { -readonly [Id in keyof Cluster]: System<Cluster>['nodes'][Id] } = {
    sender: { machine: sender, input: delivery },
    bearer: { machine: bearer, input: { listeners: clients } },
  };
  for (const id of ['uplink', 'downlink'] as const) {
    if (setting[id] > 0) nodes[id] = { machine: version.channel ?? channel, input: { blockTime: setting[id] } };
  }
  const capacity = setting.capacity ?? Infinity;
  for (const id of servers) {
    const input = { file: FILE, times, capacity, responseBlocks, ...(downlink > 0 && { downlink: 'downlink' }) };
    nodes[id] = { machine: version.server ?? server, input };
  }
  for (const { id, tier } of clients) {
    const input = { id, tier, grace: INTERVAL, timeout, rounds, ...(uplink > 0 && { uplink: 'uplink' }) };
    nodes[id] = { machine: version.client ?? client, input, restart: 'snapshot', rearmTimers: true };
  }
  const accounts = clientAccounts(setting);
  const endsAt = deliveryTime(delivery);
  const until = endsAt + INTERVAL + lastStart(modes) + timeout + queue;
  // Enough for every round to time out, and for one server to do all the repairs one by one.
  const repairs = clients.length * Math.ceil(FILE.length / responseBlocks);
  const horizon = until + (2 * servers.length + 2 * repairs) * timeout * 2 ** (rounds - 1);
  const system: System<Cluster> = {
    nodes,
    workload: [{ at: 0, to: 'sender', event: { type: 'DELIVER' } }],
    network: { latency },
    faults: { until, ...faults },
    clockOffset: 0,
    horizon,
    observers: [accounts, traffic, ...(setting.meanLoad === undefined ? [] : [serverLoad])],
    properties: repairProperties({ ...setting, accounts, endsAt, allRounds: rounds }),
  };
  return { system, accounts, endsAt };
}
