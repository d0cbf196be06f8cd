import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { check } from 'statequake';
import { expect, test } from 'vitest';
import { loadScenario } from '../../../harness/run/index.ts';
import { ROOT } from '../../support/cli.ts';
import { projectOf } from '../modules/kit.ts';

/** Each has `add`, which reads a number and stores the next, and `watch`, which tells of that number. */
const LIBRARIES = {
  dexie: (isAtomic) => `import Dexie, { liveQuery } from 'dexie';
    const db = new Dexie('app');
    db.version(1).stores({ counts: '' });
    const step = async () => db.counts.put(((await db.counts.get('n')) ?? 0) + 1, 'n');
    export const add = ${isAtomic ? `() => db.transaction('rw', db.counts, step)` : 'step'};
    export const watch = (tell) => liveQuery(() => db.counts.get('n')).subscribe(tell);`,
  idb: (isAtomic) => `import { openDB } from 'idb';
    const opening = openDB('app', 1, { upgrade: (db) => db.createObjectStore('counts') });
    export async function add() {
      const db = await opening;
      const tx = db.transaction('counts', 'readwrite');
      const n = (await tx.store.get('n')) ?? 0;
      await ${isAtomic ? `Promise.all([tx.store.put(n + 1, 'n'), tx.done])` : `db.put('counts', n + 1, 'n')`};
    }
    export const watch = (tell) => setTimeout(async () => tell(await (await opening).get('counts', 'n')), 200);`,
};

const APP = `import { assign, createMachine } from 'xstate';
  import { add, watch } from './store.mjs';
  export default createMachine({
    context: { n: 0 },
    entry: ({ self }) => (watch((n) => self.send({ type: 'SEEN', n })), add()),
    on: { SEEN: { actions: assign({ n: ({ event }) => event.n }) } },
  });`;

const SCENARIO = `import { defineScenario, fromModule, progress } from 'statequake';
  const tab = { machine: fromModule('./app.mjs'), origin: 'https://app.test' };
  const seen = progress('both see both', { eventually: ({ nodes }) => nodes.a.context.n === 2 && nodes.b.context.n === 2 });
  const faults = { pause: { max: 1, for: [1, 50] } };
  export default defineScenario({ name: 's', nodes: { a: tab, b: tab }, faults, horizon: 300, properties: [seen] });`;

test.each(Object.entries(LIBRARIES))(
  'two tabs count with %s, if each does so in one transaction',
  async (name, store) => {
    const verdicts = [];
    for (const isAtomic of [true, false]) {
      const cwd = projectOf({ 'store.mjs': store(isAtomic), 'app.mjs': APP, 's.mjs': SCENARIO });
      symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
      verdicts.push((await check(await loadScenario({ module: join(cwd, 's.mjs') }), { runs: 15 })).verdict);
    }
    expect(verdicts).toEqual(['holds', 'violated']);
  },
);
