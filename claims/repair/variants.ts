// The example with one thing changed. §5 sizes none of these cases, so most of their rows have no verdict.

import type { Params } from '../../harness/index.ts';
import { type BackOffMode, formatMode, sizeForPeak } from '../../machines/repair/index.ts';
import type { Claim, Experiment, Measurement } from '../kit/claim.ts';
import { numberText } from '../kit/format.ts';
import { agrees, measureMean } from '../kit/measure.ts';
import { answering, judge } from '../kit/verdict.ts';
import { type Audience, lastEnd, type Outcome, sample, timeoutOf } from '../../properties/repair/simulate.ts';
import { FINDINGS } from '../../properties/repair/findings.ts';
import { expectedLoad, type Period, periodText, plateausOf } from './expected-load.ts';
import { type Example, exampleOf, modesOf, sampling } from './params.ts';

/** A number that is taken from each run. */
interface Quantity extends Pick<Claim, 'id' | 'quantity' | 'unit' | 'exact' | 'note'> {
  readonly of: (outcome: Outcome) => number;
  /** Only where the paper says something of it. */
  readonly answer?: (measured: Measurement) => ReturnType<typeof answering>;
}

interface Change {
  readonly audience: Partial<Audience>;
  /** What is measured besides the peak. */
  readonly quantities?: readonly Quantity[];
}

function meanLoad(period: Period, exact: number, servers = 1): Quantity {
  return {
    id: 'mean-load',
    quantity: `Mean load of a server ${periodText(period)}`,
    unit: 'repairs',
    exact: exact / servers,
    of: (outcome) => outcome.meanLoad(...period) / servers,
  };
}

/** Other windows. The mean load is taken while both classes are at work, or if they never are, over the fast plateau. */
function underMode({ demand }: Example, mode: BackOffMode): Change {
  const { fast, slow } = plateausOf(demand, mode);
  const both: Period = [Math.max(fast[0], slow[0]), Math.min(fast[1], slow[1])];
  const periods = [both, fast].filter(([from, to]) => from < to).slice(0, 1);
  return {
    audience: { modes: formatMode(mode) },
    quantities: periods.map((period) => meanLoad(period, expectedLoad(demand, mode, period))),
  };
}

function widened(example: Example, factor: number): Change {
  const { mode, demand } = example;
  const [fastWindow, slowWindow] = [factor * mode.fastWindow, factor * mode.slowWindow];
  return underMode(example, { ...mode, fastWindow, slowOffset: fastWindow + demand.fast.seconds, slowWindow });
}

function exponential({ demand, mode }: Example): Change {
  const { fastWindow, slowOffset } = mode;
  // At a time t in the fast window the expected load is L(1 − exp(−t/D)).
  const unfilled = (time: number): number => Math.exp(-time / demand.fast.seconds);
  const [from, to] = [fastWindow / 3, fastWindow];
  const shortfall = (demand.fast.seconds * (unfilled(from) - unfilled(to))) / (to - from);
  const stragglers: Quantity = {
    id: 'stragglers',
    quantity: `Fast repairs still running at Y = ${numberText(slowOffset)} s`,
    unit: 'repairs',
    exact: (demand.load * (1 - unfilled(to))) / Math.E,
    of: (outcome) => outcome.repairs().filter(({ start, end }) => start < fastWindow && end > slowOffset).length,
  };
  return {
    audience: { exponential: true },
    quantities: [meanLoad([from, to], demand.load * (1 - shortfall)), stragglers],
  };
}

function strictThreshold({ demand, mode, isPapers }: Example): Change {
  const { fast, slow, load } = demand;
  const period = plateausOf(demand, mode).slow;
  // Both classes start in the slow window.
  const shared = { ...mode, fastWindow: mode.slowWindow, slowOffset: 0 };
  const exact = expectedLoad(demand, shared, [slow.seconds, mode.slowWindow]);
  const quantity: Quantity = {
    ...meanLoad(period, exact),
    note:
      `R3: this is the worst case, in which all ${fast.clients} fast clients lose exactly W and join the ${slow.clients} slow ones. ` +
      `The load rises evenly with their number, from ${load} if none does.`,
    answer: (measured) => answering(isPapers, `an average of ${load}`, judge(agrees(measured, load), FINDINGS.R3)),
  };
  return { audience: { mutant: 'strict-threshold' }, quantities: [quantity] };
}

function onServers({ demand, mode, audience, isPapers }: Example, servers: number): Change {
  const share: Quantity = {
    id: 'share',
    quantity: "The first server's share",
    unit: 'of the requests',
    exact: 1 / servers,
    of: (outcome) => outcome.repairs().filter(({ server }) => server === 's1').length / (audience.fast + audience.slow),
    answer: (measured) =>
      answering(isPapers, 'a random choice shares the load out', judge(agrees(measured, 1 / servers))),
  };
  return { audience: { servers }, quantities: [meanLoad(plateausOf(demand, mode).fast, demand.load, servers), share] };
}

function deadServer({ demand, mode, audience }: Example): Change {
  // The clients that chose the dead server come one time-out late.
  const from = demand.fast.seconds + timeoutOf(audience);
  const quantities = from < mode.fastWindow ? [meanLoad([from, mode.fastWindow], demand.load, 2)] : [];
  return { audience: { servers: 3, deadServers: 1 }, quantities };
}

const lastRepair: Quantity = {
  id: 'last-repair',
  quantity: 'End of the last repair',
  unit: 's',
  of: lastEnd,
};

/** `change` gives nothing if the parameters do not ask for this variant. */
function variant(
  id: string,
  section: string,
  title: string,
  change: (example: Example, params: Params) => Change | undefined,
): Experiment {
  return {
    title,
    async run(context) {
      const example = exampleOf(context.params);
      const changed = change(example, context.params);
      if (!changed) return { claims: [] };
      const { quantities = [] } = changed;
      const audience = { ...example.audience, ...changed.audience };
      const runs = await sample(audience, sampling(context, 0.2), (outcome) => ({
        peak: outcome.peak,
        values: quantities.map((quantity) => quantity.of(outcome)),
      }));
      const { load } = example.demand;
      const peaks = runs.map(({ peak }) => peak);
      const peak: Claim = {
        id: `${id}/peak`,
        quantity: `Peak load of the busiest server, under ${audience.modes}`,
        section,
        unit: 'repairs',
        measured: measureMean(peaks),
        note: `It stayed within ${load} in ${peaks.filter((value) => value <= load).length} of ${runs.length} runs.`,
      };
      const others = quantities.map((quantity, index): Claim => {
        const { of: _, answer, ...claim } = quantity;
        const measured = measureMean(runs.map(({ values }) => values[index]));
        return { ...claim, id: `${id}/${claim.id}`, section, measured, ...answer?.(measured) };
      });
      return { claims: [...others, peak] };
    },
  };
}

export const variants: readonly Experiment[] = [
  variant('own-mode', '§3.1', 'Your back-off mode', (example, params) =>
    params.repairMode ? underMode(example, modesOf(params, 'repairMode', 1)[0]) : undefined,
  ),
  variant('strict-threshold', '§4 and §5', 'An error rate of exactly W counts as slow', strictThreshold),
  variant('exponential', '§5', 'Exponential repair times with the same means', exponential),
  variant('no-gap', '§5', 'No gap between the windows: Y = X', (example) =>
    underMode(example, { ...example.mode, slowOffset: example.mode.fastWindow }),
  ),
  variant('one-window', '§4, case 2', 'One window for all: Y = 0 and Z = X', (example) =>
    underMode(example, { ...example.mode, slowOffset: 0, slowWindow: example.mode.fastWindow }),
  ),
  variant('overlap', '§4, case 4', 'Overlapping windows: Y = 0', (example) =>
    underMode(example, { ...example.mode, slowOffset: 0 }),
  ),
  variant('doubled', '§5', 'Windows doubled', (example) => widened(example, 2)),
  variant('tripled', '§5', 'Windows tripled', (example) => widened(example, 3)),
  ...[2, 3, 4].map((count) =>
    variant(`${count}-servers`, '§3.2', `${count} servers`, (example) => onServers(example, count)),
  ),
  variant('dead-server', '§3.2', '3 servers, one of them dead, with our fail-over', deadServer),
  variant(
    'planned',
    '§5',
    'Windows that size-repair chooses for a 99% chance of keeping to the load',
    ({ demand }) => ({
      audience: { modes: formatMode(sizeForPeak(demand, 0.99).mode) },
    }),
  ),
  variant('admission', '§5', 'Our admission control: a full server tells a client to come back', ({ demand }) => ({
    audience: { capacity: demand.load },
    quantities: [lastRepair],
  })),
];
