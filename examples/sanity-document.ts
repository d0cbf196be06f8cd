// The document machine of @sanity/mutate, exactly as it is published. Only its HTTP client is replaced.

import { createOrReplace } from '@sanity/mutate';
import { documentMutatorMachine } from '@sanity/mutate/_unstable_machine';
import { of } from 'rxjs';
import { defineScenario, progress, safety, tolerance } from 'statequake';

const stored = { _id: 'post', _type: 'post', _rev: 'r1', title: 'Draft' };
const client = { withConfig: () => client, getDocument: async () => stored, dataRequest: async () => ({}) };
const input = { id: 'post', client, sharedListener: of({ type: 'welcome' }) } as never;

export default defineScenario({
  name: 'sanity-document',
  nodes: { tab: { machine: documentMutatorMachine, input } },
  workload: [
    {
      at: [0, 3000],
      to: 'tab',
      event: { type: 'mutate', mutations: [createOrReplace({ ...stored, title: 'Final' })] },
    },
    { at: [0, 4000], to: 'tab', event: { type: 'submit' } },
  ],
  faults: { reject: { max: 2 }, stall: { max: 1, by: [100, 5000] }, crash: { max: 1, downFor: [50, 500] } },
  horizon: 5000,
  properties: [
    safety('an edit shows at once', ({ step }) => step?.event.type !== 'mutate' || step.emitted.length > 0),
    tolerance('the document loads', { recovers: ({ nodes }) => nodes.tab.hasTag('ready'), within: 2100 }),
    progress('a submit ends', {
      when: ({ nodes }) => nodes.tab.child('submitTransactions') !== undefined,
      eventually: ({ nodes, step }) => step?.kind === 'restart' || nodes.tab.matches('connected.loaded.pristine'),
      within: 2100,
    }),
  ],
});
