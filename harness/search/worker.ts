import { workerData } from 'piscina';
import { loadScenario } from '../scenario/load.ts';
import { paramsArbitrary } from '../scenario/params.ts';
import { withVirtualGlobals } from '../world/globals.ts';
import { runBatch } from './batch.ts';
import { type Assignment, type Generation, type Share, takeShare } from './crew.ts';
import { Trials } from './trials.ts';

// Standard output belongs to the main thread, which may be writing JSON to it.
console.log = console.info = console.debug = console.error;

const { source, params: fixed, engine } = workerData as Assignment;
const scenario = await loadScenario(source);
const params = paramsArbitrary(scenario, fixed);
const trials = new Trials(scenario, engine);

// One session for the thread's whole life: restoring the globals would throw away the code compiled against them.
void withVirtualGlobals(() => new Promise(() => {}));

export default function work(generation: Generation): Promise<Share> {
  return takeShare(
    generation,
    (batch, knowledge) => runBatch(trials, params, batch, knowledge),
    () => false,
  );
}
