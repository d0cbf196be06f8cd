import { check, defineScenario } from 'statequake';
import { expect, test } from 'vitest';
import { assign } from 'xstate';
import type { Algorithm, Defect } from '../../../machines/upload/index.ts';
import { buildUpload } from '../../../properties/upload/scenario.ts';

const BASE = { n: 3, C: 1, p: 0.1, epsilon: 0.1, spares: 3, spread: 0, bytes: 4, crashes: 3, network: 'reliable' };
const never = () => false;

interface Mutant {
  algorithm: Algorithm;
  defects?: Defect[];
  params?: object;
  /** For `machine.provide`, by machine id. */
  changes?: Record<string, object>;
}

const overflowing = { algorithm: 'bi', defects: ['D3'], params: { s: 1, Tstop: 3 } } satisfies Mutant;

const MUTANTS: Record<string, Mutant> = {
  S1: { algorithm: 'f', defects: ['D6'], params: { Tstop: 1 } },
  'S2 no bistro': { ...overflowing, changes: { bistro: { guards: { fits: () => true } } } },
  'S2 no group': overflowing,
  S3: { algorithm: 'bi', defects: ['D2'], params: { s: 1, loseInFlight: true } },
  S4: { algorithm: 'ib', defects: ['D3'], params: { n: 4, s: 1 } },
  P1: { algorithm: 'df', defects: ['D14'], params: { Tstop: 1 } },
  P2: { algorithm: 'bi', defects: ['D1', 'D8'] },
  P3: { algorithm: 'ib', defects: ['D4b'], params: { n: 2, s: 1 } },
  F1: {
    algorithm: 'bi',
    changes: {
      server: { actions: { nextMember: assign(({ context }) => ({ visit: { ...context.visit, member: 9 } })) } },
    },
  },
  F2: {
    algorithm: 'bi',
    params: { s: 1 },
    defects: ['D8'],
    changes: { server: { actions: { nackListed: () => {} } } },
  },
  F3: { algorithm: 'df', defects: ['D13b'], params: { replacements: 1 } },
  T1: { algorithm: 'bi', params: { Tstop: 1, s: 1 }, changes: { server: { guards: { isStopRound: never } } } },
  T2: { algorithm: 'ib', defects: ['D4a', 'D4b'] },
  T3: { algorithm: 'bi', changes: { bistro: { actions: { deleteAll: () => {} } } } },
};

test.each(Object.entries(MUTANTS))('%s fails on its own for a mutant', async (label, mutant) => {
  const { algorithm, defects = [], params, changes = {} } = mutant;
  const system = buildUpload(algorithm, { ...BASE, loseInFlight: false, ...params }, defects);
  const nodes = Object.entries(system.nodes).map(([id, node]) => {
    const change = changes[node.machine.id];
    return [id, change ? { ...node, machine: node.machine.provide(change) } : node];
  });
  const properties = system.properties.filter(({ name }) => name.startsWith(label));
  const scenario = defineScenario({ name: label, ...system, nodes: Object.fromEntries(nodes), properties } as never);
  expect((await check(scenario, { runs: 20_000, shrink: false })).violation?.property).toMatch(label);
});
