import { serve } from '../harness/base/thread.ts';
import { isInputError, type Params } from '../harness/index.ts';
import { conduct } from './conduct.ts';
import { protocolNamed } from './protocols.ts';
import type { ExperimentResult } from './results.ts';

export interface Job {
  readonly protocol: string;
  /** The experiment's position in its protocol. */
  readonly index: number;
  readonly seed: number;
  readonly params: Params;
  /** One cell of shared memory, for the share of the experiment that is done. */
  readonly done: Float64Array;
}

/** An error loses its name between threads, so bad input comes back as a value, and only a death rejects. */
export type Reply = ExperimentResult | { readonly badInput: string } | { readonly bug: unknown };

async function work({ protocol, index, seed, params, done }: Job): Promise<Reply> {
  const experiment = protocolNamed(protocol).experiments[index];
  try {
    return await conduct(experiment, { seed, params, progress: (share) => void (done[0] = share) });
  } catch (error) {
    return isInputError(error) ? { badInput: error.message } : { bug: error };
  }
}

await serve(() => work);
