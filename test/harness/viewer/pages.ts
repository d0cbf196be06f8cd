import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { run } from 'statequake';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';
import { renderPage } from '../../../harness/viewer/html.ts';
import { writePage } from '../../../harness/viewer/write.ts';
import { chromiumPath, launch, NO_CHROMIUM } from './browser.ts';

if (!chromiumPath) process.stderr.write(`Skipping tests of the viewer page: ${NO_CHROMIUM}\n`);

export const texts = (page, selector) => page.locator(selector).allTextContents();

/** The time and the sentence of the chosen row. */
export const line = async (page) => (await texts(page, '.row.on :is(time, .sentence)')).join(' ');

export const activeStates = (page) =>
  page.$$eval('.state.active', (states) => states.map((state) => state.dataset.path));

/** Writes and opens pages for one test file. A test fails if its page throws. */
export function usePages() {
  let folder, browser, context, page;
  let [written, opened] = [0, 0];
  const errors = [];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'statequake-'));
    browser = await launch();
    context = await browser.newContext();
    page = await context.newPage();
    context.on('weberror', (error) => errors.push(error.error()));
  });
  afterEach(async () => {
    for (const other of context.pages()) if (other !== page) await other.close();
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
    async writeData(data) {
      const file = join(folder, `${++written}.html`);
      writeFileSync(file, await renderPage(data));
      return pathToFileURL(file).href;
    },
    /** Loads it afresh, always in the same tab, since a new one costs more than most tests. */
    async open(address, height = 720) {
      await page.setViewportSize({ width: 1280, height });
      await page.goto(address.replace(/#|$/, `?${++opened}$&`));
      await page.waitForSelector('.row');
      return page;
    },
  };
}
