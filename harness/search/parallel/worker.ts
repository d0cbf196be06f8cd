import { workerData } from 'piscina';
import { messageOf } from '../../base/errors.ts';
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

const prepared = await prepare(workerData as Assignment).catch((error: unknown) => ({ unloadable: messageOf(error) }));

const reported = new Set<string>();

export default async function work(generation: Generation): Promise<Reply> {
  if (typeof prepared !== 'function') return prepared;
  try {
    const share = await takeShare(generation, prepared, () => false);
    const newFiles = [...loadedFiles].filter((file) => !reported.has(file));
    for (const file of newFiles) reported.add(file);
    return { share, newFiles };
  } catch (error) {
    return { bug: error as Error };
  }
}
