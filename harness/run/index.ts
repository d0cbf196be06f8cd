// What the command uses of this folder.

export { type AnyScenario } from './scenario/define.ts';
export { loadScenario, SCENARIO_FILE } from './scenario/load.ts';
export { checkParams, examplesOf } from './scenario/params.ts';
export { DEFAULT_WIDTH, MIN_WIDTH } from '../story/style.ts';
