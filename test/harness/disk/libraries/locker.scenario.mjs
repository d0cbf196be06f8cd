import { defineScenario, program, reachable, safety } from 'statequake';

const holds = (node) => node.up && node.exports?.state.holds === true;
const locker = (startAt) => program('./locker.mjs', { disk: 'one', files: { '/data/file': '' }, startAt });

export default defineScenario({
  name: 'locker',
  params: { crashes: 1 },
  build: ({ crashes }) => ({
    nodes: { first: locker(0), a: locker(50), b: locker(50) },
    faults: { crash: { max: crashes, nodes: ['first'] } },
    horizon: 4000,
    properties: [
      safety('one holder', ({ nodes }) => Object.values(nodes).filter(holds).length < 2),
      reachable('the others get the lock', ({ nodes }) => holds(nodes.b)),
    ],
  }),
});
