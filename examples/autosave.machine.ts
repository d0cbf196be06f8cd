import { assign, fromPromise, setup } from 'xstate';

/** An editor that saves a moment after the typing stops, and tries again if that fails. */
export const autosave = setup({
  types: {
    context: {} as { text: string; saved: string },
    events: {} as { type: 'EDIT'; text: string },
  },
  actors: {
    // In the app this is a request. It answers with the text that the server now has.
    save: fromPromise(async ({ input }: { input: string }) => input),
  },
  guards: {
    // The bug: an edit that is made while a save is under way is taken to be part of that save.
    hasNewerText: (_args, _saved: string) => false as boolean,
  },
  actions: {
    type: assign({ text: ({ event }) => event.text }),
    noteSaved: assign((_, saved: string) => ({ saved })),
  },
  delays: { typingStops: 300, retry: 1000 },
}).createMachine({
  id: 'autosave',
  context: { text: '', saved: '' },
  initial: 'saved',
  states: {
    saved: { on: { EDIT: { target: 'typing', actions: 'type' } } },
    typing: {
      on: { EDIT: { target: 'typing', reenter: true, actions: 'type' } },
      after: { typingStops: 'saving' },
    },
    saving: {
      on: { EDIT: { actions: 'type' } },
      invoke: {
        src: 'save',
        input: ({ context }) => context.text,
        onDone: [
          { guard: { type: 'hasNewerText', params: ({ event }) => event.output }, target: 'typing' },
          { target: 'saved', actions: { type: 'noteSaved', params: ({ event }) => event.output } },
        ],
        onError: 'failed',
      },
    },
    failed: {
      on: { EDIT: { target: 'typing', actions: 'type' } },
      after: { retry: 'saving' },
    },
  },
});

export const mendedAutosave = autosave.provide({
  guards: { hasNewerText: ({ context }, saved) => context.text !== saved },
});
