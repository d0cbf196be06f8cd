import type { Claim, Experiment, Figure } from '../../claims/claim.ts';
import { STREAM_KBPS } from '../scenario.ts';
import { kill, type Log, rateAt, screening, volume, WATCH_FROM } from './video.ts';

const KILLED_AT = 600;
const END = 900;
const LEASES = [10, 30, 60, 120, 180, 240, 300, 600];
/** The paper does not report its lease. */
const SHOWN = 60;
/** A lease that outlasts the experiment is never renewed and never runs out, which is to have none. */
const NO_LEASE = 3600;
const PAPER_SAVING = 40;

function twoOfFiveKilled(lease: number): Promise<Log> {
  return screening({ clients: 5, lease, until: END + 1 })([kill('h4', KILLED_AT), kill('h5', KILLED_AT)]);
}

/** Renewals go out every half lease, and one that is due at the very moment of the kill does not. */
function exactSaving(lease: number): number {
  const half = lease / 2;
  const closesAt = WATCH_FROM + (Math.ceil((KILLED_AT - WATCH_FROM) / half) - 1) * half + lease;
  return (100 * 2 * Math.max(0, END - closesAt)) / (5 * (END - WATCH_FROM));
}

function timeline(logs: Readonly<Record<string, Log>>): Figure {
  return {
    id: 'figure-2',
    title: 'Figure 2: the network load, with two of five clients killed at minute 10',
    rows: Object.entries(logs).flatMap(([leases, log]) =>
      [...new Set([...log.rates.map(({ at }) => at).filter((at) => at < END), END])].map((at) => ({
        leases,
        minute: at / 60,
        kbps: rateAt(log, at),
      })),
    ),
    plot: (Plot, rows) => ({
      x: { label: 'Minute' },
      y: { label: 'kbps', grid: true, zero: true },
      color: { legend: true, domain: Object.keys(logs) },
      marks: [Plot.lineY(rows, { x: 'minute', y: 'kbps', stroke: 'leases', curve: 'step-after' })],
    }),
  };
}

export const bandwidth: Experiment = {
  title: 'Five streams, two clients killed',
  async run() {
    const without = await twoOfFiveKilled(NO_LEASE);
    const logs = new Map<number, Log>();
    for (const lease of LEASES) logs.set(lease, await twoOfFiveKilled(lease));
    const shown = logs.get(SHOWN)!;

    const rate = (id: string, quantity: string, value: number, streams: number): Claim => ({
      id: `rate/${id}`,
      quantity,
      paper: `${streams} × ${STREAM_KBPS}`,
      unit: 'kbps',
      exact: streams * STREAM_KBPS,
      measured: { value, samples: 1 },
      verdict: value === streams * STREAM_KBPS ? 'reproduced' : 'refuted',
    });
    const fall = 100 * (1 - rateAt(shown, END) / rateAt(without, END));
    const savings = [...logs].map(([lease, log]): Claim => {
      const value = 100 * (1 - volume(log, END) / volume(without, END));
      return {
        id: `saving/${lease}`,
        quantity: `Traffic saved over the 15 minutes, with leases of ${lease} s`,
        paper: `${PAPER_SAVING}`,
        unit: '%',
        exact: exactSaving(lease),
        measured: { value, samples: 1 },
        verdict: value >= PAPER_SAVING ? 'reproduced' : 'refuted',
        note: `L1: the two streams close at ${log.closedAt.h5} s.`,
      };
    });
    const claims: Claim[] = [
      rate('before', 'Rate before the kill', rateAt(shown, KILLED_AT - 1), 5),
      rate('without', 'Rate at minute 15, without leases', rateAt(without, END), 5),
      rate('with', `Rate at minute 15, with leases of ${SHOWN} s`, rateAt(shown, END), 3),
      {
        id: 'rate/fall',
        quantity: 'Fall in the rate, once both leases have run out',
        paper: `${PAPER_SAVING}`,
        unit: '%',
        exact: (100 * 2) / 5,
        measured: { value: fall, samples: 1 },
        verdict: Math.abs(fall - PAPER_SAVING) < 1e-9 ? 'reproduced' : 'refuted',
      },
      ...savings,
    ];
    return { claims, figures: [timeline({ [`${SHOWN} s`]: shown, '300 s': logs.get(300)!, none: without })] };
  },
};
