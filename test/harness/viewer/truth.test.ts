// Small runs in which it is easy to draw something that did not happen.

import { defineScenario, progress, prove, safety, sendToNode } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromTransition, sendTo } from 'xstate';
import autosave from '../../../examples/autosave.ts';
import checkout from '../../../examples/checkout.ts';
import queue from '../../../examples/offline-queue.ts';
import { shorten } from '../../../harness/base/shorten.ts';
import { chromiumPath } from './browser.ts';
import { activeStates, line, texts, usePages } from './pages.ts';

const holds = [safety('nothing', () => true)];
const go = (to, at = 1, rest = {}) => ({ at, to, event: { type: 'GO', ...rest } });
const idle = { machine: createMachine({}) };
const crash = { max: 1, downFor: [50, 50], orForever: true };
const scenarioOf = (nodes, rest) =>
  defineScenario({ name: 'small', nodes, network: { latency: [5, 5] }, horizon: 300, properties: holds, ...rest });
const boxes = (page, selector) =>
  page.$$eval(selector, (all) => all.map((one) => one.getBoundingClientRect().toJSON()));
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

test('a text is cut between characters', () => {
  expect([shorten('ab😀😀', 4), shorten('a👨‍👩‍👧b', 5), shorten('😀😀', 2), shorten('abcd', 3)]).toEqual([
    'ab…',
    'a…',
    '😀…',
    'ab…',
  ]);
});

describe.skipIf(!chromiumPath)('the page shows', () => {
  const { write, open } = usePages();
  const show = async (scenario, schedule, hash = '') => open(`${await write(scenario, schedule)}#${hash}`);

  test("a child's chart, context and transition, and that a crash stops it", async () => {
    const rider = createMachine({
      context: { trips: 0 },
      initial: 'asking',
      states: {
        asking: {
          entry: sendToNode('depot', ({ self }) => ({ type: 'ASK', self })),
          on: { YES: { target: 'riding', actions: assign({ trips: 1 }) } },
        },
        riding: {},
      },
    });
    const shop = createMachine({ context: { open: true }, invoke: { id: 'rider', src: rider } });
    const depot = createMachine({ on: { ASK: { actions: ({ event }) => event.self.send({ type: 'YES' }) } } });
    const scenario = scenarioOf({ shop: { machine: shop }, depot: { machine: depot } }, { faults: { crash } });
    const page = await show(scenario, { faults: [{ kind: 'crash', node: 'shop', at: 20 }] }, 'step=4');
    expect(await line(page)).toBe('10 ms shop gets YES from depot, for its child rider; rider → riding');
    expect(await activeStates(page)).toEqual(['riding']);
    expect(await texts(page, '.event.taken title')).toEqual(['asking: YES → riding']);
    expect(await texts(page, '.context .entry')).toEqual(['trips: 0 → 1']);
    expect(await page.innerText('.step')).not.toContain('no transition');
    await page.getByRole('button', { name: 'root' }).click();
    expect(await texts(page, '.context .entry')).toEqual(['open: true']);
    await page.keyboard.press('f');
    await page.getByRole('button', { name: 'rider', exact: true }).click();
    expect(await texts(page, '.title .tag')).toEqual(['down', 'stopped']);
  });

  test('the child that a step changed, one that has failed, and which tab is pinned', async () => {
    const boom = () => {
      throw new Error('boom');
    };
    const machine = createMachine({
      invoke: [
        { id: 'counter', src: fromTransition(({ n }) => ({ n: n + 1 }), { n: 0 }) },
        { id: 'worker', src: createMachine({ after: { 10: { actions: boom } } }), onError: {} },
      ],
      on: { GO: { actions: sendTo('counter', { type: 'UP' }) } },
    });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a'), go('a', 20)] }), {}, 'step=2');
    expect(await texts(page, '.tabs [aria-pressed=true], .context .entry')).toEqual(['counter', 'n: 0 → 1']);
    await page.keyboard.press('j');
    expect(await texts(page, '.title :is(.tag, .error), .step .is-fails code')).toEqual([
      'failed',
      'Error: boom',
      'Error: boom',
    ]);
    await page.keyboard.press('j');
    expect(await texts(page, '.tabs .failed')).toEqual(['worker']);
    expect(await texts(page, '.tabs .pinned')).toEqual([]);
    await page.click('.tabs [aria-pressed=true]');
    expect(await texts(page, '.tabs .pinned')).toEqual(['counter']);
  });

  test('values as what they are, and the old value of a field that is replaced', async () => {
    const status = { code: 500, message: 'Internal Server Error, try later', retry: true };
    const machine = createMachine({
      context: {
        map: new Map(Object.entries({ a: 2, b: 3 })),
        set: new Set([1, 2]),
        n: 'NaN',
        big: 1n,
        status: 'pending',
      },
      on: { GO: { actions: assign({ map: new Map([['b', 3]]), set: new Set([2]), n: NaN, big: 2n, status }) } },
    });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a')] }), {}, 'step=2');
    expect(await texts(page, '.context .changed')).toEqual([
      'a: 2 → none',
      '1 → none',
      "n: 'NaN' → NaN",
      'big: 1n → 2n',
      expect.stringMatching(/^status: 'pending' → { code: 500/),
    ]);
    expect(await page.innerText('.context')).toMatch(/^map: Map\(1\)\n/);
  });

  test('each of many faults on the slider', async () => {
    const machine = createMachine({ on: { GO: { actions: sendToNode('b', { type: 'HI' }) } } });
    const faults = Array.from({ length: 60 }, (_, i) => ({ kind: 'drop', from: 'a', nth: i + 1 }));
    const workload = faults.map(({ nth }) => go('a', nth));
    const page = await show(scenarioOf({ a: { machine }, b: idle }, { workload, faults: { drop: { max: 60 } } }), {
      faults,
    });
    const inSight = await page.$$eval(
      '.ticks .badge',
      (badges) =>
        badges.filter((badge) => {
          const { x, y, width, height } = badge.getBoundingClientRect();
          return document.elementFromPoint(x + width / 2, y + height / 2) === badge;
        }).length,
    );
    expect(inSight).toBe(60);
  });

  test('a number that ends a right-to-left name or string as a part of it', async () => {
    const machine = createMachine({
      context: { room: 'חדר 12' },
      initial: 'idle',
      states: { idle: { on: { GO: { target: 'שלב 2', actions: assign({ room: 'חדר B 13!' }) } } }, 'שלב 2': {} },
    });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a')] }), {}, 'step=2');
    expect(await texts(page, '.row.on bdi')).toEqual(['שלב 2', 'חדר 12', 'חדר B 13!']);
  });

  test('text that stays selected, and the whole of a long name in a tooltip', async () => {
    const long = 'waitingForTheConfirmationOfThePaymentProvider';
    const machine = createMachine({ initial: 'idle', states: { idle: { on: { GO: long } }, [long]: {} } });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a')] }), {}, 'step=1');
    const [{ left, right, top }] = await boxes(page, '[data-moment="step 2"] .is-cause');
    await page.mouse.move(left, top + 6);
    await page.mouse.down();
    await page.mouse.move(right, top + 6);
    await page.mouse.up();
    expect(await page.evaluate(() => getSelection().toString().trim())).toBe('gets GO from the workload');
    expect(await texts(page, '.pill title, .state > title')).toEqual([long, long]);
    await page.keyboard.press('k');
    await page.click('.pill:has(title)');
    expect(await line(page)).toContain(long);
  });

  test('the same part of a tall last row after a click in it', async () => {
    const scenario = scenarioOf(
      { a: idle },
      { properties: [safety('no', () => false)], remark: () => 'line\n'.repeat(80) },
    );
    const page = await show(scenario);
    const scrolled = () => page.$eval('.diagram', ({ scrollTop }) => scrollTop);
    await page.$eval('.diagram', (diagram) => diagram.scrollTo(0, 500));
    await page.mouse.click(400, 450);
    expect(await scrolled()).toBe(500);
  });

  test('a lost timer, a missed event, and a key that was never set', async () => {
    const timed = createMachine({ initial: 'waiting', states: { waiting: { after: { 100: 'done' } }, done: {} } });
    const scenario = scenarioOf(
      { a: { machine: timed, restart: 'snapshot' }, b: idle },
      {
        workload: [go('a', 30, { id: 7 })],
        faults: { crash },
        properties: [progress('b is told', { eventually: ({ nodes }) => nodes.b.context.news === 1, within: 200 })],
      },
    );
    const page = await show(scenario, { faults: [{ kind: 'crash', node: 'a', at: 10, downFor: 50 }] });
    expect((await texts(page, '.sentence')).slice(-3)).toEqual([
      'a ⚡ crashes, losing its timer "after 100" (fault 1)',
      'a is down, and misses GO { id: 7 } from the workload',
      'a restarts → waiting',
    ]);
    expect(await texts(page, '.witnesses .witness')).toContain('b{ news: undefined }');
  });

  test('that a paused node which crashes does not resume', async () => {
    const scenario = scenarioOf({ a: idle }, { faults: { crash, pause: { max: 1, for: [50, 50] } } });
    const faults = [
      { kind: 'pause', node: 'a', at: 10, for: 50 },
      { kind: 'crash', node: 'a', at: 20 },
    ];
    expect((await texts(await show(scenario, { faults }), '.sentence')).slice(2)).toEqual([
      'a ⚡ crashes (fault 2)',
      'a ⚡ is down, which ends its pause (fault 1)',
    ]);
  });

  test('the two leaders among many nodes, and opens on one of them', async () => {
    const machine = createMachine({ initial: 'follower', states: { follower: { on: { GO: 'leader' } }, leader: {} } });
    const leaders = ({ nodes }) => Object.values(nodes).filter((node) => node.matches('leader')).length;
    const scenario = scenarioOf(Object.fromEntries(Array.from({ length: 12 }, (_, i) => [`n${i}`, { machine }])), {
      workload: [go('n3'), go('n6', 2)],
      properties: [safety('one leader', (world) => leaders(world) < 2)],
    });
    const page = await show(scenario);
    expect(await texts(page, '.guilty')).toEqual(['n6leader', 'n3leader']);
    expect(await texts(page, '.title .node')).toEqual(['n6']);
  });

  test('first the node that an explanation speaks of, even by one letter', async () => {
    const explain = () => 'H is cut off from the root';
    const scenario = scenarioOf(
      { root: idle, H: idle, G: idle },
      { workload: [go('G')], properties: [safety('linked', ({ step }) => step?.kind !== 'workload', { explain })] },
    );
    expect(await texts(await show(scenario), '.title .node')).toEqual(['H']);
  });

  test('a step that was not saved, and then what its crash left', async () => {
    const machine = createMachine({
      context: { n: 0 },
      initial: 'idle',
      states: { idle: { on: { GO: { target: 'sent', actions: assign({ n: 1 }) } } }, sent: {} },
    });
    const scenario = scenarioOf(
      { a: { machine, restart: 'snapshot', sendsBeforePersisting: true } },
      { workload: [go('a')], faults: { crash } },
    );
    const page = await show(
      scenario,
      { faults: [{ kind: 'crash', node: 'a', at: { enters: 'sent', nth: 1 }, downFor: 50 }] },
      'step=2',
    );
    const seen = [];
    for (let row = 0; row < 3; row++) {
      seen.push([...(await activeStates(page)), ...(await texts(page, '.row.on .data, .context .entry'))]);
      await page.keyboard.press('j');
    }
    expect(seen).toEqual([
      ['sent', 'n: 0 → 1', 'n: 0 → 1'],
      ['idle', 'n: 1 → 0', 'n: 1 → 0'],
      ['idle', 'n: 0'],
    ]);
  });

  test.each([
    ['at a time', 20],
    ['in a step', { handles: 'GO', nth: 1 }],
  ])("an edge that goes on the row of a crash %s, and the graph's ids whole", async (_, at) => {
    const [up, down] = ['relay-in-frankfurt-1', 'relay-in-frankfurt-2'];
    const scenario = scenarioOf(
      { [up]: idle, [down]: idle },
      {
        workload: [go(down, 10)],
        faults: { crash },
        graph: ({ nodes }) => ({ edges: nodes[down].up ? [{ from: up, to: down }] : [] }),
      },
    );
    const page = await show(scenario, { faults: [{ kind: 'crash', node: down, at }] }, 'step=3');
    const seen = [];
    for (let row = 0; row < 3; row++) {
      seen.push(await page.$$eval('.world .link', (links) => links.map((link) => link.classList.contains('removed'))));
      await page.keyboard.press('j');
    }
    expect(seen).toEqual([[false], [true], []]);
    expect(await texts(page, '.spot text')).toEqual([up, down]);
  });

  test('an old value left of a new one in any script, and all of a payload that was dropped', async () => {
    const [smiles, list] = ['😀'.repeat(200), Array.from({ length: 80 }, (_, i) => i)];
    const actions = [
      assign({ word: 'שני', gone: undefined }),
      sendToNode('b', { type: 'BIG', smiles, list, last: 'end' }),
    ];
    const machine = createMachine({ context: { word: 'ראשון', gone: 1 }, on: { GO: { actions } } });
    const scenario = scenarioOf({ a: { machine }, b: idle }, { workload: [go('a')], faults: { drop: { max: 1 } } });
    const page = await show(scenario, { faults: [{ kind: 'drop', from: 'a', nth: 1 }] }, 'step=3');
    for (const place of ['.row.on .data', '.context']) {
      const [old, now] = await boxes(page, `${place} bdi`);
      expect(old.right, place).toBeLessThan(now.left);
    }
    expect(await texts(page, '.context .entry')).toContain('gone: 1 → undefined');
    await page.click('.step summary');
    await page.click('.step .more');
    expect(await texts(page, '.step .entry')).toEqual([
      `smiles: '${smiles}'`,
      ...list.map((i) => `${i}: ${i}`),
      "last: 'end'",
    ]);
  });

  test('one state whose name has a plus in it', async () => {
    const machine = createMachine({
      initial: 'Save + stay',
      states: { 'Save + stay': { on: { GO: 'Save + close' } }, 'Save + close': {}, Save: {} },
    });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a')] }), {}, 'step=2');
    expect(await line(page)).toBe('1 ms a gets GO from the workload → Save + close');
    expect(await activeStates(page)).toEqual(['Save + close']);
    expect(await texts(page, '.pill.on, .heads code')).toEqual(['Save + close', 'Save + close']);
  });

  test('an error and the line that threw it', async () => {
    const pay = () => {
      throw new Error('paid <twice>');
    };
    const machine = createMachine({ on: { GO: { actions: pay } } });
    const page = await show(scenarioOf({ a: { machine } }, { workload: [go('a')] }), {}, 'step=2');
    expect(await line(page)).toBe('1 ms a gets GO from the workload, and fails');
    for (const place of ['.verdict', '.step'])
      expect(await page.innerText(place)).toMatch(/a threw: paid <twice>\s+at .*truth\.test\.ts:\d+/);
  });

  test('three faults of one step apart from each other', async () => {
    const peers = ['b', 'c', 'd'];
    const machine = createMachine({ on: { GO: { actions: peers.map((to) => sendToNode(to, { type: 'VOTE' })) } } });
    const scenario = scenarioOf(
      { a: { machine }, b: idle, c: idle, d: idle },
      { workload: [go('a')], faults: { drop: { max: 3 } } },
    );
    const page = await show(scenario, { faults: peers.map((to) => ({ kind: 'drop', from: 'a', to, nth: 1 })) });
    expect(await texts(page, '.picture .label')).toEqual(peers.map(() => 'VOTE dropped'));
    const marks = await boxes(page, '.ticks .badge, .picture .label rect, .picture .cross');
    expect(marks.map((a) => marks.filter((b) => overlap(a, b)).length)).toEqual(Array(9).fill(1));
  });

  test('requests, storage and promises', async () => {
    const drop = { kind: 'drop', from: 'api', to: 'tab', type: 'answer to POST /charges', nth: 1 };
    let page = await show(checkout, { faults: [drop] }, 'fault=1');
    expect(await texts(page, '.picture .label')).toEqual(expect.arrayContaining(['POST /charges', '201 lost']));
    expect(await page.innerText('.step')).toMatch(/body: '{"cents":1999}'[^]*status: 201/);

    page = await show(checkout, {}, 'show=all');
    await page.locator('.row', { hasText: 'gets 201' }).click();
    expect(await page.innerText('.step')).toMatch(/status: 201[^]*Result\s+pay\b/);

    page = await show(queue, {}, 'step=3');
    expect(await texts(page, '.storage .changed')).toEqual([`queue: none → '[{"id":"a","text":"Buy milk"}]'`]);

    page = await show(autosave, { workloadTimes: [0, 2000] }, 'step=3');
    expect(await texts(page, '.label.promise.on')).toEqual(['save']);
    await page.getByRole('button', { name: /^result at/ }).click();
    expect(await page.innerText('.step')).toMatch(/Result\s+save\s+started at 300 ms\s+{ output: 'Dear' }/);
    expect(await texts(page, '.event.taken text')).toEqual(['done: save']);
  });

  test('what a fixed order leaves undelivered, and the timing that it needs', async () => {
    const asker = createMachine({
      initial: 'asking',
      states: {
        asking: { entry: sendToNode('b', { type: 'ASK' }), on: { OK: 'glad' }, after: { 50: 'sad' } },
        glad: {},
        sad: {},
      },
    });
    const answerer = createMachine({ on: { ASK: { actions: sendToNode('a', { type: 'OK' }) } } });
    const scenario = scenarioOf(
      { a: { machine: asker }, b: { machine: answerer } },
      { properties: [safety('never sad', ({ nodes }) => !nodes.a.matches('sad'))] },
    );
    const page = await show(
      scenario,
      (await prove(scenario, { anyTiming: true })).violation.schedule,
      'step=1&show=story',
    );
    expect(await page.innerText('.causes')).toMatch(/fixes the order[^]*does not declare:\s+the .* not /);
    expect(await texts(page, '.picture .label')).toEqual(['ASK undelivered']);
    expect(await page.innerText('.ending')).toContain('1 message had not been delivered');
  });

  test('a lost message that ends while its receiver is down, though all is at one instant', async () => {
    const machine = createMachine({ entry: sendToNode('b', { type: 'HI' }) });
    const scenario = scenarioOf({ a: { machine }, b: idle }, { faults: { crash: { max: 1, downFor: [0, 50] } } });
    const order = [
      { kind: 'crash', node: 'b', at: 5 },
      { kind: 'message', node: 'b', from: 'a', type: 'HI', at: 5 },
      { kind: 'restart', node: 'b', at: 5 },
    ];
    const page = await show(scenario, { order, faults: [{ kind: 'crash', node: 'b', at: 5, downFor: 0 }] });
    const [[band], [end]] = [await boxes(page, '.picture .band'), await boxes(page, '.picture .ring')];
    expect([end.top > band.top, end.bottom < band.bottom]).toEqual([true, true]);
  });
});
