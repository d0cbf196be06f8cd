import { join } from 'node:path';
import { expect, test } from 'vitest';
import { conduct } from '../../../properties/claims/conduct.ts';
import { claims } from '../../../properties/overlay/claims/index.ts';
import { benchFor, ONE_OF_EACH } from '../../../properties/overlay/claims/trial.ts';
import { bySign } from '../../../properties/overlay/claims/verdict.ts';
import { AS_PUBLISHED } from '../../../properties/overlay/cluster.ts';
import { scratch, writeFiles } from '../../support/cli.ts';

const context = (params) => ({ seed: 1, params, progress: () => {} });

test('latency is half the round trip plus transmission at 10 Mbit/s', async () => {
  const folder = scratch();
  writeFiles(folder, { 'rtt.csv': '0,80\n80,0\n' });
  const bench = benchFor(context({ rtt: join(folder, 'rtt.csv') }));
  // 4,500 MB an hour is 10 Mbit/s, so a batch takes as long to send as it took to produce.
  const trial = { version: AS_PUBLISHED, relays: 1, build: 0, rounds: ONE_OF_EACH, config: { sizes: [4500] } };
  expect((await bench.measure(trial)).latencies).toEqual([40 + 10, 40 + 1000]);
});

test.each([
  [[1, 3], 'reproduced'],
  [[-3, -1], 'refuted'],
  [[-1, 3], 'not reproducible'],
])('a difference in %j that should be positive is %s', (interval, verdict) => {
  expect(bySign({ value: 0, interval, samples: 9 }, 1).verdict).toBe(verdict);
});

test('the experiments measure and draw, and only the sound protocol is node-disjoint', async () => {
  const results = [];
  for (const experiment of claims.experiments) results.push(await conduct(experiment, context({ builds: 3 })));
  const byId = Object.fromEntries(results.flatMap((result) => result.claims).map((claim) => [claim.id, claim]));
  expect(byId['disjoint/published/100'].verdict).toBe('refuted');
  expect(byId['disjoint/sound/100'].measured.value).toBe(1);
  expect(byId['idd-2006'].verdict).toBe('not reproducible');
  const rows = results.flatMap(({ figures }) => figures).flatMap((figure) => figure.rows);
  // Two curves of six sizes for each of two batches, seven counts of crashes, and five metrics for each batch.
  expect(rows.filter(({ mean }) => Number.isFinite(mean))).toHaveLength(24 + 7 + 10);
});

test('no backup takes bandwidth from the primary routes that are timed', async () => {
  const bench = benchFor(context({}));
  const latencies = async (config) =>
    (await bench.measure({ version: AS_PUBLISHED, relays: 20, build: 0, rounds: ONE_OF_EACH, config })).latencies;
  expect(await latencies({})).toEqual(await latencies({ slot: 1e9 }));
  expect(await latencies({})).not.toEqual(await latencies({ slot: 1 }));
});
