// The cost of a step from 100 to 100,000 nodes, beside the same protocol as a plain `switch` over the same heap.
// Every node pings its neighbour each 100 ms, and waits 50 ms for the answer.

import assert from 'node:assert/strict';
import { defineScenario, run, safety } from 'statequake';
import { assign, sendTo, setup } from 'xstate';
import { Queue } from '../../../dist/harness/world/queue.js';
import { figure, inFreshProcess, printTable } from './measure.ts';

const STEPS = 3_000_000;
const horizonFor = (size: number) => Math.round((100 * STEPS) / 3 / size);

const pinger = setup({
  actions: {
    ping: sendTo(
      ({ system, context }) => system.get(context.next),
      ({ self }) => ({ type: 'PING', from: self }),
    ),
    pong: sendTo(({ event }) => event.from, { type: 'PONG' }),
    count: assign({ answers: ({ context }) => context.answers + 1 }),
  },
}).createMachine({
  context: ({ input }) => ({ next: input, answers: 0 }),
  initial: 'resting',
  on: { PING: { actions: 'pong' } },
  states: {
    resting: { after: { 89: 'waiting' } },
    waiting: { entry: 'ping', after: { 50: 'resting' }, on: { PONG: { target: 'resting', actions: 'count' } } },
  },
});

function onTables(size: number) {
  const ids = Array.from({ length: size }, (_, i) => `n${i}`);
  const scenario = defineScenario({
    name: 'ring',
    nodes: Object.fromEntries(ids.map((id, i) => [id, { machine: pinger, input: ids[(i + 1) % size] }])),
    horizon: horizonFor(size),
    limits: { steps: 2 * STEPS },
    properties: [safety('answers are counted', (w, id) => w.nodes[id].context.answers >= 0, { each: ids })],
  });
  return async () => {
    const { verdict, steps } = await run(scenario);
    assert.equal(verdict, 'holds');
    return steps;
  };
}

function asSwitch(size: number) {
  return async () => {
    const queue = new Queue();
    const nodes = Array.from({ length: size }, () => ({ waiting: false, answers: 0, timer: undefined }));
    const horizon = horizonFor(size);
    let steps = size;
    const post = (at: number, type: string, to: number, from: number) => {
      const entry = { at, order: 0, slot: -1, type, to, from };
      queue.push(entry, entry.at);
      return entry;
    };
    const latency = () => 1 + ((Math.imul(steps, 0x9e3779b1) >>> 8) % 10);
    nodes.forEach((_, i) => post(89, 'TIMER', i, i));
    for (let next = queue.entries[0]; next.at <= horizon; next = queue.entries[0], steps++) {
      const { at, type, to, from } = next;
      const node = nodes[to];
      queue.remove(next);
      switch (type) {
        case 'TIMER':
          node.waiting = !node.waiting;
          if (node.waiting) post(at + latency(), 'PING', (to + 1) % size, to);
          node.timer = post(at + (node.waiting ? 50 : 89), 'TIMER', to, to);
          break;
        case 'PING':
          post(at + latency(), 'PONG', from, to);
          break;
        case 'PONG':
          queue.remove(node.timer);
          node.waiting = false;
          node.answers++;
          node.timer = post(at + 89, 'TIMER', to, to);
      }
    }
    return steps;
  };
}

const [way, size] = process.argv.slice(2);
if (way) {
  const once = (way === 'tables' ? onTables : asSwitch)(Number(size));
  await once();
  globalThis.gc?.();
  const started = performance.now();
  const steps = await once();
  console.log(((performance.now() - started) * 1e6) / steps);
} else {
  const rows = [100, 1000, 10_000, 100_000].map((n) => [
    n,
    inFreshProcess<number>('tables', n),
    inFreshProcess<number>('switch', n),
  ]);
  printTable([['Nodes', 'Tables, ns a step', 'Plain `switch`', 'Ratio'], ...rows.map(([n, a, b]) => [n, a, b, a / b])]);
  const [tables, plain] = [1, 2].map((column) => rows.at(-1)![column] / rows[0][column]);
  console.log(
    `\nA step's cost grows ${figure(tables)} times on the tables and ${figure(plain)} times in the \`switch\`: a ratio of ${figure(tables / plain)}.`,
  );
}
