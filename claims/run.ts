import { availableParallelism } from 'node:os';
import { Thread } from '../harness/base/thread.ts';
import { InputError, type Params } from '../harness/index.ts';
import type { Experiment, ProtocolClaims } from './kit/claim.ts';
import { conduct } from './conduct.ts';
import { ownParams, protocols } from './protocols.ts';
import type { ExperimentResult, Results } from './results.ts';
import type { Job, Reply } from './worker.ts';

export interface ClaimsProgress {
  /** Of all experiments together, from 0 to 1. */
  readonly share: number;
  readonly finished: number;
  readonly total: number;
}

interface ClaimsOptions {
  readonly seed: number;
  /** Each protocol takes those that it declares. */
  readonly params?: Params;
  /** Default: one for each core. With 1, the experiments run in this thread. */
  readonly workers?: number;
  readonly onProgress?: (progress: ClaimsProgress) => void;
}

interface Task {
  readonly experiment: Experiment;
  readonly job: Job;
}

async function runHere(tasks: readonly Task[], report: () => void): Promise<ExperimentResult[]> {
  const results: ExperimentResult[] = [];
  for (const { experiment, job } of tasks) {
    const progress = (share: number): void => {
      job.done[0] = share;
      report();
    };
    results.push(await conduct(experiment, { seed: job.seed, params: job.params, progress }));
    progress(1);
  }
  return results;
}

async function runInThreads(tasks: readonly Task[], report: () => void, count: number): Promise<ExperimentResult[]> {
  const threads = Array.from({ length: count }, () => new Thread<Job, Reply>(new URL('worker.js', import.meta.url)));
  const ticker = setInterval(report, 100);
  const results: ExperimentResult[] = [];
  const waiting = tasks.entries();
  const employ = async (thread: Thread<Job, Reply>): Promise<void> => {
    for (const [index, { job }] of waiting) {
      const reply = await thread.run(job);
      if ('badInput' in reply) throw new InputError(reply.badInput);
      if ('bug' in reply) throw reply.bug;
      job.done[0] = 1;
      results[index] = reply;
    }
  };
  try {
    await Promise.all(threads.map(employ));
    return results;
  } finally {
    clearInterval(ticker);
    await Promise.all(threads.map((thread) => thread.close()));
  }
}

/** Runs every experiment of the chosen protocols. The results are the same for any number of workers. */
export async function runClaims(chosen: readonly ProtocolClaims[], options: ClaimsOptions): Promise<Results> {
  const { seed, params: given = {}, workers = availableParallelism(), onProgress } = options;
  const tasks = chosen.flatMap((claims) => {
    const params = { ...claims.params, ...ownParams(claims, given) };
    return claims.experiments.map((experiment, index): Task => {
      const done = new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT));
      return { experiment, job: { protocol: claims.protocol, index, seed, params, done } };
    });
  });
  const report = (): void => {
    const shares = tasks.map(({ job }) => job.done[0]);
    const share = shares.reduce((sum, part) => sum + part) / tasks.length;
    onProgress?.({ share, finished: shares.filter((part) => part >= 1).length, total: tasks.length });
  };
  // A thread loads the catalogue by name, and only from compiled code.
  const portable = import.meta.url.endsWith('.js') && chosen.every((claims) => protocols.includes(claims));
  const threads = portable ? Math.min(workers, tasks.length) : 1;
  const results = await (threads > 1 ? runInThreads(tasks, report, threads) : runHere(tasks, report));
  return {
    seed,
    protocols: chosen.map((claims) => ({
      protocol: claims.protocol,
      paper: claims.paper,
      params: ownParams(claims, given),
      terms: claims.terms ?? {},
      experiments: results.filter((_, index) => tasks[index].job.protocol === claims.protocol),
    })),
  };
}
