// One run of upload-bi with 10,000 clients and every property on. Each bistro crashes with probability p before it is
// pulled. Build first: npm run build && npx tsx test/bench/scale/upload.ts

import { randomLcg } from 'd3-random';
import { type Fault, run } from '../../../dist/harness/index.js';
import { upload } from '../../../dist/properties/upload/scenario.js';
import { sizeUp } from '../../../dist/properties/upload/sizing.js';

const setting = { n: 10_000, C: 10, p: 0.2, epsilon: 0.01, Tstop: null };
const { groups, code } = sizeUp('bi', setting);
const bistros = groups * code.d;
const random = randomLcg(1);
const faults = Array.from({ length: bistros }, (_, index): Fault => ({
  kind: 'crash',
  node: `b${index + 1}`,
  at: 30,
})).filter(() => random() < setting.p);
const params = { ...setting, spares: 0, spread: 1000, crashes: bistros, network: 'reliable', loseInFlight: false };

const started = performance.now();
const { verdict, steps, skipped, violation, limit } = await run(upload.bi.sound, { seed: 1, params, faults });
const seconds = (performance.now() - started) / 1000;
if (verdict !== 'holds' || skipped.length > 0) throw new Error(violation?.story ?? limit ?? skipped[0].reason);

const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
console.log(
  `upload-bi, ${setting.n} clients, ${bistros} bistros, ${faults.length} crashes: ${steps} steps, ${seconds.toFixed(2)} s ` +
    `(${((userCPUTime + systemCPUTime) / 1e6).toFixed(2)} s of CPU with start-up), ${Math.round(maxRSS / 1024)} MB at peak`,
);
