import type { AnyScenario } from '../../harness/index.ts';
import { upload } from './scenario.ts';

export const scenarios: readonly AnyScenario[] = Object.values(upload).flatMap(({ sound, published }) => [
  sound,
  published,
]);
