import type { Claim, Experiment, Figure } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { measureMean } from '../kit/measure.ts';
import { answering, judge } from '../kit/verdict.ts';
import { hasValues, idsOf } from '../../properties/kit.ts';
import { EXPERIMENT, type PARAMS, paramsOf } from './params.ts';
import { kill, type Log, rateAt, screening, volume, WATCH_FROM } from './video.ts';

type Given = typeof PARAMS;

const minute = (seconds: number): string => `minute ${numberText(seconds / 60)}`;

/** The first holders are killed, and the others watch at least until those leases have run out. */
function screenKills({ holders, killed, streamKbps, killedAt }: Given, lease: number, until: number): Promise<Log> {
  const screen = screening({ clients: holders, streamKbps, lease, until: until + 1 });
  return screen(idsOf('h', killed).map((id) => kill(id, killedAt)));
}

/** Renewals go out every half lease, and one that is due at the very moment of the kill does not. */
function exactSaving({ holders, killed, killedAt, measuredUntil }: Given, lease: number): number {
  const half = lease / 2;
  const closesAt = WATCH_FROM + (Math.ceil((killedAt - WATCH_FROM) / half) - 1) * half + lease;
  return (100 * killed * Math.max(0, measuredUntil - closesAt)) / (holders * (measuredUntil - WATCH_FROM));
}

function timeline({ holders, killed, killedAt, measuredUntil: end }: Given, logs: readonly [string, Log][]): Figure {
  const names = logs.map(([name]) => name);
  return {
    id: 'figure-2',
    title: `Figure 2: the network load, with ${killed} of ${holders} clients killed at ${minute(killedAt)}`,
    rows: logs.flatMap(([leases, log]) =>
      [...new Set([...log.rates.map(({ at }) => at).filter((at) => at < end), end])].map((at) => ({
        leases,
        minute: at / 60,
        kbps: rateAt(log, at),
      })),
    ),
    plot: (Plot, rows) => ({
      x: { label: 'Time (minutes)' },
      y: { label: 'Network load (kbps)', grid: true, zero: true },
      color: { legend: true, domain: names },
      // The lines coincide until the kill, so each is thinner than the one below it.
      marks: names.map((name, index) =>
        Plot.lineY(
          rows.filter(({ leases }) => leases === name),
          {
            x: 'minute',
            y: 'kbps',
            stroke: 'leases',
            curve: 'step-after',
            strokeWidth: 3 * (names.length - index) - 1.5,
          },
        ),
      ),
    }),
  };
}

function rateClaims(given: Given, without: Log, logs: ReadonlyMap<number, Log>): Claim[] {
  const { holders, killed, streamKbps, killedAt, measuredUntil, leases } = given;
  const isPapers = hasValues(given, EXPERIMENT);
  const claim = (
    id: string,
    quantity: string,
    paper: string,
    unit: string,
    exact: number,
    values: number[],
  ): Claim => ({
    id: `rate/${id}`,
    quantity,
    section: '§6',
    ...answering(isPapers, paper, judge(values.every((value) => Math.abs(value - exact) < 1e-9))),
    unit,
    exact,
    measured: measureMean(values),
  });
  const all = holders * streamKbps;
  const before = [...logs.values()].map((log) => rateAt(log, killedAt - 1));
  const after = [...logs].map(([lease, log]) => rateAt(log, killedAt + lease));
  const unleased = rateAt(without, measuredUntil);
  const falls = after.map((rate) => 100 * (1 - rate / unleased));
  const waits = [...logs.values()].map(({ closedAt }) => closedAt.h1 - killedAt);
  const range = (values: readonly number[]): string => `${Math.min(...values)} to ${Math.max(...values)} s`;
  const once = "once the dead clients' leases have run out";
  return [
    claim('before', 'Rate before the kill', '5 × 1,482 = 7,410 kbps', 'kbps', all, before),
    claim(
      'without',
      `Rate at ${minute(measuredUntil)}, without leases`,
      'the dead clients keep their streams',
      'kbps',
      all,
      [unleased],
    ),
    claim('with', `Rate ${once}`, 'their two streams are released', 'kbps', (holders - killed) * streamKbps, after),
    {
      ...claim('fall', `Fall in the rate, ${once}`, '40% of 7,410 kbps', '%', (100 * killed) / holders, falls),
      note: `The paper does not report its lease. With leases of ${range(leases)}, the fall comes ${range(waits)} after the kill.`,
    },
  ];
}

export const bandwidth: Experiment = {
  title: "The paper's experiment: some clients are killed while they watch",
  async run({ params }) {
    const given = paramsOf(params);
    const { killedAt, measuredUntil: end } = given;
    const leases = given.leases.toSorted((a, b) => a - b);
    // A lease that outlasts the experiment is never renewed and never runs out, which is to have none.
    const without = await screenKills(given, 4 * end, end);
    const logs = new Map<number, Log>();
    for (const lease of leases) logs.set(lease, await screenKills(given, lease, Math.max(end, killedAt + lease)));
    const savings = [...logs].map(([lease, log]): Claim => ({
      id: `saving/${lease}`,
      quantity: `Traffic saved up to ${minute(end)}, with leases of ${lease} s`,
      section: '§6',
      unit: '%',
      exact: exactSaving(given, lease),
      measured: { value: 100 * (1 - volume(log, end) / volume(without, end)), samples: 1 },
      note: `The dead clients' streams close at ${log.closedAt.h1} s.`,
    }));
    const shown = new Set([0.25, 0.75].map((share) => leases[Math.floor(share * leases.length)]));
    const lines = [...shown].map((lease): [string, Log] => [`leases of ${lease} s`, logs.get(lease)!]);
    return {
      claims: [...rateClaims(given, without, logs), ...savings],
      figures: [timeline(given, [...lines, ['no leases', without]])],
    };
  },
};
