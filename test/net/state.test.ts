import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { sendToNode } from 'statequake/net';
import { expect, test } from 'vitest';
import { assign, createMachine, sendTo } from 'xstate';
import { scratch } from '../support/cli.ts';
import { expectSoon, node, portsFor, recorder } from './kit.ts';

const counter = createMachine({
  context: ({ input }) => input,
  on: {
    ADD: { actions: [assign({ count: ({ context }) => context.count + 1 }), sendToNode('b', { type: 'ADDED' })] },
    THROW: {
      actions: [assign({ count: -1 }), sendToNode('b', { type: 'THROWN' }), sendToNode('nobody', { type: 'X' })],
    },
  },
});
const durable = (file) => ({ machine: counter, input: { count: 0 }, restart: ({ context }) => context, file });

test('a node starts again from what `restart` has kept, even if it was stopped in the same tick', async () => {
  const [peers, options] = [await portsFor('a', 'b'), durable(join(scratch(), 'state'))];
  await node('b', peers);
  for (const count of [0, 1, 2]) {
    const { actor, stop } = await node('a', peers, options);
    expect(actor.getSnapshot().context).toEqual({ count });
    actor.send({ type: 'ADD' });
    await stop();
  }
});

test("'snapshot' keeps what has changed in a child alone", async () => {
  const machine = createMachine({
    invoke: { id: 'log', src: 'log' },
    on: { NOTE: { actions: sendTo('log', ({ event }) => event) } },
  });
  const options = {
    machine: machine.provide({ actors: { log: recorder } }),
    restart: 'snapshot',
    file: join(scratch(), 'state'),
  };
  const peers = await portsFor('a');
  const first = await node('a', peers, options);
  await Promise.resolve();
  first.actor.getSnapshot().children.log.send({ type: 'NOTE', bytes: new Uint8Array([7]) });
  await first.stop();
  const { actor } = await node('a', peers, options);
  expect(actor.getSnapshot().children.log.getSnapshot().context.got).toEqual([
    { type: 'NOTE', bytes: new Uint8Array([7]) },
  ]);
});

test('with `rearmTimers`, each delayed event goes off once, whichever life that is in', async () => {
  const child = createMachine({ after: { 300: { actions: sendToNode('b', { type: 'OF_CHILD' }) } } });
  const later = (type, delay) => sendTo(({ system }) => system.get('b'), { type }, { delay });
  const machine = createMachine(
    { invoke: { id: 'child', src: 'child' }, entry: [later('EARLY', 1), later('LATE', 400)] },
    { actors: { child } },
  );
  const options = { machine, restart: 'snapshot', rearmTimers: true, file: join(scratch(), 'state') };
  const peers = await portsFor('a', 'b');
  const [b, a] = [await node('b', peers), await node('a', peers, options)];
  await expectSoon(() => b.got()[0]).toEqual({ type: 'EARLY' });
  await a.stop();
  await node('a', peers, options);
  await expectSoon(() => b.got().map(({ type }) => type)).toEqual(['EARLY', 'OF_CHILD', 'LATE']);
});

test('a step that throws is neither saved nor heard of', async () => {
  const [peers, options] = [await portsFor('a', 'b'), durable(join(scratch(), 'state'))];
  const [a, b] = [await node('a', peers, options), await node('b', peers)];
  const error = new Promise((error) => a.actor.subscribe({ error }));
  a.actor.send({ type: 'THROW' });
  expect((await error).message).toMatch(/no node or actor with the system id 'nobody'/);
  const { actor } = await node('a', peers, options);
  actor.send({ type: 'ADD' });
  await expectSoon(b.got).toEqual([{ type: 'ADDED' }]);
  expect(actor.getSnapshot().context).toEqual({ count: 1 });
});

test('while it cannot save, it sends nothing and says why', async () => {
  const [peers, file] = [await portsFor('a', 'b'), join(scratch(), 'state')];
  const [a, b] = [await node('a', peers, durable(file)), await node('b', peers)];
  a.actor.send({ type: 'ADD' });
  await expectSoon(b.got).toHaveLength(1);
  mkdirSync(`${file}.new`);
  a.actor.send({ type: 'ADD' });
  await expectSoon(() => a.warnings).toEqual([expect.stringMatching(/sends nothing until it can save to .*EISDIR/)]);
  await new Promise((resolve) => setTimeout(resolve, 150));
  expect(b.got()).toHaveLength(1);
  rmSync(`${file}.new`, { recursive: true });
  await expectSoon(b.got).toHaveLength(2);
});

test('a file that is not its own is an error, and is left as it is', async () => {
  const [peers, file] = [await portsFor('a', 'b'), join(scratch(), 'state')];
  await (await node('b', peers, durable(file))).stop();
  const own = readFileSync(file, 'utf8');
  for (const [text, cause] of [
    [own, /it is the state of "b"/],
    [own.slice(0, -3), /it is damaged/],
    [own.replace(',0]', ',9]'), /it is damaged/],
    ['', /it is damaged/],
  ]) {
    writeFileSync(file, text);
    await expect(node('a', peers, durable(file))).rejects.toThrow(cause);
    expect(readFileSync(file, 'utf8')).toBe(text);
  }
  await expect(node('a', peers, durable(join(scratch(), 'no/state')))).rejects.toThrow(/cannot start from.*ENOENT/);
  writeFileSync(file, `\ufeff${own.trim()}\r\n`);
  expect((await node('b', peers, durable(file))).actor.getSnapshot().context).toEqual({ count: 0 });
});

test('a kept reference to the node itself is that of its new life', async () => {
  const machine = createMachine({ context: ({ input, self }) => input ?? { leader: self } });
  const [peers, options] = [
    await portsFor('a'),
    { machine, restart: ({ context }) => context, file: join(scratch(), 'state') },
  ];
  await (await node('a', peers, options)).stop();
  const { actor } = await node('a', peers, options);
  expect(actor.getSnapshot().context.leader).toBe(actor);
});

test('a snapshot keeps of an instance what JSON does, and one that no longer fits its machine is an error', async () => {
  class Money {
    cents = 5;
  }
  const error = Object.assign(new Error('no luck'), { retry: () => {}, toJSON: () => 'no luck' });
  const machineWith = (state) =>
    createMachine({ context: { price: new Money(), error }, initial: state, states: { [state]: {} } });
  const [peers, file] = [await portsFor('a'), join(scratch(), 'state')];
  const start = (state) => node('a', peers, { machine: machineWith(state), restart: 'snapshot', file });
  await (await start('old')).stop();
  await expect(start('renamed')).rejects.toThrow(/cannot start from .*state: State 'old' does not exist/);
  expect((await start('old')).actor.getSnapshot().context).toStrictEqual({ price: { cents: 5 }, error: 'no luck' });
});

test('a node that cannot save can still be stopped', async () => {
  const [peers, file] = [await portsFor('a', 'b'), join(scratch(), 'state')];
  mkdirSync(`${file}.new`);
  await (await node('a', peers, durable(file))).stop();
  await expectSoon(() => node('a', peers)).toBeDefined();
});
