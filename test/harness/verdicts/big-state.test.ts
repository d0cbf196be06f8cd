import { safety } from 'statequake';
import { expect, test } from 'vitest';
import { assign, createMachine } from 'xstate';
import { definitionOf } from '../../../harness/viewer/machines.ts';
import { project, statequake } from '../../support/cli.ts';
import { events } from '../../support/toys.ts';
import { checked } from './kit.ts';

const nested = (depth, wrap) => Array.from({ length: depth }).reduce(wrap, null);

const shapes = {
  ring() {
    const ring = Array.from({ length: 50 }, () => ({}));
    return ring.map((link, i) => Object.assign(link, { next: ring[(i + 1) % 50], previous: ring.at(i - 1) }));
  },
  clique() {
    const all = Array.from({ length: 30 }, () => new Set());
    for (const one of all) for (const other of all) one.add(other);
    return all;
  },
  list: () => nested(20_000, (next) => ({ next })),
  'chain of maps': () => nested(10_000, (next) => new Map([['next', new Set([next])]])),
  'large buffer': () => Buffer.alloc(1_000_000),
  diamonds: () => nested(60, (below) => [below, below]),
};

test.each(Object.keys(shapes))(
  'a context with a %s is checked, and told in few words',
  async (shape) => {
    for (const context of [{ data: shapes[shape]() }, () => ({ data: shapes[shape]() })]) {
      const a = createMachine({ context, on: { GO: { actions: assign({ gone: true }) } } });
      const rest = { workload: events({ 10: 'GO' }) };
      expect((await checked({ a }, rest, { runs: 3 })).verdict).toBe('holds');
      const properties = [safety('p', ({ nodes }) => !(nodes.a.context.data && nodes.a.context.gone))];
      const { verdict, report } = await checked({ a }, { ...rest, properties });
      expect([verdict, report.length < 3000]).toEqual(['violated', true]);
    }
  },
  20_000,
);

const awkward = {
  'a getter that throws': () => ({
    list: [],
    get first() {
      return this.list[0].id;
    },
  }),
  'a toJSON that throws': () => Object.create({ toJSON: () => JSON.parse('') }),
  'a toJSON that reads the clock': () => Object.create({ toJSON: () => [performance.now(), Math.random()] }),
  'a revoked proxy'() {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    return proxy;
  },
};

test.each(Object.keys(awkward))('%s in a context changes no verdict', async (name) => {
  const data = awkward[name];
  const a = createMachine({ context: () => ({ data: data() }), on: { GO: { actions: assign({ data, gone: true }) } } });
  const rest = { workload: events({ 10: 'GO' }) };
  const properties = [safety('p', ({ nodes }) => !nodes.a.context.gone)];
  expect((await checked({ a }, rest)).verdict).toBe('holds');
  expect((await checked({ a }, { ...rest, properties })).verdict).toBe('violated');
});

test.each([...Object.keys(shapes), 'a getter that throws'])('the viewer shows a config with %s', (name) => {
  const data = { ...shapes, ...awkward }[name]();
  const machine = createMachine({ context: { data }, meta: { data }, initial: 'only', states: { only: {} } });
  const definition = definitionOf(machine, 'a');
  expect([JSON.parse(definition).states, definition.length < 1e6]).toEqual([{ only: {} }, true]);
});

test('20 parallel regions fit a small heap', () => {
  const source = `
    import { defineScenario, safety } from 'statequake';
    import { createMachine } from 'xstate';
    const ids = Array.from({ length: 20 }, (_, i) => 'r' + i);
    const region = (id) => [id, { initial: 'off', states: { off: { on: { [id]: 'on' } }, on: { on: { [id]: 'off' } } } }];
    export default defineScenario({
      name: 'regions',
      nodes: { a: { machine: createMachine({ type: 'parallel', states: Object.fromEntries(ids.map(region)) }) } },
      workload: [...ids, ...ids].map((type) => ({ at: [0, 1000], to: 'a', event: { type } })),
      horizon: 1000,
      properties: [safety('p', ({ nodes }) => nodes.a.matches('r0.on') !== nodes.a.matches('r0.off'))],
    });`;
  const args = ['check', 's.mjs', '--runs', '400', '--workers', '1'];
  expect(statequake(project({ 's.mjs': source }), args, ['--max-old-space-size=150']).status).toBe(0);
}, 60_000);
