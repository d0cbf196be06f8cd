import { workerData } from 'piscina';
import { withVirtualGlobals } from '../../platform/globals.ts';
import { Runner } from '../../run/runner.ts';
import { loadScenario } from '../../run/scenario/load.ts';
import { paramsArbitrary } from '../../run/scenario/params.ts';
import { runBatch } from '../guided/batch.ts';
import { Trials } from '../trials/trials.ts';
import { type Assignment, type Generation, type Share, takeShare } from './worker-pool.ts';

// Standard output belongs to the main thread, which may be writing JSON to it.
console.log = console.info = console.debug = console.error;

const { source, params: fixed, engine } = workerData as Assignment;
const scenario = await loadScenario(source);
const params = paramsArbitrary(scenario, fixed);
const trials = new Trials(new Runner(scenario), engine);

// One session for the thread's whole life: restoring the globals would throw away the code compiled against them.
void withVirtualGlobals(() => new Promise(() => {}));

export default function work(generation: Generation): Promise<Share> {
  return takeShare(
    generation,
    (batch, knowledge) => runBatch(trials, params, batch, knowledge),
    () => false,
  );
}
