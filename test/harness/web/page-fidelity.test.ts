// Each behaviour runs in two tabs of Chromium and in two simulated pages, and must see the same.

import { run, script, service, windowOf } from 'statequake';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { chromiumPath, launch } from '../viewer/browser.ts';
import { asClient, doing, outcome, sleep, web } from './kit.ts';
import { behaviours } from './page-behaviours.ts';
import { domBehaviours, loadingBehaviours } from './page-dom-behaviours.ts';
import { windowBehaviours } from './page-window-behaviours.ts';
import { handlers, realServer } from './server.ts';

const asJson = (value) => JSON.parse(JSON.stringify(value));

describe.skipIf(!chromiumPath)('two pages do as two tabs of Chromium do', () => {
  let browser, shared, real;
  beforeAll(async () => {
    [browser, real] = [await launch(), await realServer()];
    shared = await browser.newContext();
  });
  afterAll(async () => {
    await browser.close();
    real.close();
  });

  async function twoTabs() {
    const context = await browser.newContext();
    onTestFinished(() => context.close());
    const first = await context.newPage();
    await first.goto(real.base);
    const [second] = await Promise.all([context.waitForEvent('page'), first.evaluate('window.other = open("/"), 0')]);
    await second.waitForURL(real.base);
    return { context, first, second };
  }

  test.each(Object.entries(behaviours))('%s', async (_, { act, listen = () => null }) => {
    const { first, second } = await twoTabs();
    const given = `{ other: window.other ?? opener, outcome: ${String(outcome)}, sleep: ${String(sleep)} }`;
    await second.evaluate(`window.heard = (${String(listen)})(${given}), 0`);
    const expected = [await first.evaluate(`(${String(act)})(${given})`), await second.evaluate('window.heard')];

    for (const seed of [1, 2, 3]) {
      let heard;
      const machine = doing(async () => (heard = await listen({ other: windowOf('client'), outcome, sleep })));
      const { value } = await asClient(
        () => sleep(1).then(() => act({ other: windowOf('second'), outcome, sleep })),
        { second: { machine, origin: real.base } },
        { spec: { origin: real.base }, schedule: { seed, ties: seed } },
      );
      expect(asJson([value, heard])).toEqual(asJson(expected));
    }
  });

  const api = () => service({ origin: real.base, start: () => handlers({}) });

  async function oneTab() {
    const tab = await shared.newPage();
    onTestFinished(() => tab.close());
    await shared.clearCookies();
    return tab;
  }

  test.each(Object.entries({ ...windowBehaviours, ...domBehaviours }))('%s', async (_, act) => {
    const tab = await oneTab();
    await tab.route(`${real.base}/`, (route) =>
      route.fulfill({ contentType: 'text/html', body: '<!doctype html><title>A page</title>' }),
    );
    await tab.goto(real.base);
    // What `evaluate` runs is not of the page's origin, and so its errors would be hidden from the page.
    await tab.addScriptTag({
      content: `act = () => (${String(act)})({ outcome: ${String(outcome)}, sleep: ${String(sleep)} })`,
    });
    const expected = await tab.evaluate('act()');
    for (const seed of [1, 2]) {
      const options = { spec: { origin: real.base }, schedule: { seed, ties: seed } };
      const { value } = await asClient(() => act({ outcome, sleep }), { api: api() }, options);
      expect(asJson(value)).toEqual(asJson(expected));
    }
  });

  /** Has no free variables, so that a browser can be given its source. */
  const visiting = (act) =>
    act({
      starts: (sessionStorage.starts = Number(sessionStorage.starts ?? 0) + 1),
      note: (entry) => (sessionStorage.notes = JSON.stringify([...JSON.parse(sessionStorage.notes ?? '[]'), entry])),
      done: () => (sessionStorage.done = sessionStorage.notes),
    });

  test.each(Object.entries(loadingBehaviours))('%s', async (_, act) => {
    const tab = await oneTab();
    const body = `<!doctype html><script type="module">(${String(visiting)})(${String(act)})</script>`;
    await tab.route(/\/app/, (route) => route.fulfill({ contentType: 'text/html', body }));
    await tab.goto(`${real.base}/app`, { waitUntil: 'commit' });
    const expected = await (await tab.waitForFunction('sessionStorage.done')).jsonValue();
    for (const seed of [1, 2, 3]) {
      const nodes = { tab: { machine: doing(() => visiting(act)), origin: `${real.base}/app` }, api: api() };
      const { world } = await run(web(nodes), { seed, ties: seed });
      expect(JSON.parse(world.nodes.tab.sessionStorage.done ?? world.nodes.tab.sessionStorage.notes)).toEqual(
        JSON.parse(expected),
      );
    }
  });

  test('a crash keeps both kinds of storage, and lets go of locks', async () => {
    const visit = async () => {
      const seen = [localStorage.visits, sessionStorage.visits];
      localStorage.visits = sessionStorage.visits = 'one';
      const isFree = await new Promise(
        (taken) => void navigator.locks.request('a', () => (taken(true), new Promise(() => {}))),
      );
      return [...seen, isFree];
    };
    const { first } = await twoTabs();
    const expected = [await first.evaluate(visit), await first.reload().then(() => first.evaluate(visit))];
    const seen = [];
    await script(
      web({ tab: { machine: doing(async () => seen.push(await visit())), origin: real.base } }),
      async (s) => {
        await s.runFor(100);
        s.crash('tab');
        s.restart('tab');
      },
    );
    expect(seen).toEqual(expected);
  });

  test('a page that is cut off is told, and its requests fail at once', async () => {
    const notice = async () => {
      const seen = [];
      for (const type of ['offline', 'online']) {
        await new Promise((resolve) => addEventListener(type, resolve));
        seen.push([type, navigator.onLine, await fetch('/text').then(({ status }) => status, String)]);
        window.looks = seen.length;
      }
      return seen;
    };
    const { context, first } = await twoTabs();
    await first.evaluate(`window.heard = (${String(notice)})(), 0`);
    await context.setOffline(true);
    await first.waitForFunction('window.looks === 1');
    await context.setOffline(false);
    const { value } = await asClient(
      notice,
      { api: service({ origin: real.base, start: () => ({ fetch: () => new Response() }) }) },
      {
        spec: { origin: real.base },
        faults: { partition: { max: 1, for: 100 } },
        schedule: { faults: [{ kind: 'partition', nodes: ['client'], at: 10, for: 100 }] },
      },
    );
    expect(value).toEqual(await first.evaluate('window.heard'));
  });
});
