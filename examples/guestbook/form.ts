// The page's machine. It tries again until the server has taken its entry.

import { assign, fromPromise, setup } from 'xstate';

interface Entry {
  name: string;
  text: string;
}

export const form = setup({
  types: { context: {} as Entry, events: {} as { type: 'SIGN' } & Entry },
  actors: {
    put: fromPromise<void, Entry>(async ({ input: { name, text }, signal }) => {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(`/entries/${name}`, {
        method: 'PUT',
        headers,
        body: JSON.stringify({ text }),
        signal,
      });
      if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    }),
  },
  actions: { keepEntry: assign(({ event: { name, text } }) => ({ name, text })) },
  delays: { timeOut: 500, pause: 100 },
}).createMachine({
  id: 'form',
  context: { name: '', text: '' },
  initial: 'writing',
  states: {
    writing: { on: { SIGN: { target: 'saving', actions: 'keepEntry' } } },
    saving: {
      invoke: { src: 'put', input: ({ context }) => context, onDone: 'saved', onError: 'waiting' },
      after: { timeOut: 'waiting' },
    },
    waiting: { after: { pause: 'saving' } },
    saved: {},
  },
});
