import { check, progress, safety, script, service } from 'statequake';
import { expect, test } from 'vitest';
import { asClient, doing, sleep, web } from './kit.ts';
import { feedThatRestarts, feedThatResumes, reconnecting } from './libraries.ts';

const NUMBERS = ['1', '2', '3', '4', '5', '6'];

async function sendAll(ws) {
  for (const number of NUMBERS) {
    ws.send(number);
    if (number % 2 === 0) await sleep(30);
  }
}

/** Both ends send the numbers, and note what they hear. */
function talk(faults, properties) {
  const client = doing(() => {
    const ws = new WebSocket('ws://server/');
    ws.onopen = () => sendAll(ws);
    ws.onmessage = ({ data }) => ws.send(`heard ${data}`);
  });
  const server = service({
    state: { sent: [], echoed: [] },
    start: (state) => ({
      socket(ws) {
        ws.onmessage = ({ data }) => (data.startsWith('heard') ? state.echoed : state.sent).push(data.at(-1));
        return sendAll(ws);
      },
    }),
  });
  return web({ client: { machine: client }, server }, { horizon: 1000, faults, properties });
}

const lists = ({ nodes }) => Object.values(nodes.server.context);
const inOrder = safety('in order, once each', (world) =>
  lists(world).every((list) => list.every((n, i) => n === NUMBERS[i])),
);
const allArrive = progress('all arrive', {
  eventually: (world) => lists(world).every((list) => list.length === 6),
  within: 200,
});
const NETWORK = {
  drop: { max: 3 },
  duplicate: { max: 3 },
  delay: { max: 3, by: [1, 300] },
  partition: { max: 2, for: [1, 300] },
  pause: { max: 1, for: [1, 300] },
};

test('a socket keeps order and loses nothing, whatever the network does', async () => {
  const { verdict, report, faults } = await check(talk(NETWORK, [inOrder, allArrive]), { runs: 400 });
  expect(verdict, report).toBe('holds');
  expect(Math.min(...Object.values(faults))).toBeGreaterThan(50);
});

test('when it breaks, what has arrived is still a beginning of what was sent', async () => {
  const faults = { ...NETWORK, disconnect: { max: 1 }, crash: { max: 1, loseInFlight: true } };
  const { verdict, report } = await check(talk(faults, [inOrder]), { runs: 400 });
  expect(verdict, report).toBe('holds');
});

test.each([{ runs: 100 }, { exhaustive: 1 }])('a disconnect loses frames (%o)', async (options) => {
  const { violation } = await check(talk({ disconnect: { max: 1 } }, [allArrive]), options);
  expect(violation.faults).toMatchObject([{ kind: 'disconnect', noticed: 1, peerNoticed: 1 }]);
});

test('a disconnect that never finds a socket leaves the check inconclusive', async () => {
  const { verdict, report } = await check(
    web({ a: { machine: doing(() => {}) } }, { faults: { disconnect: { max: 1 } } }),
    { runs: 50 },
  );
  expect([verdict, report]).toEqual(['inconclusive', expect.stringContaining('disconnect')]);
});

/** When and how each end sees its socket close under a fault, and what the server has heard. The client sends every 100 ms. */
async function closes(fault) {
  const seen = { heard: 0 };
  const note =
    (who) =>
    ({ code }) =>
      (seen[who] = [Date.now(), code]);
  const socket = (ws) => Object.assign(ws, { onclose: note('server'), onmessage: () => seen.heard++ });
  const client = () => {
    const ws = Object.assign(new WebSocket('ws://server'), { onclose: note('client') });
    setInterval(() => ws.send('beat'), 100);
  };
  await asClient(
    client,
    { server: service({ start: () => ({ socket }) }) },
    {
      horizon: 1000,
      clockOffset: 0,
      network: { latency: 10 },
      faults: { disconnect: { max: 1 }, crash: { max: 1 }, partition: { max: 1, for: 300 } },
      schedule: { faults: [fault].flat() },
    },
  );
  return seen;
}

test.each([
  [
    { kind: 'disconnect', node: 'client', at: 205, noticed: 300, peerNoticed: 40 },
    { heard: 1, client: [505, 1006], server: [245, 1006] },
  ],
  [
    { kind: 'crash', node: 'server', at: 250 },
    { heard: 2, client: [260, 1006] },
  ],
  [
    { kind: 'crash', node: 'client', at: 205 },
    { heard: 2, server: [215, 1006] },
  ],
  [{ kind: 'partition', nodes: ['client'], at: 205, for: 300 }, { heard: 9 }],
  [
    [
      { kind: 'partition', nodes: ['client'], at: 205, for: 300 },
      { kind: 'crash', node: 'server', at: 250 },
    ],
    { heard: 1, client: [506, 1006] },
  ],
])('each end learns in its own time of %j', async (fault, expected) => {
  expect(await closes(fault)).toEqual(expected);
});

test('a script holds a frame, and those behind it wait', async () => {
  const heard = [];
  const { violation } = await script(talk({}, [inOrder, allArrive]), async (s) => {
    await s.runUntil(({ nodes }) => nodes.server.context.sent.length === 2);
    s.hold({ from: 'client' });
    await s.runFor(100);
    heard.push(s.world.nodes.server.context.sent.length);
    s.drop();
    s.releaseAll();
  });
  expect([heard, violation?.detail]).toEqual([[2], undefined]);
});

test('partysocket comes back after a disconnect and after a crash, and sends what it has queued', async () => {
  const { verdict, report } = await check(reconnecting, { runs: 200 });
  expect(verdict, report).toBe('holds');
});

test.each([
  [true, 'holds', undefined],
  [false, 'violated', 'once each'],
])("Hono's server-sent events, which resume (%s): %s", async (resumes, expected, broken) => {
  const { verdict, report, violation } = await check(resumes ? feedThatResumes : feedThatRestarts, { runs: 100 });
  expect([verdict, violation?.property], report).toEqual([expected, broken]);
});

test('a body that never ends is read until its reader has had enough', async () => {
  const fetchAll = () =>
    new Response(new ReadableStream({ pull: (controller) => controller.enqueue(new Uint8Array(1)) }));
  const { value, verdict, steps } = await asClient(
    async () => {
      let bytes = 0;
      for await (const chunk of (await fetch('http://api/')).body) if ((bytes += chunk.length) >= 200) break;
      return bytes;
    },
    { api: service({ start: () => ({ fetch: fetchAll }) }) },
  );
  expect([value, verdict]).toEqual([200, 'holds']);
  expect(steps).toBeLessThan(1000);
});

test('a crash amid the sends of a step loses only those that had not left', async () => {
  const socket = (ws) => ['a', 'b', 'c'].forEach((data) => ws.send(data));
  const client = () =>
    new Promise((resolve) => {
      const [ws, heard] = [new WebSocket('ws://server'), []];
      ws.onmessage = ({ data }) => heard.push(data);
      ws.onclose = ({ code }) => resolve([...heard, code]);
    });
  for (const seed of [1, 2, 3, 4]) {
    const faults = [{ kind: 'crash', node: 'server', at: { handles: 'open /', nth: 1 }, sends: 3 }];
    const { value, world } = await asClient(
      client,
      { server: service({ start: () => ({ socket }) }) },
      { faults: { crash: { max: 1 } }, schedule: { seed, faults } },
    );
    expect([value, world.inFlight]).toEqual([['a', 'b', 1006], 0]);
  }
});
