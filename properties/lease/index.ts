import type { AnyScenario } from '../../harness/index.ts';
import { lease, publishedLease } from './scenario.ts';

export const scenarios: readonly AnyScenario[] = [lease, publishedLease];
