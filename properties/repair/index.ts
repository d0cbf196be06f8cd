import type { AnyScenario } from '../../harness/index.ts';

export const scenarios: readonly AnyScenario[] = [];
