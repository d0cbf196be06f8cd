// A package that nodes share must give the verdicts that it would if each had its own.

import { run } from 'statequake';
import { expect, test } from 'vitest';
import { load, source } from './kit.ts';

/** Two nodes each call `use` of one package once, and must both get 1. */
function twoUsers(library: string, use: string, others = {}) {
  return load({
    'node_modules/library/index.js': library,
    'app.js': `import library from 'library'; import { fromPromise } from 'xstate';
      export const { mark } = library;
      export default fromPromise(async () => ${use});`,
    's.js': source(
      '',
      `nodes: { a: { machine: fromModule('./app.js') }, b: { machine: fromModule('./app.js') } },
       properties: [safety('each gets 1', ({ nodes }, id) => (nodes[id].output ?? 1) === 1, { each: ['a', 'b'] })]`,
    ),
    ...others,
  });
}

const MARK = 'exports.mark = {};';

test.each([
  ['writes a variable', 'let n = 0; exports.next = () => ++n;', 'library.next()'],
  [
    'writes through a parameter',
    'const all = []; const add = (list) => list.push(1); exports.next = () => add(all);',
    'library.next()',
  ],
  ['has its data changed', 'exports.counts = { deep: { n: 0 } };', '++library.counts.deep.n'],
  [
    'has its data changed and changed back',
    'exports.busy = { n: 0 };',
    '(async (n = ++library.busy.n) => (await new Promise((resolve) => setTimeout(resolve, 5)), library.busy.n--, n))()',
  ],
  ['is given a member', 'exports.f = () => {};', '(library.f.n = (library.f.n ?? 0) + 1)'],
  [
    'has a method wrapped',
    'exports.A = class { n() { return 0; } };',
    '(({ prototype } = library.A, { n } = prototype) => (prototype.n = () => n() + 1)())()',
  ],
  [
    'requires a file that keeps state',
    "const { next } = require('./state.js'); exports.next = () => next();",
    'library.next()',
  ],
  [
    'hides that it requires one',
    "try { exports.next = require('./state.js').next; } catch {}",
    'library.next?.() ?? 0',
  ],
  ['reads its process as it loads', 'exports.pid = process.pid;', 'Number(library.pid === process.pid)'],
])('each node has its own of a package that %s', async (_, library, use) => {
  const scenario = await twoUsers(MARK + library, use, {
    'node_modules/library/state.js': 'let n = 0; exports.next = () => ++n;',
  });
  const { verdict, world } = await run(scenario);
  expect([verdict, world.nodes.a.output, world.nodes.b.output]).toEqual(['holds', 1, 1]);
});

test('an inert package is loaded once, except on stock actors', async () => {
  const scenario = await twoUsers(
    `${MARK} const table = { one: 1 }; exports.find = (key) => table[key];`,
    "library.find('one')",
  );
  const isShared = async (engine) => {
    const { nodes } = (await run(scenario, {}, { engine })).world;
    return nodes.a.exports.mark === nodes.b.exports.mark;
  };
  expect([await isShared('tables'), await isShared('xstate')]).toEqual([true, false]);
});
