// Each behaviour runs against a real server on loopback and against the simulation, and must see the same. There the
// server is a service, and also the very code of the real one.

import { service } from 'statequake';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { chromiumPath, launch } from '../viewer/browser.ts';
import { ofFetch, ofSockets, watch } from './client-behaviours.ts';
import { ofEventSource } from './event-source-behaviours.ts';
import { asClient, outcome } from './kit.ts';
import { handlers, nodeServer, realServer } from './server.ts';

let real;
let ids = 0;
beforeAll(async () => {
  // The real server prints what its handlers throw.
  vi.spyOn(console, 'error').mockImplementation(() => {});
  real = await realServer();
});
afterAll(() => real.close());

async function simulated(behaviour, spec, seed, isOnBytes) {
  const { base, other, down } = real;
  // The fault comes when all is over, but for a socket that is waiting to be cut.
  const start = () =>
    isOnBytes ? nodeServer().listen(3000) && {} : handlers({ reset: () => Response.error(), cut: () => {} });
  const { value } = await asClient(
    () => behaviour({ base, other, down, id: 'one', outcome, watch }),
    {
      server: service({ origin: base, start }),
      twin: service({ origin: other, start }),
      down: service({ origin: down, start: () => ({}), startAt: 60_000 }),
    },
    {
      spec,
      faults: { disconnect: { max: 1 } },
      schedule: { seed, ties: seed, faults: [{ kind: 'disconnect', node: 'server', at: 50_000 }] },
    },
  );
  return value;
}

const asJson = (value) => JSON.parse(JSON.stringify(value));

async function expectSame(behaviour, spec, expected) {
  for (const seed of [1, 2, 3, 4])
    expect(asJson(await simulated(behaviour, spec, seed, seed % 2 === 0)), `seed ${seed}`).toEqual(asJson(expected));
}

test.each(Object.entries(ofFetch))('a node fetches as Node does: %s', async (_, behaviour) => {
  await expectSame(behaviour, {}, await behaviour({ ...real, id: ++ids, outcome }));
});

test('a request with a body never leaves Node if it is aborted at once', async () => {
  const behaviour = async ({ base, id, outcome }) => {
    const controller = new AbortController();
    const marking = fetch(`${base}/mark?id=${id}`, { method: 'POST', body: 'a', signal: controller.signal });
    controller.abort();
    return [
      await outcome(() => marking),
      await outcome(() => fetch(`${base}/await?id=${id}`, { signal: AbortSignal.timeout(200) }).then(() => 'marked')),
    ];
  };
  await expectSame(behaviour, {}, await behaviour({ ...real, id: ++ids, outcome }));
});

describe.skipIf(!chromiumPath)('a page does as Chromium does', () => {
  let browser, page;
  beforeAll(async () => {
    browser = await launch();
    page = await browser.newPage();
    await page.goto(real.base);
  });
  afterAll(() => browser.close());

  const named = (prefix, behaviours) => Object.entries(behaviours).map(([name, code]) => [`${prefix}: ${name}`, code]);

  test.each([...named('fetch', ofFetch), ...named('sockets', ofSockets), ...named('events', ofEventSource)])(
    '%s',
    async (_, behaviour) => {
      const given = `{ base: '${real.base}', other: '${real.other}', down: '${real.down}', id: ${++ids}, outcome: ${String(outcome)}, watch: ${String(watch)} }`;
      await expectSame(behaviour, { origin: real.base }, await page.evaluate(`(${String(behaviour)})(${given})`));
    },
  );
});
