import { constant, type FaultModel, InputError, type Observer, type System } from '../../harness/index.ts';
import { bearer, client, deliveryTime, sender, server } from '../../machines/repair/index.ts';
import { type Accounts, clientAccounts } from './accounts.ts';
import { repairProperties } from './properties.ts';
import { type Cluster, FILE, INTERVAL, lastStart, MAX_WAIT, SECOND, type Setting, type Version } from './setting.ts';

interface Assembled {
  readonly system: System<Cluster>;
  readonly accounts: Observer<Accounts, Cluster>;
  /** When the delivery ends. */
  readonly endsAt: number;
}

/** The nodes and properties of a setting. */
export function assemble(setting: Setting, version: Version, faults: FaultModel<Cluster>): Assembled {
  const { clients, servers, modes, times, burst, responseBlocks, timeout, rounds, latency } = setting;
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
  const capacity = setting.capacity ?? Infinity;
  for (const id of servers) {
    nodes[id] = { machine: version.server ?? server, input: { file: FILE, times, capacity, responseBlocks } };
  }
  for (const { id, tier } of clients) {
    const input = { id, tier, grace: INTERVAL, timeout, rounds };
    nodes[id] = { machine: version.client ?? client, input, restart: 'snapshot', rearmTimers: true };
  }
  const accounts = clientAccounts(setting);
  const endsAt = deliveryTime(delivery);
  const until = endsAt + INTERVAL + lastStart(modes) + timeout;
  // Enough for every round to time out, and for one server to do all the repairs one by one.
  const repairs = clients.length * Math.ceil(FILE.length / responseBlocks);
  const horizon = until + (rounds * servers.length + 2 * repairs) * timeout;
  const system: System<Cluster> = {
    nodes,
    workload: [{ at: 0, to: 'sender', event: { type: 'DELIVER' } }],
    network: { latency },
    faults: { until, ...faults },
    clockOffset: 0,
    horizon,
    observers: [accounts],
    properties: repairProperties({ ...setting, accounts, endsAt }),
  };
  return { system, accounts, endsAt };
}
