import { createActor, fromCallback } from 'xstate';
import { expect, test } from 'vitest';
import { isKnown, withBatch } from '../../../machines/overlay/data.ts';
import { EQUAL_WEIGHTS, feedSet, ldmdConf, metricsOf, relay, root, scoreOf } from '../../../machines/overlay/index.ts';
import { config } from './stage.ts';

const UNIT = [1, 1, 1, 1, 1, 1];

test('the five metrics of a worked example add up to 11/6', () => {
  const candidate = {
    capacity: 15,
    free: 5,
    carried: feedSet([0, 1, 3, 5]),
    shared: feedSet([0]),
    direct: 40,
    detour: 30,
  };
  const metrics = metricsOf(candidate, feedSet([0, 1, 4]), UNIT);
  expect(metrics).toEqual({ rtt: 4 / 3, bandwidth: 1 / 3, products: 2 / 3, spurious: 1 / 4, superfluous: 1 / 4 });
  expect(scoreOf(metrics, EQUAL_WEIGHTS)).toBeCloseTo(11 / 6, 12);
  expect(scoreOf(metrics, { ...EQUAL_WEIGHTS, rtt: 0, spurious: 3 })).toBeCloseTo(0, 12);
});

test('empty sets, no capacity and zero round trips give finite metrics', () => {
  const metrics = metricsOf({ capacity: 0, free: 0, carried: 0, shared: 0, direct: 0, detour: 0 }, 0, UNIT);
  expect(metrics).toEqual({ rtt: 1, bandwidth: 0, products: 0, spurious: 0, superfluous: 0 });
});

test('the queue keeps the newest batches of each feed, in whatever order they come', () => {
  const arrivals = [
    [1, 1],
    [0, 2],
    [0, 1],
    [0, 4],
    [0, 2],
    [0, 3],
    [0, 4],
  ];
  const queue = arrivals.reduce((held, [feed, n]) => withBatch(held, { feed, n }, 2), []);
  expect(queue).toEqual([
    { feed: 1, n: 1 },
    { feed: 0, n: 4 },
    { feed: 0, n: 3 },
  ]);
  expect([1, 2, 3, 4, 5].map((n) => isKnown(queue, { feed: 0, n }, 2))).toEqual([true, true, true, true, false]);
});

/** Under plain `createActor`: b is pushed above a, which the root then backs, and c goes below one of them. */
function plainOverlay() {
  const host = createActor(fromCallback(() => {})).start();
  createActor(
    fromCallback(() => {}),
    { parent: host, systemId: 'detector' },
  ).start();
  const start = (machine, id, capacity, wants?) => {
    const input = { config: { ...config, root: 'idd.edu' }, id, capacity, wants };
    return createActor(machine, { parent: host, systemId: id, input }).start();
  };
  return [start(root, 'idd.edu', 6), start(relay, 'a.x.edu', 5, 0b01), start(relay, 'b.x.edu', 6, 0b10)];
}

test('the machines build an overlay and carry data under plain createActor', () => {
  const actors = plainOverlay();
  const delivered = actors.slice(1).map((actor) => {
    const batches = [];
    actor.on('batch', (batch) => batches.push(batch));
    return batches;
  });
  actors[0].send({ type: 'PUBLISH', feed: 0, data: Uint8Array.of(7, 0) });
  actors[0].send({ type: 'PUBLISH', feed: 1, data: { wind: 12 } });
  expect(actors[1].getSnapshot().context.route.path).toEqual(['idd.edu', 'b.x.edu', 'a.x.edu']);
  // b passes feed 0 on to a, but does not want it itself.
  expect(delivered).toEqual([
    [{ type: 'batch', feed: 0, n: 1, data: Uint8Array.of(7, 0) }],
    [{ type: 'batch', feed: 1, n: 1, data: { wind: 12 } }],
  ]);
});

test('links render as REQUEST and ALLOW entries, with the parent first and hosts escaped in patterns', () => {
  const contexts = plainOverlay().map((actor) => actor.getSnapshot().context);
  const entries = (context) =>
    ldmdConf(context, ['HDS', 'CONDUIT'])
      .split('\n')
      .filter((line) => /^[A-Z]/.test(line));
  const localhost = String.raw`ALLOW ANY ^((localhost|loopback)|(127\.0\.0\.1\.?))$`;
  expect(contexts.map(entries)).toEqual([
    [localhost, String.raw`ALLOW HDS|CONDUIT ^b\.x\.edu\.?$`, String.raw`ALLOW HDS ^a\.x\.edu\.?$`],
    ['REQUEST HDS ".*" b.x.edu', 'REQUEST HDS ".*" idd.edu', localhost],
    ['REQUEST HDS|CONDUIT ".*" idd.edu', localhost, String.raw`ALLOW HDS ^a\.x\.edu\.?$`],
  ]);
  expect(() => ldmdConf(contexts[1], ['HDS\nEXEC "x"', 'CONDUIT'])).toThrow('cannot be written to ldmd.conf');
});
