import { run } from 'statequake';
import { createMachine } from 'xstate';
import { toy } from '../../support/toys.ts';

/** A machine that runs `code` when it starts. */
export const doing = (code: () => unknown) => createMachine({ entry: () => void code() });

/** What `code` returns or resolves to as the code of a node. Its failure, or the node's, is thrown. */
export async function inNode<T>(code: () => T, { seed = 0, clockOffset = 0, horizon = 100_000 } = {}) {
  let outcome: { value: Awaited<T> } | undefined;
  const machine = doing(async () => (outcome = { value: await code() }));
  const { violation } = await run(toy({ a: { machine, clockOffset } }, { horizon }), { seed }, { engine: 'xstate' });
  if (violation) throw new Error(violation.detail);
  if (!outcome) throw new Error('The code did not finish.');
  return outcome.value;
}

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
