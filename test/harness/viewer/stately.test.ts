import { once } from 'node:events';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { defineScenario, safety } from 'statequake';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { createMachine, sendParent, sendTo } from 'xstate';
import { chromiumPath } from './browser.ts';
import { usePages } from './pages.ts';
import { ring } from './ring.ts';

const RECEIVER = `
  import { createBrowserReceiver } from '@statelyai/inspect';
  window.received = [];
  createBrowserReceiver().subscribe((event) => window.received.push(event));`;

describe.skipIf(!chromiumPath)('the Stately Inspector button', () => {
  const { write, open } = usePages();
  const requests = [];
  const servers = [];
  let inspector, elsewhere;

  beforeAll(async () => {
    const stdin = { contents: RECEIVER, resolveDir: import.meta.dirname };
    const [script] = buildSync({ stdin, bundle: true, write: false }).outputFiles;
    const serve = async () => {
      const server = createServer(({ url }, response) => {
        requests.push(url);
        if (url === '/moved') response.writeHead(302, { location: elsewhere }).end();
        else if (url === '/receiver.js') response.end(script.text);
        else
          response
            .setHeader('content-type', 'text/html')
            .end('<meta charset="utf-8"><script src="/receiver.js"></script>');
      });
      servers.push(server);
      await once(server.listen(0, '127.0.0.1'), 'listening');
      return `http://127.0.0.1:${server.address().port}/`;
    };
    [inspector, elsewhere] = [await serve(), await serve()];
  });
  beforeEach(() => void requests.splice(0));
  afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

  async function press(page) {
    const [popup] = await Promise.all([page.waitForEvent('popup'), page.click('.stately button')]);
    await popup.waitForFunction(() => window.received);
    return popup;
  }

  async function received(scenario, schedule) {
    const page = await open(await write(scenario, schedule, { inspector }));
    const popup = await press(page);
    const sent = Number((await page.innerText('output:has-text("Sent")')).replace(/\D/g, ''));
    await popup.waitForFunction((all) => window.received.length === all, sent);
    return JSON.parse(await popup.evaluate(() => JSON.stringify(window.received)));
  }

  const ofType = (events, type) => events.filter((event) => event.type === `@xstate.${type}`);

  test('says where the data goes, and until it is pressed the page cannot reach the network', async () => {
    const page = await open(await write(ring, {}, { inspector }));
    expect(await page.innerText('.stately button')).toContain(new URL(inspector).host);
    const attempts = await page.evaluate(
      (url) => Promise.allSettled([fetch(url, { mode: 'no-cors' }), Object.assign(new Image(), { src: url }).decode()]),
      inspector,
    );
    expect(attempts.map(({ status }) => status)).toEqual(['rejected', 'rejected']);
    expect(requests).toEqual([]);
  });

  test('sends every actor, event and snapshot in order, with senders and virtual times', async () => {
    const events = await received(ring, { params: { rounds: 100 } });
    // 3 starts, 99 whole rounds of 3 timers and 3 deliveries, and the timer that breaks the property.
    const steps = 3 + 99 * 6 + 1;
    expect(['actor', 'event', 'snapshot'].map((type) => ofType(events, type).length)).toEqual([3, steps, steps]);
    const pings = ofType(events, 'event').filter(({ event, sessionId }) => event.type === 'PING' && sessionId === 'b');
    expect(pings.map(({ sourceId, createdAt, event }) => [sourceId, createdAt, event.round])).toEqual(
      Array.from({ length: 99 }, (_, i) => ['a', String(100 * i + 110), i + 1]),
    );
    const times = events.map(({ createdAt }) => Number(createdAt));
    expect(times).toEqual(times.toSorted((a, b) => a - b));
    expect(events.at(-1).snapshot).toEqual({
      status: 'active',
      value: { talk: 'waiting', listen: 'accompanied' },
      context: { id: 'a', peer: 'b', round: 100, heard: { c: 99 } },
    });
    const entry = createRequire(import.meta.url).resolve('@statelyai/inspect');
    const { version } = JSON.parse(readFileSync(join(dirname(entry), '..', 'package.json'), 'utf8'));
    expect(new Set(events.map(({ _version }) => _version))).toEqual(new Set([version]));
  });

  test('stops a node that crashes, and announces its next life as a new actor', async () => {
    const events = await received(ring, { faults: [{ kind: 'crash', node: 'b', at: 150, downFor: 20 }] });
    expect(ofType(events, 'actor').map(({ sessionId }) => sessionId)).toEqual(['a', 'b', 'c', 'b (life 2)']);
    const last = events.findLast(({ sessionId }) => sessionId === 'b');
    expect(last).toMatchObject({ createdAt: '150', snapshot: { status: 'stopped' } });
    expect(events.find(({ sourceId }) => sourceId === 'b (life 2)')).toMatchObject({
      sessionId: 'c',
      createdAt: '280',
    });
  });

  test('sends whole definitions, and the actors that a node invokes', async () => {
    const nest = (depth) => (depth === 0 ? { tags: ['bottom'] } : { initial: 'in', states: { in: nest(depth - 1) } });
    const config = { id: 'deep', invoke: { id: 'helper', src: 'helper' }, ...nest(12) };
    const helper = createMachine({
      initial: 'busy',
      states: { busy: { after: { 30: { target: 'idle', actions: sendParent({ type: 'READY' }) } } }, idle: {} },
    });
    const nodes = { a: { machine: createMachine(config, { actors: { helper } }) } };
    const events = await received(
      defineScenario({ name: 'deep', nodes, horizon: 99, properties: [safety('p', () => true)] }),
    );
    const [node, child] = ofType(events, 'actor');
    expect(JSON.parse(node.definition)).toEqual(config);
    expect(child).toMatchObject({ name: 'helper', parentId: 'a', rootId: 'a' });
    expect(Object.keys(JSON.parse(child.definition).states)).toEqual(['busy', 'idle']);
    const own = ofType(events, 'snapshot').filter(({ sessionId }) => sessionId === child.sessionId);
    expect(own.map(({ createdAt, snapshot }) => `${createdAt} ${snapshot.value}`)).toEqual(['0 busy', '30 idle']);
    expect(events.find(({ event }) => event?.type === 'READY')).toMatchObject({
      sessionId: 'a',
      sourceId: child.sessionId,
    });
    // The child's timer is not an event of the node.
    const toNode = ofType(events, 'event').filter(({ sessionId }) => sessionId === 'a');
    expect(toNode.map(({ event }) => event.type)).toEqual(['xstate.init', 'READY']);
  });

  test('a child sends as itself, and stops when its node crashes', async () => {
    const tell = (type) => sendTo(({ system }) => system.get('b'), { type });
    const helper = createMachine({ initial: 'busy', states: { busy: { entry: tell('FROM_CHILD') } } });
    const a = createMachine({ entry: tell('FROM_ROOT'), invoke: { id: 'helper', src: helper } });
    const scenario = defineScenario({
      name: 'family',
      nodes: { a: { machine: a }, b: { machine: createMachine({}) } },
      faults: { crash: { max: 1, downFor: [20, 20] } },
      horizon: 99,
      properties: [safety('p', () => true)],
    });
    const events = await received(scenario, { faults: [{ kind: 'crash', node: 'a', at: 30, downFor: 20 }] });
    const [first, second] = ofType(events, 'actor')
      .filter(({ name }) => name === 'helper')
      .map(({ sessionId }) => sessionId);
    const senders = (type) =>
      ofType(events, 'event')
        .filter(({ event }) => event.type === type)
        .map(({ sourceId }) => sourceId);
    expect(senders('FROM_CHILD')).toEqual([first, second]);
    expect(senders('FROM_ROOT')).toEqual(['a', 'a (life 2)']);
    expect(events.findLast(({ sessionId }) => sessionId === first)).toMatchObject({
      createdAt: '30',
      snapshot: { status: 'stopped', value: 'busy' },
    });
  });

  test('sends nothing to another site than the one on the button', async () => {
    const page = await open(await write(ring, {}, { inspector: `${inspector}moved` }));
    await page.evaluate(
      () => void (window.greeted = new Promise((done) => addEventListener('message', () => done(true)))),
    );
    const popup = await press(page);
    expect(await page.evaluate(() => window.greeted)).toBe(true);
    expect(await page.innerText('output')).toContain('Waiting');
    expect(await popup.evaluate(() => window.received)).toEqual([]);
  });
});
