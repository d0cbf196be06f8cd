import {
  type Observer,
  progress,
  type Property,
  reachable,
  safety,
  termination,
  type World,
} from '../../harness/index.ts';
import { type BackOffMode, meanRepairTime, mostFastLosses } from '../../machines/repair/index.ts';
import type { Account, Accounts } from './accounts.ts';
import { average, serverLoad, traffic } from './load.ts';
import {
  type ClientId,
  type Cluster,
  FILE,
  HAIR,
  INTERVAL,
  lastStart,
  SECOND,
  type ServerId,
  type Setting,
} from './setting.ts';

interface Assumptions extends Setting {
  readonly accounts: Observer<Accounts, Cluster>;
  /** When the delivery ends. */
  readonly endsAt: number;
  /** `rounds`, and those that a client is given besides to outlast congestion. */
  readonly allRounds: number;
}

type W = World<Cluster>;

const SHORTEST_TIMER = 1;

const seconds = (ms: number): string => `${(ms / SECOND).toFixed(3)} s`;
const isAsking = ({ step }: W): boolean => step !== undefined && step.sent.length > 0;
const isFast = (mode: BackOffMode, { lost }: Account): boolean => lost <= mostFastLosses(mode, FILE.length);

function isWhole(blocks: readonly (string | null)[]): boolean {
  for (let index = 0; index < FILE.length; index++) if (blocks[index] !== FILE[index]) return false;
  return true;
}

function crashes({ faults }: W, id: string): number {
  return faults.filter(({ fault }) => fault.kind === 'crash' && fault.node === id).length;
}

/** From a client's own view of the end. */
function windowOf({ modes }: Assumptions, account: Account): [from: number, to: number] {
  const mode = modes[account.tier];
  const { fastWindow, slowOffset, slowWindow } = mode;
  return isFast(mode, account) ? [0, fastWindow * SECOND] : [slowOffset * SECOND, (slowOffset + slowWindow) * SECOND];
}

function requestProperties(given: Assumptions, each: ClientId[]): Property<Cluster>[] {
  const { servers, allRounds, timeout, uplink, downlink, endsAt } = given;
  const listed = new Set<string>(servers);
  const accountOf = (w: W, id: ClientId): Account => w.read(given.accounts).get(id)!;
  const ofRequests = (
    name: string,
    holds: (account: Account, w: W, id: ClientId) => boolean,
    explain: (account: Account) => string,
  ): Property<Cluster> =>
    safety<Cluster, ClientId>(name, (w, id) => !isAsking(w) || holds(accountOf(w, id), w, id), {
      each,
      explain: (w, id) => explain(accountOf(w, id)),
    });
  return [
    ofRequests(
      'S1 no request leaves before the end of delivery',
      ({ askedAt }) => askedAt >= endsAt,
      ({ askedAt }) => `it asked ${seconds(endsAt - askedAt)} early.`,
    ),
    ofRequests(
      "S2 a client's first request falls in the window of its class",
      (account, w, id) => {
        const [from, to] = windowOf(given, account);
        const waited = account.startedAt - account.endSeenAt;
        // A client that was down when its turn came asks when it is back.
        return waited >= from - HAIR && (waited <= Math.max(to, SHORTEST_TIMER) + HAIR || crashes(w, id) > 0);
      },
      (account) =>
        `it lost ${account.lost} of ${FILE.length} blocks and waited ${seconds(account.startedAt - account.endSeenAt)}, ` +
        `but its window is ${windowOf(given, account).map(seconds).join(' to ')}.`,
    ),
    ofRequests(
      'S3 a request goes to a listed server',
      ({ server }) => listed.has(server),
      ({ server }) => `it asked ${server}.`,
    ),
    ofRequests(
      'S4 a client has at most one repair in progress, and none if it lost nothing',
      ({ lost, wasImpatient }) => lost > 0 && !wasImpatient,
      ({ lost }) => (lost > 0 ? 'it asked again before an answer or a time-out.' : 'it has the whole file.'),
    ),
    ofRequests(
      'T2 a client tries each silent server once a round',
      ({ abandoned }) => abandoned < allRounds * servers.length,
      ({ abandoned }) => `it asks again after ${abandoned} time-outs.`,
    ),
    ofRequests(
      "S7 on shared channels, a client's retries grow only as the logarithm of its wait",
      ({ abandoned, startedAt, askedAt }) =>
        uplink + downlink === 0 ||
        abandoned < servers.length * (Math.log2((askedAt - startedAt + HAIR) / timeout + 1) + 1),
      ({ abandoned, startedAt, askedAt }) =>
        `it has asked again ${abandoned} times in ${seconds(askedAt - startedAt)}.`,
    ),
  ];
}

/** What holds of a repair that took one request of a fixed duration, in a run without faults. */
function timingProperties(given: Assumptions, each: ClientId[]): Property<Cluster>[] {
  const { modes, times, latency, uplink, downlink, endsAt } = given;
  // Two hops for `END`, two for the repair and one for each channel; and the back-off and the repair are timers.
  const slack = (4 + Math.sign(uplink) + Math.sign(downlink)) * latency[1] + 2 * SHORTEST_TIMER + HAIR;
  // At worst, a repair has waited for all that the channels were given.
  const queued = (w: W): number => w.read(traffic).uplink * uplink + w.read(traffic).downlink * downlink;
  const ofPlainRepairs = (name: string, deadline: (account: Account) => number): Property<Cluster> =>
    safety<Cluster, ClientId>(
      name,
      (w, id) => {
        if (w.step?.event.type !== 'REPAIR_RESPONSE' || w.faults.length > 0) return true;
        const account = w.read(given.accounts).get(id)!;
        return account.requests > 1 || w.now <= endsAt + deadline(account) + slack + queued(w);
      },
      { each },
    );
  const takesTurns = modes.map((mode) => {
    const longest = Math.max(times.short, meanRepairTime(times, mostFastLosses(mode, FILE.length)));
    return mode.slowOffset * SECOND >= mode.fastWindow * SECOND + longest;
  });
  return [
    ofPlainRepairs('S5 if Y leaves room for a fast repair, the fast class is done before the slow one starts', (a) =>
      takesTurns[a.tier] && isFast(modes[a.tier], a) ? modes[a.tier].slowOffset * SECOND : Infinity,
    ),
    ofPlainRepairs(
      'T1 a repair is over one repair time after its window closes',
      (account) => windowOf(given, account)[1] + meanRepairTime(times, account.lost),
    ),
  ];
}

function outcomeProperties({ servers, modes, rounds, endsAt }: Assumptions, each: ClientId[]): Property<Cluster>[] {
  const setbacks = (w: W, id: ClientId): number =>
    crashes(w, id) +
    w.faults.filter(({ fault }) => {
      if (fault.kind !== 'drop' && fault.kind !== 'delay') return false;
      const { from, to = id } = fault;
      // A fault between a channel and a server does not say whose message it struck.
      if (from === id || from === 'uplink' || to === 'downlink') return true;
      return to === id && (from === 'downlink' || servers.includes(from as ServerId));
    }).length;
  const mayFail = (w: W, id: ClientId): boolean =>
    servers.every((server) => crashes(w, server) > 0) || setbacks(w, id) >= rounds;
  const hasNotStarted = ({ nodes }: W, id: ClientId): boolean => {
    const { up, status, context } = nodes[id];
    return up && status === 'active' && context.attempt === 0;
  };
  return [
    progress<Cluster, ClientId>('P1 a client with losses starts by the end of the last window', {
      when: hasNotStarted,
      eventually: (w, id) => !hasNotStarted(w, id),
      within: endsAt + INTERVAL + lastStart(modes) + HAIR,
      each,
    }),
    safety<Cluster, ClientId>(
      'F1 a complete file is the one that was sent, whatever the broadcast lost',
      ({ nodes }, id) => {
        const { value, context } = nodes[id];
        return value !== 'complete' || isWhole(context.blocks);
      },
      { each },
    ),
    progress<Cluster, ClientId>('F2 a client completes its file while one listed server stays up', {
      eventually: (w, id) => {
        const { up, value } = w.nodes[id];
        return !up || value === 'complete' || (value === 'failed' && mayFail(w, id));
      },
      explain: ({ nodes }, id) => {
        const { value, context } = nodes[id];
        const plight = value === 'failed' ? 'has given up' : `is waiting for ${context.server || 'the end'}`;
        return `it lacks ${context.missing} of ${FILE.length} blocks and ${plight}.`;
      },
      each,
    }),
    termination<Cluster>('T2 every client ends as complete or failed, and the servers fall idle', {
      done: ({ nodes }) =>
        each.every((id) => !nodes[id].up || nodes[id].status === 'done') &&
        servers.every((id) => !nodes[id].up || nodes[id].matches('idle')),
    }),
    reachable<Cluster, ClientId>(
      'a file is repaired',
      ({ step, nodes }, id) => step?.event.type === 'REPAIR_RESPONSE' && nodes[id].value === 'complete',
      { each },
    ),
  ];
}

function loadProperty({ servers }: Setting, capacity: number): Property<Cluster> {
  return safety(
    'S6 no server has more repairs in progress than the stated maximum',
    ({ nodes }, id) => nodes[id].context.repairs.size <= capacity,
    {
      each: servers,
      explain: ({ nodes }, id) => `it has ${nodes[id].context.repairs.size}, and the maximum is ${capacity}.`,
    },
  );
}

/** Judged when the last repair ends. The repairs that outlast their window count as if they were inside it. */
function meanLoadProperty({ clients, servers, modes: [mode] }: Setting, meanLoad: number): Property<Cluster> {
  const allowed = meanLoad * servers.length * (mode.fastWindow + mode.slowWindow) * SECOND;
  // The record has an entry for the start of the run, and two for each repair.
  const endsLastRepair = (w: W): boolean =>
    w.step?.event.type === 'REPAIR_DONE' && w.read(serverLoad).changes.length > 2 * clients.length;
  const busyTime = (w: W): number => w.now * average(w.read(serverLoad), 0, w.now, (total) => total);
  return safety(
    "S8 the servers' mean load over the windows is within the stated average",
    (w) => !endsLastRepair(w) || busyTime(w) <= allowed * (1 + 1e-9),
    { explain: (w) => `it is ${((meanLoad * busyTime(w)) / allowed).toFixed(2)}, and not ${meanLoad}.` },
  );
}

export function repairProperties(given: Assumptions): Property<Cluster>[] {
  const each = given.clients.map(({ id }) => id);
  return [
    ...requestProperties(given, each),
    ...(given.times.exponential ? [] : timingProperties(given, each)),
    ...(given.capacity === undefined ? [] : [loadProperty(given, given.capacity)]),
    ...(given.meanLoad === undefined ? [] : [meanLoadProperty(given, given.meanLoad)]),
    ...outcomeProperties(given, each),
  ];
}
