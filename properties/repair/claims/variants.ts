import { max } from 'simple-statistics';
import { formatMode, sizeForPeak } from '../../../machines/repair/index.ts';
import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureMean } from '../../claims/measure.ts';
import { type Audience, type Outcome, sample } from '../simulate.ts';
import { DEMAND, EXAMPLE, isAtMost, MAXIMUM, sampling, verdictOf } from './common.ts';

/** The example with one thing changed. */
interface Variant {
  readonly id: string;
  readonly title: string;
  readonly change: Partial<Audience>;
  /** The seconds in which the expected load is at its highest, and that load at one server. */
  readonly plateau?: readonly [from: number, to: number, load: number];
  /** The finding that it shows. */
  readonly note?: string;
  /** One more quantity, which the paper takes to be at most `limit`. */
  readonly extra?: Pick<Claim, 'id' | 'quantity' | 'paper' | 'exact' | 'unit'> & {
    readonly limit: number;
    readonly of: (outcome: Outcome) => number;
  };
}

const windows = (x: number, y: number, z: number): Partial<Audience> => ({
  modes: `backoff-mode:(1, ${x}, ${y}, ${z})`,
});

const onServers = (servers: number): Variant => ({
  id: `${servers}-servers`,
  title: `${servers} servers`,
  change: { servers },
  plateau: [10, 450, 20 / servers],
  extra: {
    id: 'share',
    quantity: 'Share of the requests that the first server gets',
    paper: `1/${servers}`,
    exact: 1 / servers,
    limit: 1 / servers,
    of: (outcome) => outcome.repairs().filter(({ server }) => server === 's1').length / (EXAMPLE.fast + EXAMPLE.slow),
  },
});

const VARIANTS: readonly Variant[] = [
  {
    id: 'exponential',
    title: 'Exponential repair times with the same means',
    change: { exponential: true },
    plateau: [150, 450, 20],
    extra: {
      id: 'stragglers',
      quantity: 'Fast repairs still running at Y = 460 s (R5)',
      paper: 'none',
      exact: 20 / Math.E,
      limit: 0,
      of: (outcome) => outcome.repairs().filter(({ start, end }) => start < 450 && end > 460).length,
    },
  },
  { id: 'no-gap', title: 'No gap, (1, 450, 450, 100)', change: windows(450, 450, 100), plateau: [10, 450, 20] },
  {
    id: 'one-window',
    title: 'One window, (1, 450, 0, 450)',
    change: windows(450, 0, 450),
    plateau: [20, 450, 11_000 / 450],
    note: 'R4: the loads of overlapping classes add.',
  },
  {
    id: 'overlap',
    title: 'Overlap, (1, 450, 0, 100)',
    change: windows(450, 0, 100),
    plateau: [20, 100, 40],
    note: 'R4: the loads of overlapping classes add.',
  },
  {
    id: 'strict-threshold',
    title: 'An error rate of exactly W counts as slow',
    change: { mutant: 'strict-threshold' },
    plateau: [480, 560, 110],
    note: "R3: section 4's rule puts every client of this audience in the 100 s window.",
  },
  { id: 'doubled', title: 'Windows doubled', change: windows(900, 910, 200), plateau: [10, 900, 10] },
  { id: 'tripled', title: 'Windows tripled', change: windows(1350, 1360, 300), plateau: [10, 1350, 20 / 3] },
  onServers(2),
  onServers(3),
  onServers(4),
  {
    id: 'dead-server',
    title: '3 servers, one of them dead, with fail-over',
    change: { servers: 3, deadServers: 1 },
    plateau: [35, 450, 10],
  },
  {
    id: 'planned',
    title: 'Windows sized by size-repair for 99%',
    change: { modes: formatMode(sizeForPeak(DEMAND, 0.99).mode) },
  },
  {
    id: 'admission',
    title: 'The server admits 20 and tells the rest to come back',
    change: { capacity: DEMAND.load },
    extra: {
      id: 'last-repair',
      quantity: 'End of the last repair',
      paper: 'by 460 + 100 + 20',
      unit: 's',
      limit: 580,
      of: (outcome) => max(outcome.repairs().map(({ end }) => end)),
    },
  },
];

/** With a smaller share of runs than this within the maximum, a variant does not keep the paper's promise either. */
const MOSTLY = 0.8;

function experiment({ id, title, change, plateau, note, extra }: Variant): Experiment {
  const working = (change.servers ?? 1) - (change.deadServers ?? 0);
  return {
    title,
    async run(context) {
      const runs = await sample({ ...EXAMPLE, ...change }, sampling(context, 0.2), (outcome) => ({
        peak: outcome.peak,
        load: plateau ? outcome.meanLoad(plateau[0], plateau[1]) / working : NaN,
        extra: extra?.of(outcome) ?? NaN,
      }));
      const held = runs.filter(({ peak }) => peak <= DEMAND.load).length;
      const claims: Claim[] = [];
      if (plateau) {
        const measured = measureMean(runs.map(({ load }) => load));
        claims.push({
          id: `${id}/mean-load`,
          quantity: `Mean load of a server from ${plateau[0]} to ${plateau[1]} s`,
          paper: `at most ${DEMAND.load}`,
          exact: plateau[2],
          measured,
          verdict: verdictOf(isAtMost(measured, DEMAND.load)),
          note,
        });
      }
      const isMostlyHeld = held >= MOSTLY * runs.length;
      claims.push({
        id: `${id}/peak`,
        quantity: 'Peak load of the busiest server',
        paper: MAXIMUM,
        measured: measureMean(runs.map(({ peak }) => peak)),
        verdict: isMostlyHeld ? 'qualified' : 'refuted',
        note: `With this change it stayed within ${DEMAND.load} in ${held} of ${runs.length} runs.`,
      });
      if (extra) {
        const { of: _, limit, ...claim } = extra;
        const measured = measureMean(runs.map((run) => run.extra));
        claims.push({ ...claim, id: `${id}/${extra.id}`, measured, verdict: verdictOf(isAtMost(measured, limit)) });
      }
      return { claims };
    },
  };
}

export const variants: readonly Experiment[] = VARIANTS.map(experiment);
