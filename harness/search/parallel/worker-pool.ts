// Shares a generation's batches among threads. Each thread, the main one too, takes the next batch from a counter in
// shared memory, so nobody waits to be handed work and a thread that is still starting up holds nobody back.

import { setTimeout } from 'node:timers/promises';
import { InputError } from '../../base/errors.ts';
import { ownModule } from '../../base/packages.ts';
import { Thread, WITHOUT_THREADS } from '../../base/thread.ts';
import type { Engine } from '../../model/process.ts';
import type { Params } from '../../model/schedule.ts';
import { loadedFiles } from '../../modules/loader/project.ts';
import type { ScenarioSource } from '../../run/scenario/load.ts';
import type { Batch, BatchResult, BatchSource } from '../guided/batch.ts';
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

type Share = [index: number, result: BatchResult][];
/** Errors come back as values, so that only the death of a worker rejects. */
export type Reply =
  | { readonly share: Share; readonly newFiles: readonly string[] }
  | { readonly unloadable: string }
  | { readonly error: Error };
export type BatchRunner = (source: BatchSource) => Promise<void>;

const NEXT = 0;
const HALT = 1;

/** Takes batches until there are none left or some thread has called a halt. */
export async function takeShare(generation: Generation, run: BatchRunner, isOver: () => boolean): Promise<Share> {
  const { batches, knowledge, control } = generation;
  const share: Share = [];
  let index = -1;
  await run({
    knowledge,
    next: () => (Atomics.load(control, HALT) === 0 ? batches[(index = Atomics.add(control, NEXT, 1))] : undefined),
    finish(result) {
      share.push([index, result]);
      if (result.stop || isOver()) Atomics.store(control, HALT, 1);
    },
  });
  return share;
}

/** After an interrupt or a death, the other workers get this long to hand in what they have. */
const GRACE_MS = 200;

export class WorkerPool {
  readonly threads: Thread<Generation, Reply>[] = [];
  private readonly idle: Thread<Generation, Reply>[] = [];
  private failure: Error | undefined = undefined;
  /** Ends the present wait of `work`. */
  private wake = (): void => {};
  private readonly onAbort = (): void => this.wake();

  constructor(
    private readonly run: BatchRunner,
    private readonly isOver: () => boolean,
    private readonly signal?: AbortSignal,
  ) {}

  start(helpers: number, assignment: Assignment): void {
    const file = ownModule('harness/search/parallel/worker');
    while (this.threads.length < helpers) this.threads.push(new Thread(file, assignment));
    this.idle.push(...this.threads);
    this.signal?.addEventListener('abort', this.onAbort);
  }

  private async employ(
    thread: Thread<Generation, Reply>,
    job: Generation,
    collect: (share: Share) => void,
  ): Promise<void> {
    const reply = await thread.run(job).catch((error: Error) => ({ error }));
    if ('share' in reply) {
      collect(reply.share);
      for (const file of reply.newFiles) loadedFiles.add(file);
      this.idle.push(thread);
    } else if ('unloadable' in reply) {
      this.failure ??= new InputError(
        `A worker thread could not load the scenario. ${reply.unloadable}\n${WITHOUT_THREADS}`,
      );
    } else {
      this.failure ??= reply.error;
    }
    this.wake();
  }

  /**
   * The results of the first batches, in order: of all of them, unless there was a halt. After an interrupt, those
   * that workers are still busy with are left out. Throws if a worker has failed, unless that would lose a violation.
   */
  async work(batches: readonly Batch[], knowledge: Knowledge): Promise<BatchResult[]> {
    const generation = { batches, knowledge, control: new Int32Array(new SharedArrayBuffer(8)) };
    const results = new Map<number, BatchResult>();
    const collect = (share: Share): void => share.forEach(([index, result]) => results.set(index, result));
    for (const thread of this.idle.splice(0)) void this.employ(thread, generation, collect);
    collect(await takeShare(generation, this.run, () => this.failure !== undefined || this.isOver()));
    const taken = Math.min(batches.length, Atomics.exchange(generation.control, NEXT, batches.length));
    while (results.size < taken && !this.failure && !this.signal?.aborted)
      await new Promise<void>((resolve) => (this.wake = resolve));
    if (results.size < taken) await setTimeout(GRACE_MS);
    const done = [...results].toSorted(([a], [b]) => a - b).map(([, result]) => result);
    if (this.failure && !done.some(({ stop }) => stop)) throw this.failure;
    return done;
  }

  async close(): Promise<void> {
    this.signal?.removeEventListener('abort', this.onAbort);
    await Promise.all(this.threads.map((thread) => thread.close()));
  }
}
