// A saver waits for a pause in the edits, which never stop. `debounce.pml` is the same in Promela.
//
// The bug: its only timer is set anew at each edit, and so need never fire. The cure: a second timer, which stays set.

import { defineScenario, progress, sendToNode } from 'statequake';
import { setup } from 'xstate';

const editor = setup({ actions: { edit: sendToNode('saver', { type: 'EDIT' }) } }).createMachine({
  id: 'editor',
  initial: 'editing',
  states: { editing: { entry: 'edit', on: { NOTED: { target: 'editing', reenter: true } } } },
});

const saverWith = (hasLongestWait: boolean) =>
  setup({
    actions: { note: sendToNode('editor', { type: 'NOTED' }) },
    delays: { pause: 20, longestWait: 55 },
  }).createMachine({
    id: 'saver',
    initial: 'saved',
    states: {
      saved: { on: { EDIT: 'unsaved' } },
      unsaved: {
        after: hasLongestWait ? { longestWait: 'saved' } : {},
        initial: 'waiting',
        states: {
          waiting: {
            entry: 'note',
            after: { pause: '#saver.saved' },
            on: { EDIT: { target: 'waiting', reenter: true } },
          },
        },
      },
    },
  });

export default defineScenario({
  name: 'debounce',
  params: { bug: false },
  build: ({ bug }) => ({
    nodes: { saver: { machine: saverWith(!bug) }, editor: { machine: editor } },
    network: { latency: 5 },
    horizon: 300,
    properties: [
      progress('an edit is saved', {
        when: ({ nodes }) => nodes.saver.matches('unsaved'),
        eventually: ({ nodes }) => nodes.saver.matches('saved'),
      }),
    ],
  }),
});
