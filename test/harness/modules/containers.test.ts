// Imports and literal contexts are each node's own, whatever kind of object holds them.

import { run } from 'statequake';
import { expect, test } from 'vitest';
import { load, source } from './kit.ts';

/** Two nodes of one machine each take two events. Gives their `n`, in a second run. */
async function countsOf(head: string, context: string, actions: string): Promise<unknown[]> {
  const scenario = await load({
    'counter.js': `let n = 0; export const next = () => ++n; export const count = ({ context }) => { context.n = next(); };`,
    's.js': source(
      `import { count, next } from './counter.js'; ${head}
      const machine = createMachine({ context: ${context}, on: { GO: { actions: ${actions} } } });`,
      `nodes: { a: { machine }, b: { machine } }, properties: [safety('p', () => true)],
      workload: ['a', 'b', 'a', 'b'].map((to, at) => ({ at, to, event: { type: 'GO' } }))`,
    ),
  });
  await run(scenario);
  const { nodes } = (await run(scenario)).world;
  return [nodes.a.context.n, nodes.b.context.n];
}

test.each([
  ['a list of actions', '', '[count]'],
  ['a list', 'const all = [next];', 'assign({ n: () => all[0]() })'],
  [
    'a constant',
    `import { constant } from 'statequake'; const all = constant([[next]]);`,
    'assign({ n: () => all[0][0]() })',
  ],
  ['a key of a map', `const all = new Map([[next, 'next']]);`, 'assign({ n: () => [...all.keys()][0]() })'],
])('a node has its own of an import in %s', async (_, head, actions) => {
  expect(await countsOf(head, '() => ({ n: 0 })', actions)).toEqual([2, 2]);
});

test.each([
  ['a regular expression', '/a/', `tool.test('a')`],
  ['a URL', `new URL('http://a.test')`, `tool.host === 'a.test'`],
  ['an encoder', 'new TextEncoder()', `tool.encode('a')[0] === 97`],
])('%s still works in a literal context that is changed in place', async (_, tool, works) => {
  const action = `assign({ n: ({ context: { list, tool } }) => ${works} && list.push(0) })`;
  expect(await countsOf('', `{ n: 0, list: [], tool: ${tool} }`, action)).toEqual([2, 2]);
});
