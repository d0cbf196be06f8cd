// 2,000 relays start 20 ms apart, so that dozens of joins overlap, and settle with every property judged.

import { run } from '../../../dist/harness/index.js';
import { overlay } from '../../../dist/properties/overlay/scenario.js';

const relays = Number(process.argv[2] ?? 2000);
const params = {
  relays,
  capacities: [10, 25, 15, 30, 20, 12, 18],
  headroom: 4,
  stagger: 20,
  policy: 'metrics',
  backups: 1,
  detector: 'perfect',
  map: 1,
};

const cpuBefore = process.cpuUsage();
const started = performance.now();
const { verdict, steps, world, violation, limit } = await run(overlay, { params });
const seconds = (performance.now() - started) / 1000;
const safe = Object.values(world.nodes).filter((node) => node.matches('place.placed.protected')).length;
if (verdict !== 'holds' || safe !== relays) {
  throw new Error(
    `The run is ${verdict}, with ${safe} of ${relays} relays protected. ${violation?.detail ?? limit ?? ''}`,
  );
}
const { user, system } = process.cpuUsage(cpuBefore);
console.log(
  `overlay: ${relays} relays, holds, ${steps} steps, ${seconds.toFixed(1)} s ` +
    `(${((user + system) / 1e6).toFixed(1)} s of CPU), ${Math.round(process.resourceUsage().maxRSS / 1024)} MB`,
);
