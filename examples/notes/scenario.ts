// An app that keeps a store, a query client and its tokens in modules, open in two tabs.

import { defineScenario, defineSystem, progress, safety, service } from 'statequake';
import { app } from './app.ts';

/** How long a refresh token that has been spent may be sent again, in case the answer was lost. */
const LEEWAY_MS = 1000;

const api = service({
  origin: 'https://notes.test',
  state: { issued: 1, spentAt: {} as Record<string, number> },
  start: (state) => ({
    async fetch(request) {
      if (request.method === 'GET') return Response.json([]);
      const token = await request.text();
      if (token === `refresh-${state.issued}`) state.spentAt[`refresh-${state.issued++}`] = Date.now();
      if (!(Date.now() - state.spentAt[token] < LEEWAY_MS)) return new Response(null, { status: 401 });
      return Response.json({ accessToken: `access-${state.issued}`, refreshToken: `refresh-${state.issued}` });
    },
  }),
});

const session = JSON.stringify({ state: { refreshToken: 'refresh-1' }, version: 0 });
const tab = { machine: app, origin: 'https://notes.test', localStorage: { session } };

export default defineScenario({
  name: 'notes',
  params: { mended: false },
  build: ({ mended }) =>
    defineSystem({
      nodes: { left: { ...tab, startAt: 1 }, right: { ...tab, startAt: 500 }, api },
      mocks: mended ? { './store.ts': './store.mended.ts' } : {},
      workload: [{ at: [1000, 3000], to: 'left', event: { type: 'DARK' } }],
      faults: { crash: { max: 1, nodes: ['left', 'right'], downFor: [50, 300] } },
      horizon: 4000,
      properties: [
        safety('nobody is signed out', ({ nodes }, id) => !nodes[id].matches('signedOut'), { each: ['left', 'right'] }),
        progress('the notes are shown', {
          eventually: ({ nodes }) => nodes.left.matches('ready') && nodes.right.matches('ready'),
        }),
      ],
    }),
});
