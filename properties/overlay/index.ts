import type { AnyScenario } from '../../harness/index.ts';
import { overlay, publishedOverlay } from './scenario.ts';

export const scenarios: readonly AnyScenario[] = [overlay, publishedOverlay];
