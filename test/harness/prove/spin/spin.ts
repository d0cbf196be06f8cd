import { execFileSync, spawnSync } from 'node:child_process';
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

export const hasSpin = ['spin', 'gcc'].every((program) => !spawnSync(program, ['--version']).error);

/** Compiles a model of this folder with none of Spin's reductions, and gives the output of one search for each of `runs`. */
function outputsOf(model: string, defines: Record<string, number>, compiling: string[], runs: string[][]): string[] {
  const cwd = mkdtempSync(join(tmpdir(), 'statequake-spin-'));
  const run = (program: string, ...args: string[]) => execFileSync(program, args, { cwd, encoding: 'utf8' });
  try {
    const flags = Object.entries(defines).map(([name, value]) => `-D${name}=${value}`);
    run('spin', ...flags, '-o1', '-o2', '-o3', '-a', join(import.meta.dirname, `${model}.pml`));
    run('gcc', ...compiling, '-w', '-DNOREDUCE', '-DMEMLIM=8000', '-o', 'pan', 'pan.c');
    return runs.map((options) => {
      const output = run('./pan', ...options);
      if (/too small|out of memory|-DMEMLIM bound/.test(output)) throw new Error(output);
      return output;
    });
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** Any error but the expected one gives the whole output. */
const verdictIn = (output: string, error: string) =>
  /errors: 0\b/.test(output) ? 'holds' : output.includes(`pan:1: ${error}`) ? 'violated' : output;

/** Has Spin visit every state of a model, and judge its assertions. */
export function spin(model: string, defines: Record<string, number>, optimise = '-O0', tableBits = 22) {
  const [output] = outputsOf(model, defines, [optimise, '-DSAFETY'], [[`-w${tableBits}`]]);
  const figure = (pattern: RegExp) => Number(pattern.exec(output)[1]);
  return {
    verdict: verdictIn(output, 'assertion violated'),
    states: figure(/([\d.e+]+) states, stored/),
    seconds: figure(/elapsed time ([\d.e+]+) seconds/),
    megabytes: figure(/([\d.]+)\s+total actual memory usage/),
  };
}

/** Spin's verdicts on the LTL formula of a model: under weak fairness, and with no fairness. */
export function spinLiveness(model: string, defines: Record<string, number>) {
  const search = ['-a', '-w20', '-m200000'];
  const outputs = outputsOf(model, defines, ['-O0', '-DNFAIR=6'], [[...search, '-f'], search]);
  const [fair, unfair] = outputs.map((output) => verdictIn(output, 'acceptance cycle'));
  return { fair, unfair };
}
