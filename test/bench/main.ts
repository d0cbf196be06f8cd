// `npm run bench` runs the timings one after another, each in a process of its own. `npm run bench -- NAME` runs one,
// with the arguments that follow.

import { spawnSync } from 'node:child_process';
import { cpus } from 'node:os';
import { join } from 'node:path';

const TIMINGS: Record<string, string[]> = {
  lease: ['speed/lease.ts'],
  engines: ['speed/engines.ts'],
  children: ['speed/children.ts'],
  devices: ['speed/devices.ts'],
  nodes: ['speed/nodes.ts'],
  workers: ['speed/workers.ts'],
  scale: ['scale/upload.ts', 'scale/overlay.ts', 'scale/repair.ts', 'scale/viewer.ts'],
};

/** These take long or install something, so they run only when they are named. */
const EXTRAS: Record<string, string[]> = {
  against: ['commands/against.ts'],
  'time-to-bug': ['commands/time-to-bug.ts'],
  memory: ['speed/memory.ts'],
  quint: ['speed/quint.ts'],
  bugs: ['bugs.ts'],
  prove: ['prove.ts'],
  ablation: ['ablation.ts'],
  workloads: ['workloads.ts'],
};

const all = { ...TIMINGS, ...EXTRAS };
const [chosen, ...rest] = process.argv.slice(2);
if (chosen && !(chosen in all)) {
  console.error(`Unknown benchmark "${chosen}". Choose from ${Object.keys(all).join(', ')}.`);
  process.exit(2);
}

console.log(`Node ${process.versions.node} on ${cpus().length} × ${cpus()[0].model} (${process.arch})`);
for (const name of chosen ? [chosen] : Object.keys(TIMINGS)) {
  console.log(`\n## ${name}\n`);
  for (const script of all[name]) {
    const args = ['--expose-gc', '--import', 'tsx', join(import.meta.dirname, script), ...rest];
    if (spawnSync(process.execPath, args, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
  }
}
