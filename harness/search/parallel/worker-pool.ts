// Shares a generation's batches among threads. Each thread, the main one too, takes the next batch from a counter in
// shared memory, so nobody waits to be handed work and a thread that is still starting up holds nobody back.

import { extname } from 'node:path';
import type { Piscina } from 'piscina';
import type { Engine } from '../../model/process.ts';
import type { Params } from '../../model/schedule.ts';
import type { ScenarioSource } from '../../run/scenario/load.ts';
import type { Batch, BatchResult } from '../guided/batch.ts';
import type { Knowledge } from '../trials/features.ts';

/** What a worker needs in order to make the same runs as the main thread. */
export interface Assignment {
  readonly source: ScenarioSource;
  readonly params: Params;
  readonly engine: Engine;
}

export interface Generation {
  readonly batches: readonly Batch[];
  readonly knowledge: Knowledge;
  /** The index of the next batch to take, and whether to take no more. */
  readonly control: Int32Array;
}

export type Share = [index: number, result: BatchResult][];
export type BatchRunner = (batch: Batch, knowledge: Knowledge) => Promise<BatchResult>;

const NEXT = 0;
const HALT = 1;

/** Takes batches until there are none left or some thread has called a halt. */
export async function takeShare(generation: Generation, run: BatchRunner, isOver: () => boolean): Promise<Share> {
  const { batches, knowledge, control } = generation;
  const share: Share = [];
  while (Atomics.load(control, HALT) === 0) {
    const index = Atomics.add(control, NEXT, 1);
    if (index >= batches.length) break;
    const result = await run(batches[index], knowledge);
    share.push([index, result]);
    if (result.stop || isOver()) Atomics.store(control, HALT, 1);
  }
  return share;
}

export class WorkerPool {
  private pool: Piscina | undefined = undefined;
  /** How many worker threads there are. */
  size = 0;
  private readonly busy = new Set<Promise<void>>();

  constructor(
    private readonly run: BatchRunner,
    private readonly isOver: () => boolean,
  ) {}

  async grow(helpers: number, assignment: Assignment): Promise<void> {
    const { Piscina } = await import('piscina');
    const filename = new URL(`worker${extname(import.meta.url)}`, import.meta.url).href;
    this.size = helpers;
    this.pool = new Piscina({ filename, minThreads: helpers, maxThreads: helpers, workerData: assignment });
  }

  /** The results of the first batches, in order: of all of them, unless there was a halt. */
  async work(batches: readonly Batch[], knowledge: Knowledge): Promise<BatchResult[]> {
    const generation = { batches, knowledge, control: new Int32Array(new SharedArrayBuffer(8)) };
    const results = new Map<number, BatchResult>();
    const collect = (share: Share): void => share.forEach(([index, result]) => results.set(index, result));
    while (this.busy.size < this.size) {
      const job: Promise<void> = this.pool!.run(generation).then((share: Share) => {
        collect(share);
        this.busy.delete(job);
      });
      // A job that fails stays in `busy`, and throws when it is next waited for.
      job.catch(() => {});
      this.busy.add(job);
    }
    collect(await takeShare(generation, this.run, this.isOver));
    const taken = Math.min(batches.length, Atomics.exchange(generation.control, NEXT, batches.length));
    while (results.size < taken) await Promise.race(this.busy);
    return Array.from({ length: taken }, (_, index) => results.get(index)!);
  }

  async close(): Promise<void> {
    await this.pool?.destroy();
  }
}
