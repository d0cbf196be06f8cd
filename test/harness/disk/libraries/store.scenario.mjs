import { defineScenario, observer, program, reachable, safety } from 'statequake';

const saved = observer(
  () => new Set(),
  (items, { nodes }) => nodes.app.exports?.seen.saved.forEach((item) => items.add(item)),
);

export default defineScenario({
  name: 'store',
  params: { library: 'lowdb', fault: 'crash' },
  build: ({ library, fault }) => ({
    nodes: { app: program('./store.mjs', { argv: [library], files: { '/data/store': '[]' } }) },
    faults: { [fault]: { max: 1, downFor: 10 } },
    horizon: 500,
    observers: [saved],
    properties: [
      safety('what is saved is found', ({ nodes: { app }, read }) => {
        const { found, saved: since } = app.exports?.seen ?? {};
        return !found || [...read(saved)].every((item) => found.includes(item) || since.includes(item));
      }),
      reachable('something is found', ({ nodes }) => nodes.app.exports?.seen.found?.length > 0),
    ],
  }),
});
