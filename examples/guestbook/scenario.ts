// Two visitors sign a guestbook, whose Express server keeps it in a file.

import { defineScenario, defineSystem, program, progress, safety } from 'statequake';
import { form } from './form.ts';

const origin = 'https://guestbook.test';
const FILE = '/data/entries.json';
const VISITORS = ['ada', 'bob'] as const;

export default defineScenario({
  name: 'guestbook',
  params: { mended: false },
  build: ({ mended }) =>
    defineSystem({
      nodes: {
        api: program('./server.ts', { origin, env: { FILE }, files: { [FILE]: '{}' } }),
        ada: { machine: form, origin, browser: 'ada' },
        bob: { machine: form, origin, browser: 'bob' },
      },
      mocks: mended ? { './store.ts': './store.mended.ts' } : {},
      workload: [
        { at: [0, 200], to: 'ada', event: { type: 'SIGN', name: 'ada', text: 'Hello' } },
        { at: [0, 200], to: 'bob', event: { type: 'SIGN', name: 'bob', text: 'Hi' } },
      ],
      faults: { powerLoss: { max: 1, nodes: ['api'], downFor: [10, 300] }, drop: { max: 1 } },
      horizon: 1500,
      properties: [
        safety(
          'an entry that is saved is in the file',
          ({ nodes }, id) => !nodes[id].matches('saved') || nodes.api.disk.read(FILE)?.includes(`"${id}"`) === true,
          { each: VISITORS },
        ),
        progress('both are saved', { eventually: ({ nodes }) => VISITORS.every((id) => nodes[id].matches('saved')) }),
      ],
    }),
});
