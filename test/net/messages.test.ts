import { randomBytes } from 'node:crypto';
import { setTimeout } from 'node:timers/promises';
import { reply, sendToNode } from 'statequake/net';
import { expect, test } from 'vitest';
import { assign, createMachine, spawnChild, stopChild } from 'xstate';
import { acceptor, proposer } from '../../examples/paxos.machine.ts';
import { server } from '../../examples/raft.machine.ts';
import { exec, project } from '../support/cli.ts';
import { expectSoon, node, portsFor, SECRET } from './kit.ts';

test('Paxos, as it is checked, decides one value over TCP', async () => {
  const peers = await portsFor('p1', 'p2', 'a1', 'a2', 'a3');
  for (const id of ['a1', 'a2']) await node(id, peers, { machine: acceptor, input: { id, promised: 0 } });
  const decided = [];
  for (const ballot of [1, 2]) {
    const id = `p${ballot}`;
    const { actor } = await node(id, peers, { machine: proposer, input: { id, ballot }, timeout: 1000 });
    actor.send({ type: 'PROPOSE' });
    await expectSoon(() => actor.getSnapshot().value).toBe('decided');
    decided.push(actor.getSnapshot().context.decided);
  }
  expect(decided).toEqual(['p1', 'p1']);
});

test('Raft commits a write over TCP', async () => {
  const ids = ['s1', 's2', 's3'];
  const peers = await portsFor(...ids);
  const inputOf = (id) => ({ id, peers: ids.filter((other) => other !== id), term: 0, log: [] });
  const nodes = await Promise.all(ids.map((id) => node(id, peers, { machine: server, input: inputOf(id) })));
  const committed = ({ actor }) => {
    const { log, committed: length } = actor.getSnapshot().context;
    if (log.length === 0) actor.send({ type: 'WRITE', value: 7 });
    return log.slice(0, length).map(({ value }) => value);
  };
  await expectSoon(() => nodes.map(committed)).toEqual([[7], [7], [7]]);
});

test.each([{}, { secret: SECRET }])('values arrive as they were sent (%o)', async (options) => {
  const peers = await portsFor('a', 'b');
  const [a, b] = [await node('a', peers, options), await node('b', peers, options)];
  const cycle = {};
  cycle.self = cycle;
  const event = {
    type: 'DATA',
    bytes: [new Uint8Array([0, 10, 255]), new Uint8Array(), Buffer.from('pooled').subarray(1), new Float64Array([0.5])],
    text: ['a\nb\r\n', '\u2028é😀', 'half \ud83d', '\ufeff', ''],
    odd: [undefined, null, NaN, -0, Infinity, 2n ** 70n, new Date(5), new Map([[1, new Set(['x'])]]), cycle],
    json: JSON.parse('{ "__proto__": { "polluted": true } }'),
    error: Object.assign(new Error('no luck'), { code: 'E_LUCK' }),
  };
  const large = randomBytes(3e6);
  a.tell('b', event);
  a.tell('b', { type: 'LARGE', large });
  await expectSoon(() => b.got().length).toBe(2);
  const { error, ...rest } = b.got()[0];
  expect({ ...rest, error: event.error }).toStrictEqual(event);
  expect([error instanceof Error, error.message, error.code]).toEqual([true, 'no luck', 'E_LUCK']);
  expect(large.equals(b.got()[1].large)).toBe(true);
  expect({}.polluted).toBeUndefined();
});

test('what cannot be sent is an error that says where it is', async () => {
  const a = await node('a', await portsFor('a', 'b'), { maxBytes: 2000 });
  expect(() => a.tell('b', { type: 'X', in: [new (class Money {})()] })).toThrow(/cannot send X to b, as in\[0\] is/);
  expect(() => a.tell('b', { type: 'X', text: 'x'.repeat(2000) })).toThrow(/has 20\d\d bytes, and `maxBytes` is 2000/);
});

test('a first action reaches a peer that starts later, and a node reaches itself', async () => {
  const peers = await portsFor('a', 'b');
  const machine = createMachine({
    initial: 'greeting',
    states: {
      greeting: { entry: [sendToNode('b', { type: 'HELLO' }), sendToNode('a', { type: 'OWN' })], on: { OWN: 'done' } },
      done: { type: 'final' },
    },
  });
  const a = await node('a', peers, { machine });
  expect(a.actor.getSnapshot().status).toBe('done');
  await setTimeout(100);
  await expectSoon((await node('b', peers)).got).toEqual([{ type: 'HELLO' }]);
});

test('a node connects again to a peer that has started again, and says what it could not send', async () => {
  const peers = await portsFor('a', 'b');
  const [a, b] = [await node('a', peers, { timeout: 1000 }), await node('b', peers)];
  a.tell('b', { type: 'FIRST' });
  await expectSoon(b.got).toHaveLength(1);
  await b.stop();
  await setTimeout(50);
  a.tell('b', { type: 'LOST' });
  await expectSoon(() => a.warnings).toEqual([
    expect.stringMatching(/^a: messages to b are lost: connect ECONNREFUSED/),
  ]);
  const again = await node('b', peers);
  a.tell('b', { type: 'LAST' });
  await expectSoon(again.got).toEqual([{ type: 'LAST' }]);
});

test('references travel, keep their identity, and lead to a child only while it runs', async () => {
  const peers = await portsFor('a', 'b');
  const child = createMachine({
    context: { answers: 0 },
    entry: [1, 2].map(() => sendToNode('b', ({ self }) => ({ type: 'ASK', from: self }))),
    on: { ANSWER: { actions: assign({ answers: ({ context }) => context.answers + 1 }) } },
  });
  const parent = createMachine({
    context: { got: [] },
    entry: [spawnChild(child, { id: 'child' }), sendToNode('b', ({ self }) => ({ type: 'ROOT', from: self }))],
    on: {
      REPLACE: { actions: [stopChild('child'), spawnChild(child.provide({}), { id: 'other' })] },
      '*': { actions: assign({ got: ({ context, event }) => [...context.got, event] }) },
    },
  });
  const echo = createMachine({
    context: { got: [] },
    on: {
      '*': {
        actions: [assign({ got: ({ context, event }) => [...context.got, event.from] }), reply({ type: 'ANSWER' })],
      },
    },
  });
  const [a, b] = [await node('a', peers, { machine: parent }), await node('b', peers, { machine: echo })];
  const answersOf = (id) => a.actor.getSnapshot().children[id].getSnapshot().context.answers;
  await expectSoon(() => [answersOf('child'), a.got()]).toEqual([2, [{ type: 'ANSWER' }]]);
  const [first, second] = b.got().filter((from) => from !== b.actor.system.get('a'));
  expect([b.got().length, first === second, first.id]).toEqual([3, true, 'child']);

  a.actor.send({ type: 'REPLACE' });
  first.send({ type: 'ANSWER' });
  b.tell('a', { type: 'END' });
  await expectSoon(() => [answersOf('other'), a.got()]).toEqual([2, [{ type: 'ANSWER' }, { type: 'END' }]]);
});

test('the detector suspects a peer that is down or has started again, and no other', async () => {
  const peers = await portsFor('a', 'b', 'c');
  const [a, b] = [await node('a', peers, { timeout: 1500 }), await node('b', peers), await node('c', peers)];
  const notices = () => a.got().map(({ type, node }) => `${type} ${node}`);
  for (const node of ['b', 'c']) a.tell('detector', { type: 'WATCH', node });
  await setTimeout(200);
  await b.stop();
  await expectSoon(notices).toEqual(['SUSPECT b']);
  const second = await node('b', peers);
  await expectSoon(notices).toEqual(['SUSPECT b', 'TRUST b']);
  await second.stop();
  await node('b', peers);
  await expectSoon(notices).toEqual(['SUSPECT b', 'TRUST b', 'SUSPECT b', 'TRUST b']);
  const [one, two, stillTwo, three] = a.got().map(({ incarnation }) => incarnation);
  expect([one > 0, two > one, stillTwo === two, three > two]).toEqual([true, true, true, true]);
});

test('the detector notices a restart of a peer that has only sent to it', async () => {
  const peers = await portsFor('a', 'b');
  const [a, b] = [await node('a', peers), await node('b', peers)];
  b.tell('a', { type: 'HELLO' });
  await expectSoon(a.got).toHaveLength(1);
  await b.stop();
  a.tell('detector', { type: 'WATCH', node: 'b' });
  await node('b', peers);
  await expectSoon(() => a.got().map(({ type }) => type)).toEqual(['HELLO', 'SUSPECT', 'TRUST']);
});

test('a burst of slow messages does not hold up the timers by which a node shows that it is alive', async () => {
  const peers = await portsFor('a', 'b');
  let count = 0;
  const work = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1) && count++;
  const machine = createMachine({ on: { JOB: { actions: work } } });
  await node('b', peers, { machine });
  let [longest, last] = [0, 0];
  const timer = setInterval(() => ([longest, last] = [Math.max(longest, count - last), count]), 1);
  const a = await node('a', peers);
  for (let job = 0; job < 500; job++) a.tell('b', { type: 'JOB' });
  await expectSoon(() => last).toBe(500);
  clearInterval(timer);
  expect(longest).toBeLessThan(50);
});

test("a node may pass on XState's events, and a reference to a node that it does not know", async () => {
  const { a, b, c } = await portsFor('a', 'b', 'c');
  const [sender, receiver] = [await node('a', { a, b, c }), await node('b', { a, b })];
  sender.tell('b', { type: 'xstate.done.actor.job', third: sender.actor.system.get('c') });
  await expectSoon(receiver.got).toHaveLength(1);
  expect(() => receiver.got()[0].third.send({ type: 'X' })).toThrow(/does not have "c" among its peers/);
});

test('it loads only XState and its own folder, and a process ends when its machine does', async () => {
  const { a, b } = await portsFor('a', 'b');
  const cwd = project({
    'hooks.js': `import { writeSync } from 'node:fs';
      export const load = (url, context, next) => (writeSync(2, url + '\\n'), next(url, context));`,
    'main.js': `import { register } from 'node:module';
      register('./hooks.js', import.meta.url);
      const { createNode, sendToNode } = await import('statequake/net');
      const { createMachine } = await import('xstate');
      const peers = { a: ${a}, b: ${b} };
      const once = (idle) => createMachine({ initial: 'idle', states: { idle, done: { type: 'final' } } });
      const got = { target: 'done', actions: () => console.log('got it') };
      (await createNode({ id: 'a', peers, machine: once({ entry: sendToNode('b', { type: 'X' }), always: 'done' }) })).start();
      (await createNode({ id: 'b', peers, machine: once({ on: { X: got } }) })).start();`,
  });
  const { status, stdout, stderr } = exec(cwd, process.execPath, ['main.js']);
  expect([status, stdout]).toEqual([0, 'got it\n']);
  const loaded = stderr.trim().split('\n');
  expect(loaded).toContainEqual(expect.stringContaining('/dist/net/node.code.js'));
  expect(
    loaded.filter((url) => !/^node:|\/dist\/(net\/|libraries\/(devalue|rolldown))|\/node_modules\/xstate\//.test(url)),
  ).toEqual([]);
});
