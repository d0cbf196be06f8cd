// The tests to run while you work: those of the harness that need no browser and no long search.

import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import config from '../vitest.config.ts';

const SLOW = [
  'actors/equivalence',
  'linearizability/prove',
  'modules/{loader,runner}',
  'platform/{conformance,interrupt,processes}',
  'prove/{oracles,reductions,results}',
  'verdicts/{endless,interrupts}',
  'viewer/*',
  'web/*-fidelity',
];

export default defineConfig({
  ...config,
  root: join(import.meta.dirname, '..'),
  test: {
    ...config.test,
    isolate: false,
    include: ['test/harness/**/*.test.ts'],
    exclude: SLOW.map((name) => `test/harness/${name}.test.ts`),
  },
});
