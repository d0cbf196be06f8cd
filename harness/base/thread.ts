// A worker thread that does one job at a time.

import { once } from 'node:events';
import { setTimeout } from 'node:timers/promises';
import { MessageChannel, type MessagePort, Worker, workerData } from 'node:worker_threads';
import { InputError, messageOf } from './errors.ts';

/** How long a thread that is to be closed may go on loading. */
const LOADING_MS = 2000;

export const WITHOUT_THREADS = 'With --workers 1, no worker threads are used.';

function deathOf(cause: string): InputError {
  return new InputError(`A worker thread died: ${cause.replace(/\.$/, '')}.\n${WITHOUT_THREADS}`);
}

export class Thread<Job, Reply> {
  private readonly worker: Worker;
  private readonly port: MessagePort;
  /** Aborted with an `InputError` when the thread has ended. */
  private readonly life = new AbortController();
  private readonly loaded: Promise<unknown>;

  /** `file` has to call `serve`, which is given `data`. */
  constructor(file: URL, data?: unknown) {
    const { port1, port2 } = new MessageChannel();
    this.port = port1;
    this.worker = new Worker(file, { workerData: { port: port2, data }, transferList: [port2] })
      .on('exit', (code) => this.life.abort(deathOf(`process.exit(${code}) was called in it`)))
      .on('error', (error?: NodeJS.ErrnoException) => {
        const isFull = error?.code === 'ERR_WORKER_OUT_OF_MEMORY';
        const advice = 'it ran out of memory. Raise the limit with NODE_OPTIONS=--max-old-space-size=<MB>';
        this.life.abort(deathOf(isFull ? advice : messageOf(error)));
      });
    this.loaded = this.nextMessage().catch(() => {});
  }

  private async nextMessage(): Promise<Reply> {
    const { signal } = this.life;
    const [message] = await once(this.port, 'message', { signal }).catch(() => Promise.reject(signal.reason as Error));
    return message as Reply;
  }

  /** Rejects only if the thread has died. */
  async run(job: Job): Promise<Reply> {
    await this.loaded;
    this.port.postMessage(job);
    return this.nextMessage();
  }

  async close(): Promise<void> {
    // Node 20 aborts the whole process if a thread is terminated while it `require`s an ES module.
    await Promise.race([this.loaded, setTimeout(LOADING_MS, undefined, { ref: false })]);
    await this.worker.terminate();
  }
}

/** The other end of a `Thread`. `load` gives the function that does a job. */
export async function serve<Job, Reply>(
  load: (data: never) => Promise<(job: Job) => Promise<Reply>> | ((job: Job) => Promise<Reply>),
): Promise<void> {
  const { port, data } = workerData as { port: MessagePort; data: never };
  const work = await load(data);
  port.on('message', (job: Job) => void work(job).then((reply) => port.postMessage(reply)));
  port.postMessage('loaded');
}
