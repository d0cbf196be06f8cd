// What the command uses of this folder.

export { mergeShards } from './parallel/merge.ts';
export { beginShard, forgetShard } from './parallel/shard-file.ts';
export { shellWord } from './report/counterexample.ts';
export { type CheckOptions, DEFAULT_OUT, DEFAULT_RUNS, DEFAULT_SEED } from './report/options.ts';
export type { Shard } from './trials/tally.ts';
