import { replay, termination } from 'statequake';
import { expect, test } from 'vitest';
import { createMachine, raise } from 'xstate';
import { scratch } from '../../support/cli.ts';
import { to } from '../../support/toys.ts';
import { checked, listener, plain } from './kit.ts';

const sender = (...types) => createMachine({ entry: types.map((type) => to('a', { type })) });
const timed = (...types) =>
  createMachine({ ...listener.config, entry: types.map((type) => raise({ type }, { delay: 5 })) });
const given = (...types) => types.map((type) => ({ at: 5, to: 'a', event: { type } }));

/** Every order in which `a` hears things, over a check. */
async function orders(nodes, rest) {
  const seen = new Set<string>();
  await checked(nodes, { ...rest, properties: [termination('notes', (w) => !!seen.add(w.nodes.a.context.heard))] });
  return [...seen].toSorted().join(' ');
}

test.each([
  ['three senders', { a: listener, b: sender('X'), c: sender('Y'), d: sender('Z') }, {}, 'XYZ XZY YXZ YZX ZXY ZYX'],
  ['one link', { a: listener, b: sender('X', 'Y') }, {}, 'XY YX'],
  [
    'a FIFO link and another',
    { a: listener, b: sender('X', 'Y'), c: sender('Z') },
    { network: { latency: 5, fifo: true } },
    'XYZ XZY ZXY',
  ],
  // Node runs all the timers that are due before it looks for I/O.
  ['equal timers and a message', { a: timed('X', 'Y'), b: sender('Z') }, {}, 'XYZ ZXY'],
  [
    'a late start, its workload and a message',
    { a: { machine: listener, startAt: 5 }, b: sender('Z') },
    { workload: given('X') },
    'X XZ ZX',
  ],
  ['workload events and a timer', { a: timed('Z') }, { workload: given('X', 'Y') }, 'XYZ XZY ZXY'],
])('at one instant, %s give the orders that the platform allows', async (_, nodes, rest, expected) => {
  expect(await orders(nodes, rest)).toBe(expected);
});

test('pauses and delays do not reorder a FIFO link', async () => {
  const faults = { pause: { max: 2, for: [1, 9] }, delay: { max: 2, by: [0, 9] } };
  const network = { latency: [0, 3], fifo: true };
  expect(await orders({ a: listener, b: sender('X', 'Y', 'Z') }, { network, faults })).toBe('XYZ');
});

test('a violation that needs a tie is saved with it', async () => {
  const nodes = { a: listener, b: sender('X'), c: sender('Y') };
  const rest = { properties: [termination('X first', (w) => w.nodes.a.context.heard === 'XY')] };
  const { violation } = await checked(nodes, rest, { out: scratch() });
  const { verdict, world } = await replay(violation.file, { scenario: plain(nodes, rest) });
  expect([verdict, world.nodes.a.context.heard]).toEqual(['violated', 'YX']);
});
