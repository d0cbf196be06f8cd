import { type AnyActor, createActor, fromCallback } from 'xstate';
import { Queue } from '../../../dist/harness/world/queue.js';

/** Runs a system's machines as plain actors with a heap as clock: no faults, properties or copying. Returns the steps. */
export function runPlainActors({ nodes, workload, horizon }): number {
  const queue = new Queue();
  const realNow = Date.now;
  let now = 0;
  let steps = 0;
  const at = (time: number, fire: () => void) => {
    const entry = { at: time, order: 0, slot: -1, fire };
    queue.push(entry, entry.at);
    return entry;
  };
  const clock = {
    setTimeout: (fire, delay) => at(now + Math.max(0, delay), fire),
    clearTimeout: (entry) => queue.remove(entry),
  };
  const host = createActor(
    fromCallback(() => {}),
    { clock },
  ).start();
  const actors: Record<string, AnyActor> = {};
  const addresses = {};
  for (const id of Object.keys(nodes))
    addresses[id] = { _send: (event) => at(now + 1 + (steps % 10), () => actors[id].send(event)) };
  host.system.get = (id) => addresses[id];
  Date.now = () => now;
  try {
    for (const [id, { machine, input }] of Object.entries(nodes)) {
      at(0, () => (actors[id] = createActor(machine, { parent: host, input })).start());
    }
    for (const { at: time, to, event } of workload) at(time, () => actors[to].send(event));
    for (let next = queue.entries[0]; next && next.at <= horizon; next = queue.entries[0]) {
      queue.remove(next);
      now = next.at;
      steps++;
      next.fire();
    }
  } finally {
    Date.now = realNow;
  }
  return steps;
}
