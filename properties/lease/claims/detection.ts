import { randomLcg } from 'd3-random';
import { max } from 'simple-statistics';
import type { Fault } from '../../../harness/index.ts';
import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureMean } from '../../claims/measure.ts';
import { kill, rateAt, screening, SECOND, WATCH_FROM } from './video.ts';

/** The paper's own example of a lease: ten minutes. */
const LEASE = 600;
const SHORT_LEASE = 60;

function slow(type: string, nth: number, seconds: number): Fault {
  return { kind: 'delay', from: 'h1', to: 'grantor', type, nth, by: seconds * SECOND };
}

export const slowLinks: Experiment = {
  title: 'One client on a slow link',
  async run() {
    const screen = screening({ clients: 1, lease: LEASE, until: WATCH_FROM + 3 * LEASE });
    const renewsAt = WATCH_FROM + LEASE / 2;
    const diesRenewing: Fault = { kind: 'crash', node: 'h1', at: { enters: 'watching.holding.renewing', nth: 1 } };
    const claims: Claim[] = [];
    for (const delay of [0, 3, 180]) {
      const { closedAt } = await screen(delay > 0 ? [slow('RENEW', 1, delay), diesRenewing] : [diesRenewing]);
      const value = closedAt.h1 - renewsAt;
      claims.push({
        id: `unnoticed/${delay}`,
        quantity: `Time that a crash goes unnoticed, if the last renewal takes ${delay} s to arrive`,
        paper: `at most the lease, ${LEASE}`,
        unit: 's',
        exact: LEASE + delay,
        measured: { value, samples: 1 },
        verdict: value <= LEASE ? 'reproduced' : 'refuted',
        ...(value > LEASE && { note: 'L2: the bound is the lease plus the one-way delay.' }),
      });
    }

    const delay = 0.6 * LEASE;
    const log = await screen([slow('RENEW', 1, delay), slow('REQUEST', 2, delay)]);
    const gap = log.rates.find(({ at, kbps }) => at >= log.closedAt.h1 && kbps > 0)!.at - log.closedAt.h1;
    claims.push({
      id: 'late-renewal',
      quantity: `Break in a live client's stream, if its messages take ${delay} s`,
      paper: 'none, if it renews before the lease ends',
      unit: 's',
      measured: { value: gap, samples: 1 },
      verdict: rateAt(log, WATCH_FROM + LEASE) > 0 ? 'reproduced' : 'qualified',
      note: 'L6: the renewal has to arrive before the lease ends, not only to leave.',
    });
    return { claims };
  },
};

export const bounds: Experiment = {
  title: 'The bounds on a grant',
  async run() {
    const { grants } = await screening({
      clients: 1,
      lease: LEASE,
      shortLease: SHORT_LEASE,
      ask: SHORT_LEASE,
      until: 130,
    })();
    const [{ duration }] = grants;
    const claim: Claim = {
      id: 'bounds',
      quantity: `Grant to a client that asks for LMIN = ${SHORT_LEASE} s`,
      paper: 'up to the request (section 3), but below it and above LMIN (section 4)',
      unit: 's',
      measured: { value: duration, samples: 1 },
      verdict: duration > SHORT_LEASE || duration <= 0 ? 'refuted' : 'qualified',
      note: 'L4: no grant meets both sections. The bounds have to be read as inclusive.',
    };
    return { claims: [claim] };
  },
};

const KILLS = 150;

export const underLoad: Experiment = {
  title: 'Shorter leases under load',
  async run({ seed, progress }) {
    const random = randomLcg(seed);
    // By then every lease that was granted before the server became loaded has run out.
    const settled = WATCH_FROM + LEASE;
    const until = settled + LEASE / 2;
    const measure = async (shortLease: number): Promise<{ waits: number[]; perMinute: number; early: number }> => {
      const screen = screening({ clients: 5, lease: LEASE, shortLease, until });
      const unnoticed = async (at: number): Promise<number> => (await screen([kill('h1', at)])).closedAt.h1 - at;
      const waits: number[] = [];
      while (waits.length < KILLS) waits.push(await unnoticed(settled + (random() * LEASE) / 2));
      const { messages } = await screen();
      const perMinute = (60 * messages.filter((at) => at >= settled && at < until).length) / 5 / (until - settled);
      return { waits, perMinute, early: await unnoticed(WATCH_FROM + 1) };
    };
    const fixed = await measure(LEASE);
    progress(0.2);
    const shortened = await measure(SHORT_LEASE);

    const detection = (id: string, lease: number, { waits }: typeof fixed): Claim => ({
      id: `load/detection-${id}`,
      quantity: `Mean time to notice a crash at a random moment, with ${id} leases of ${lease} s`,
      paper: `at most ${lease}`,
      unit: 's',
      exact: 0.75 * lease,
      measured: measureMean(waits),
      verdict: max(waits) <= lease ? 'reproduced' : 'refuted',
    });
    const claims: Claim[] = [
      detection('fixed', LEASE, fixed),
      detection('shortened', SHORT_LEASE, shortened),
      {
        id: 'load/messages',
        quantity: 'Messages a minute for each client, with shortened leases',
        paper: 'no cost is named',
        exact: (60 * 4) / SHORT_LEASE,
        measured: { value: shortened.perMinute, samples: 1 },
        verdict: shortened.perMinute > fixed.perMinute ? 'qualified' : 'reproduced',
        note: `Fixed leases take ${fixed.perMinute}: faster detection is paid for in renewals.`,
      },
      {
        id: 'load/early',
        quantity: 'Time to notice a crash one second after the server becomes loaded',
        paper: 'as soon as possible',
        unit: 's',
        exact: LEASE - 1,
        measured: { value: shortened.early, samples: 1 },
        verdict: shortened.early <= SHORT_LEASE ? 'reproduced' : 'qualified',
        note: 'A lease that was granted before the load came has to run its course.',
      },
    ];
    return { claims };
  },
};
