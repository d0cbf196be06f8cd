import { randomLcg } from 'd3-random';
import { max } from 'simple-statistics';
import type { Fault } from '../../harness/index.ts';
import type { Claim, Experiment } from '../kit/claim.ts';
import { measureMean } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { FINDINGS } from '../../properties/lease/findings.ts';
import { paramsOf } from './params.ts';
import { kill, screening, SECOND, WATCH_FROM } from './video.ts';

/** Clocks are read to the millisecond, and a difference of two times in seconds has rounding errors. */
const toMillisecond = (seconds: number): number => Math.round(seconds * SECOND) / SECOND;

/** The distinct times that are these shares of a lease. */
const sharesOf = (lease: number, shares: readonly number[]): number[] => [
  ...new Set(shares.map((share) => toMillisecond(share * lease))),
];

function slow(type: string, nth: number, seconds: number): Fault {
  return { kind: 'delay', from: 'h1', to: 'grantor', type, nth, by: Math.round(seconds * SECOND) };
}

export const slowLinks: Experiment = {
  title: 'One client on a slow link',
  async run({ params }) {
    const { lease, delayShares } = paramsOf(params);
    const screen = screening({ clients: 1, lease, until: WATCH_FROM + 3 * lease });
    const diesAt = WATCH_FROM + lease / 2;
    const diesRenewing: Fault = { kind: 'crash', node: 'h1', at: { enters: 'watching.holding.renewing', nth: 1 } };
    const bound = { section: '§3', paper: `at most the lease, ${lease} s`, unit: 's' };
    const fromCrash: Claim[] = [];
    const fromGrant: number[] = [];
    for (const delay of sharesOf(lease, delayShares)) {
      const { closedAt, grants } = await screen(delay > 0 ? [slow('RENEW', 1, delay), diesRenewing] : [diesRenewing]);
      const value = toMillisecond(closedAt.h1 - diesAt);
      fromGrant.push(toMillisecond(closedAt.h1 - grants.at(-1)!.at));
      fromCrash.push({
        id: `unnoticed/${delay}`,
        quantity: `Time from a crash until its stream closes, if the last renewal takes ${delay} s to arrive`,
        ...bound,
        exact: lease + delay,
        measured: { value, samples: 1 },
        ...judge(value <= lease, FINDINGS.L2),
        ...(value > lease && { note: 'L2: the bound holds if it is counted from the last grant.' }),
      });
    }

    const delay = toMillisecond(0.6 * lease);
    const log = await screen([slow('RENEW', 1, delay), slow('REQUEST', 2, delay)]);
    const reopenedAt = log.rates.find(({ at, kbps }) => at >= log.closedAt.h1 && kbps > 0)!.at;
    const claims: Claim[] = [
      {
        id: 'unnoticed/from-grant',
        quantity: "Time from a dead client's last grant until its stream closes, at each of the delays below",
        ...bound,
        exact: lease,
        measured: measureMean(fromGrant),
        ...judge(max(fromGrant) <= lease),
      },
      ...fromCrash,
      {
        id: 'late-renewal',
        quantity: `Break in a live client's stream, if its messages take ${delay} s`,
        section: '§3',
        unit: 's',
        measured: { value: reopenedAt - log.closedAt.h1, samples: 1 },
        note: 'L6: the paper asks for leases that are long enough for a renewal to arrive, and this one is not.',
      },
    ];
    return { claims };
  },
};

const CLIENTS = 5;
const KILLS = 150;

/** With a server that grants `lease` until it is loaded, and `granted` from then on. */
async function loadClaims(lease: number, granted: number, random: () => number): Promise<Claim[]> {
  // By then every lease that was granted before the server became loaded has run out.
  const settled = WATCH_FROM + lease;
  const until = settled + granted;
  const screen = screening({ clients: CLIENTS, lease, shortLease: granted, until });
  const unnoticed = async (at: number): Promise<number> => (await screen([kill('h1', at)])).closedAt.h1 - at;
  const waits: number[] = [];
  while (waits.length < KILLS) waits.push(await unnoticed(settled + (random() * granted) / 2));
  const messages = (await screen()).messages.filter((at) => at >= settled && at < until).length;
  const leases = `leases ${granted < lease ? 'shortened to' : 'of'} ${granted} s`;
  return [
    {
      id: `load/detection/${granted}`,
      quantity: `Mean time to notice a crash at a random moment, with ${leases}`,
      section: '§3 and §6',
      paper: `never more than the lease, ${granted} s`,
      unit: 's',
      exact: 0.75 * granted,
      measured: measureMean(waits),
      ...judge(toMillisecond(max(waits)) <= granted),
    },
    {
      id: `load/messages/${granted}`,
      quantity: `Messages of each client, with ${leases}`,
      section: '§6',
      unit: 'a minute',
      exact: (60 * 4) / granted,
      measured: { value: (60 * messages) / CLIENTS / granted, samples: 1 },
    },
  ];
}

export const underLoad: Experiment = {
  title: `Shorter leases under load, for ${CLIENTS} clients`,
  async run({ seed, params, progress }) {
    const { lease, shortShares } = paramsOf(params);
    const random = randomLcg(seed);
    const lengths = sharesOf(lease, [1, ...shortShares]).toSorted((a, b) => b - a);
    const claims: Claim[] = [];
    for (const [index, granted] of lengths.entries()) {
      claims.push(...(await loadClaims(lease, granted, random)));
      progress(index / lengths.length);
    }
    const [shortLease, killedAt] = [lengths.at(-1)!, WATCH_FROM + 1];
    const screen = screening({ clients: CLIENTS, lease, shortLease, until: WATCH_FROM + lease });
    const { closedAt } = await screen([kill('h1', killedAt)]);
    claims.push({
      id: 'load/early',
      quantity: `Time to notice a crash one second after the server starts to grant ${shortLease} s`,
      section: '§4 and §6',
      unit: 's',
      exact: lease - 1,
      measured: { value: closedAt.h1 - killedAt, samples: 1 },
      note: 'A lease that was granted before the load came runs its course, as §4 demands.',
    });
    return { claims };
  },
};
