// Each behaviour runs in two tabs of Chromium and in two simulated pages, and must see the same.

import { script, service } from 'statequake';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launch } from '../viewer/browser.ts';
import { behaviours, tools } from './indexed-db-behaviours.ts';
import { doing, web } from './kit.ts';
import { realServer } from './server.ts';

const asJson = (value) => JSON.parse(JSON.stringify(value));
const idle = ({ ready }) => void ready();

interface Behaviour {
  act(given: object): unknown;
  listen?(given: object): unknown;
  endsSecond?: boolean;
}

describe.skipIf(!chromiumPath)('IndexedDB does as in Chromium', () => {
  let browser, real;
  beforeAll(async () => {
    [browser, real] = [await launch(), await realServer()];
  });
  afterAll(async () => {
    await browser.close();
    real.close();
  });

  async function inChromium({ act, listen, endsSecond }: Behaviour) {
    const context = await browser.newContext();
    onTestFinished(() => context.close());
    const tab = () => context.newPage().then((page) => page.goto(real.base).then(() => page));
    const [first, second] = [await tab(), listen && (await tab())];
    const given = `{ ...(${String(tools)})(), ready }`;
    await second?.evaluate(`new Promise((ready) => (window.heard = (${String(listen)})(${given}))).then(() => 0)`);
    if (endsSecond) await second.close();
    return [
      await first.evaluate(`(${String(act)})((${String(tools)})())`),
      endsSecond || (await second?.evaluate('heard')),
    ];
  }

  async function simulated({ act, listen = idle, endsSecond }: Behaviour, seed) {
    const seen = [];
    let [isReady, mayAct] = [false, false];
    const first = doing(async () => {
      // oxlint-disable-next-line no-unmodified-loop-condition -- the script sets it
      while (!mayAct) await tools().sleep(1);
      seen[0] = await act(tools());
    });
    const second = doing(async () => (seen[1] = await listen({ ...tools(), ready: () => (isReady = true) })));
    const origin = real.base;
    const api = service({ origin, start: () => ({ fetch: () => new Response('text') }) });
    const nodes = { first: { machine: first, origin }, second: { machine: second, origin }, api };
    const steps = async (s) => {
      await s.runUntil(() => isReady);
      if (endsSecond) s.kill('second');
      mayAct = true;
      await s.runFor(2000);
    };
    const { violation } = await script(web(nodes), steps, { seed, ties: seed });
    return violation ?? [seen[0], endsSecond || seen[1]];
  }

  test.each(Object.entries(behaviours))('%s', async (_, behaviour) => {
    const expected = asJson(await inChromium(behaviour));
    for (const seed of [1, 2, 3, 4]) expect(asJson(await simulated(behaviour, seed))).toEqual(expected);
  });
});
