// How the page responds to a run of 200 nodes and over 100,000 steps. Each time runs until the next frame is drawn;
// the CPU time is that of the page's main thread, and changes little on a busy machine.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from '../../../dist/harness/index.js';
import { writePage } from '../../../dist/harness/viewer/write.js';
import { chromiumPath, launch, NO_CHROMIUM } from '../../harness/viewer/browser.ts';
import { ring } from '../../harness/viewer/ring.ts';

if (!chromiumPath) {
  console.log(`viewer: skipped, because ${NO_CHROMIUM}`);
  process.exit();
}

const folder = mkdtempSync(join(tmpdir(), 'statequake-'));
const file = join(folder, 'large.html');
const seconds = (since) => ((performance.now() - since) / 1000).toFixed(1);

let started = performance.now();
const params = { ids: Array.from({ length: 200 }, (_, i) => `n${i}`), rounds: 251 };
const faults = [{ kind: 'partition', nodes: params.ids.slice(0, 100), at: 350, for: 100 }];
const result = await run(ring, { params, faults }, { trace: true });
assert.equal(result.verdict, 'violated');
assert(result.steps >= 100_000);
const ran = seconds(started);
started = performance.now();
await writePage(file, { ...result, scenario: ring });
const wrote = `run ${ran} s, written in ${seconds(started)} s, ${(statSync(file).size / 1e6).toFixed(1)} MB`;

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  started = performance.now();
  await page.goto(`${pathToFileURL(file).href}#step=50000&show=all`);
  await page.waitForSelector('.row.on');
  const opened = seconds(started);

  const session = await page.context().newCDPSession(page);
  await session.send('Performance.enable', { timeDomain: 'threadTicks' });
  const busy = async () =>
    (await session.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration').value;

  async function measure(name, action) {
    const times = [];
    const before = await busy();
    for (let i = 0; i < 20; i++) {
      times.push(
        await page.evaluate(`(async (i) => {
          const start = performance.now();
          ${action};
          await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
          return performance.now() - start;
        })(${i})`),
      );
    }
    times.sort((a, b) => a - b);
    return `${name} ${times[10].toFixed(0)}/${times[19].toFixed(0)}/${(((await busy()) - before) * 50).toFixed(0)}`;
  }

  const next = await measure('step', `document.dispatchEvent(new KeyboardEvent('keydown', { key: 'j' }))`);
  assert.match(await page.innerText('.position'), /^step 50,020 /);
  const times = [
    next,
    await measure(
      'slider',
      `Object.assign(document.querySelector('[type=range]'), { value: (i * 37813) % 100000 }).dispatchEvent(new Event('input'))`,
    ),
    await measure('scroll', `document.querySelector('.diagram').scrollBy(0, 500)`),
    await measure('filter', `document.querySelectorAll('[type=checkbox]')[i].click()`),
  ];
  const peak = `${(process.resourceUsage().maxRSS / 1024).toFixed(0)} MB peak in Node`;
  console.log(
    `viewer: 200 nodes, ${result.steps} steps, ${wrote}, ${peak}; opens in ${opened} s; median/worst/mean CPU ms: ${times.join(', ')}`,
  );
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
