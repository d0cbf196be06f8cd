import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineScenario } from 'statequake';
import paxos from '../../../../examples/paxos.ts';

/** The example with so many crashes, and no other faults. */
export const paxosWith = (crashes: number, bug = false) => {
  const system = paxos.build({ bug });
  return defineScenario({ name: 'paxos', ...system, faults: { crash: { ...system.faults.crash, max: crashes } } });
};

/** Has Spin visit every state of a model of this folder, with none of its reductions. */
export function spin(model: string, defines: Record<string, number>, optimise = '-O0', tableBits = 22) {
  const cwd = mkdtempSync(join(tmpdir(), 'statequake-spin-'));
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, encoding: 'utf8' });
  try {
    const flags = Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
    run('spin', ...flags, '-o1', '-o2', '-o3', '-a', join(import.meta.dirname, `${model}.pml`));
    run('gcc', optimise, '-w', '-DSAFETY', '-DNOREDUCE', '-DMEMLIM=8000', '-o', 'pan', 'pan.c');
    const output = run('./pan', `-w${tableBits}`);
    if (/too small|out of memory|-DMEMLIM bound/.test(output)) throw new Error(output);
    const figure = (pattern: RegExp) => Number(pattern.exec(output)[1]);
    return {
      verdict: figure(/errors: (\d+)/) === 0 ? 'holds' : output.includes('assertion violated') ? 'violated' : output,
      states: figure(/([\d.e+]+) states, stored/),
      seconds: figure(/elapsed time ([\d.e+]+) seconds/),
      megabytes: figure(/([\d.]+)\s+total actual memory usage/),
    };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
