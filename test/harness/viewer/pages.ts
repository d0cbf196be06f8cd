import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from 'statequake';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { writePage } from '../../../harness/viewer/write.ts';
import { chromiumPath, launch, NO_CHROMIUM } from './browser.ts';

if (!chromiumPath) process.stderr.write(`Skipping tests of the viewer page: ${NO_CHROMIUM}\n`);

/** Writes and opens pages for one test file. A test fails if its page throws. */
export function usePages() {
  let folder, browser, context;
  let written = 0;
  const errors = [];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'statequake-'));
    browser = await launch();
    context = await browser.newContext({ viewport: { width: 1400, height: 1700 } });
    context.on('weberror', (error) => errors.push(error.error()));
  });
  afterEach(async () => {
    for (const page of context.pages()) await page.close();
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(async () => {
    await browser?.close();
    rmSync(folder, { recursive: true });
  });
  return {
    async write(scenario, schedule = {}, options = {}) {
      const file = join(folder, `${++written}.html`);
      await writePage(file, { ...(await run(scenario, schedule, { trace: true })), scenario }, options);
      return pathToFileURL(file).href;
    },
    async open(address) {
      const page = await context.newPage();
      await page.goto(address);
      await page.waitForSelector('.row');
      return page;
    },
  };
}
