// Two tabs share one refresh token. The server rotates it, and ends the session if an old one is used again.

import { type AnyScenario, defineScenario, progress, safety, service } from 'statequake';
import { fromPromise, setup } from 'xstate';

async function renewed(token: string | null): Promise<string> {
  const response = await fetch('/refresh', { method: 'POST', body: token });
  if (!response.ok) throw new Error('The session has ended.');
  return response.text();
}

async function refresh(): Promise<void> {
  localStorage.setItem('token', await renewed(localStorage.getItem('token')));
}

// The bug: both tabs may read the token before either has stored the next one.
const session = setup({
  types: { events: {} as { type: 'EXPIRED' } },
  actors: { refresh: fromPromise(refresh) },
}).createMachine({
  id: 'session',
  initial: 'signedIn',
  states: {
    signedIn: { on: { EXPIRED: 'refreshing' } },
    refreshing: { invoke: { src: 'refresh', onDone: 'signedIn', onError: 'signedOut' } },
    signedOut: { type: 'final' },
  },
});

// Half a fix: one tab at a time. But a tab can get the lock before it sees the other's write to localStorage.
const lockedSession = session.provide({
  actors: { refresh: fromPromise<void>(() => navigator.locks.request('token', refresh)) },
});

const resultOf = <T>(request: IDBRequest<T>): Promise<T> =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error!);
  });

// The fix: under the lock, each new token goes to IndexedDB, where a read waits for all earlier writes.
async function refreshInDatabase(): Promise<void> {
  const opening = indexedDB.open('app');
  opening.onupgradeneeded = () => opening.result.createObjectStore('session');
  const db = await resultOf(opening);
  const store = (): IDBObjectStore => db.transaction('session', 'readwrite').objectStore('session');
  const stored = (await resultOf(store().get('token'))) as string | undefined;
  const token = await renewed(stored ?? localStorage.getItem('token'));
  await resultOf(store().put(token, 'token'));
  db.close();
}

const mendedSession = session.provide({
  actors: { refresh: fromPromise<void>(() => navigator.locks.request('token', refreshInDatabase)) },
});

const auth = service({
  origin: 'https://app.test',
  state: { issued: 1, isRevoked: false },
  start: (state) => ({
    async fetch(request) {
      state.isRevoked ||= (await request.text()) !== `token-${state.issued}`;
      return state.isRevoked ? new Response(null, { status: 401 }) : new Response(`token-${++state.issued}`);
    },
  }),
});

function twoTabsOf(name: string, machine: typeof session): AnyScenario {
  const tab = { machine, origin: 'https://app.test', localStorage: { token: 'token-1' } };
  return defineScenario({
    name,
    nodes: { left: tab, right: tab, auth },
    workload: [
      { at: [0, 1000], to: 'left', event: { type: 'EXPIRED' } },
      { at: [0, 1000], to: 'right', event: { type: 'EXPIRED' } },
    ],
    faults: { delay: { max: 2, by: [1, 500] } },
    horizon: 2000,
    properties: [
      safety('nobody is signed out', ({ nodes }, id) => !nodes[id].matches('signedOut'), { each: ['left', 'right'] }),
      progress('the tabs have the latest token', {
        eventually: ({ nodes: { left, auth: server } }) =>
          (left.indexedDB.app?.session?.get('token') ?? left.localStorage.token) === `token-${server.context.issued}`,
        within: 100,
      }),
    ],
  });
}

export const locked = twoTabsOf('token-refresh:locked', lockedSession);

export const mended = twoTabsOf('token-refresh:mended', mendedSession);

export default twoTabsOf('token-refresh', session);
