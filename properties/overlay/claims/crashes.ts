import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureMean, measureShare } from '../../claims/measure.ts';
import { AS_PUBLISHED } from '../cluster.ts';
import { benchFor } from './trial.ts';
import { bySign, columns } from './verdict.ts';

const RELAYS = 50;
const CRASHED = [0, 1, 2, 3, 5, 10, 15];
const ROUNDS = CRASHED.map((crashed) => ({ batch: 'large' as const, crashed }));

export const crashes: Experiment = {
  title: 'Latency as relays crash',
  async run(context) {
    const bench = benchFor(context);
    const builds: (readonly number[])[] = [];
    for (let build = 0; build < bench.builds; build++) {
      builds.push((await bench.measure({ version: AS_PUBLISHED, relays: RELAYS, build, rounds: ROUNDS })).latencies);
      context.progress((build + 1) / bench.builds);
    }
    const change = (round: number): Claim => {
      const measured = measureMean(builds.map((latencies) => latencies[round] - latencies[0]));
      return {
        id: `crashes/${CRASHED[round]}`,
        quantity: `Change in mean latency after ${CRASHED[round]} of ${RELAYS} relays have crashed in turn`,
        paper: 'below 0',
        unit: 'ms',
        measured,
        ...bySign(measured, -1),
      };
    };
    const rises = measureShare(builds.filter(([before, after]) => after > before).length, builds.length);
    return {
      claims: [
        change(CRASHED.indexOf(5)),
        change(CRASHED.length - 1),
        {
          id: 'crashes/rises',
          quantity: 'Share of first crashes that raise the mean latency',
          paper: 'a crash lowers it',
          measured: rises,
          verdict: rises.value > 0 ? 'refuted' : 'reproduced',
        },
        {
          id: 'crashes/level',
          quantity: `Mean latency of ${RELAYS} relays before any crash, with batches of 1 s`,
          paper: 'about 73 s',
          unit: 'ms',
          measured: measureMean(builds.map(([before]) => before)),
          verdict: 'not reproducible',
          note: 'It grows with the size of a batch, which the paper does not give.',
        },
      ],
      figures: [
        {
          id: 'crashes',
          title: `Mean latency of the survivors among ${RELAYS} relays`,
          rows: CRASHED.map((crashed, round) => ({
            crashed,
            ...columns(measureMean(builds.map((all) => all[round]))),
          })),
          plot: (Plot, rows) => ({
            y: { label: 'latency (ms)', grid: true },
            marks: [
              Plot.areaY(rows, { x: 'crashed', y1: 'low', y2: 'high', fillOpacity: 0.15 }),
              Plot.line(rows, { x: 'crashed', y: 'mean', marker: true }),
            ],
          }),
        },
      ],
    };
  },
};
