import { messageOf } from '../../base/errors.ts';
import { serve } from '../../base/thread.ts';
import { loadedFiles } from '../../modules/loader/project.ts';
import { withVirtualGlobals } from '../../platform/globals.ts';
import { Runner } from '../../run/runner.ts';
import { loadScenario } from '../../run/scenario/load.ts';
import { paramsArbitrary } from '../../run/scenario/params.ts';
import { runBatches } from '../guided/batch.ts';
import { Trials } from '../trials/trials.ts';
import { type Assignment, type BatchRunner, type Generation, type Reply, takeShare } from './worker-pool.ts';

// Standard output belongs to the main thread, which may be writing JSON to it.
console.log = console.info = console.debug = console.error;

async function prepare({ source, params: fixed, engine }: Assignment): Promise<BatchRunner> {
  const scenario = await loadScenario(source);
  const params = paramsArbitrary(scenario, fixed);
  const trials = new Trials(new Runner(scenario), engine);
  // One session for the thread's whole life: restoring the globals would throw away the code compiled against them.
  void withVirtualGlobals(() => new Promise(() => {}));
  return (batches) => runBatches(trials, params, batches, () => false);
}

const reported = new Set<string>();

async function work(generation: Generation, run: BatchRunner): Promise<Reply> {
  const share = await takeShare(generation, run, () => false);
  const newFiles = [...loadedFiles].filter((file) => !reported.has(file));
  for (const file of newFiles) reported.add(file);
  return { share, newFiles };
}

await serve<Generation, Reply>((assignment: Assignment) =>
  prepare(assignment).then(
    (run) => (generation) => work(generation, run).catch((error: Error) => ({ error })),
    (error: unknown) => () => Promise.resolve({ unloadable: messageOf(error) }),
  ),
);
