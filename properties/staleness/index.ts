import type { AnyScenario } from '../../harness/index.ts';
import { staleness } from './scenario.ts';

export const scenarios: readonly AnyScenario[] = [staleness];
