import { fromPromise, setup } from 'xstate';
import { SignedOut } from './api.ts';
import { load } from './queries.ts';
import { settings } from './store.ts';

export const app = setup({
  types: { events: {} as { type: 'DARK' } },
  actors: { loadAll: fromPromise(() => Promise.all([load('/me'), load('/notes')])) },
  actions: { darken: () => void settings.setState({ theme: 'dark' }) },
  guards: { isSignedOut: ({ event }) => 'error' in event && event.error instanceof SignedOut },
}).createMachine({
  id: 'notes',
  initial: 'loading',
  states: {
    loading: {
      invoke: {
        src: 'loadAll',
        onDone: 'ready',
        onError: [{ guard: 'isSignedOut', target: 'signedOut' }, 'waiting'],
      },
    },
    waiting: { after: { 200: 'loading' } },
    ready: { on: { DARK: { actions: 'darken' } } },
    signedOut: { type: 'final' },
  },
});
