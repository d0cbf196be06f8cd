import type { AnyScenario } from '../../harness/index.ts';
import { publishedRepair, repair } from './scenario.ts';

export const scenarios: readonly AnyScenario[] = [repair, publishedRepair];
