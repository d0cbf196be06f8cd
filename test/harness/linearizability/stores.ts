import { linearizable, registerModel, reply, storeClient } from 'statequake';
import { assign, createMachine } from 'xstate';
import { plain } from '../verdicts/kit.ts';

/** One that `repeats` applies a write again when it comes again, one `forgets` all in a crash, and `copies` are two. */
type Flaw = 'sound' | 'repeats' | 'forgets' | 'copies';

export const readsAndWrites = ({ value }) => [['read'], ['write', value]];

export function registerServer(flaw: Flaw) {
  const answer = reply(({ context, event: { id, input } }) => ({
    type: 'REPLY',
    id,
    output: input[0] === 'read' ? context.value : undefined,
  }));
  const write = {
    guard: ({ context, event: { from, id, input } }) =>
      input[0] === 'write' && (flaw === 'repeats' || id > (context.applied[from] ?? 0)),
    actions: [
      assign(({ context, event: { from, id, input } }) => ({
        value: input[1],
        applied: { ...context.applied, [from]: id },
      })),
      answer,
    ],
  };
  const machine = createMachine({
    context: { value: null, applied: {} },
    on: { REQUEST: [write, { actions: answer }] },
  });
  return flaw === 'forgets' ? { machine } : { machine, restart: 'snapshot' };
}

export function storeOf(flaw: Flaw, rest = {}, clientOptions = {}) {
  const to = flaw === 'copies' ? ['s1', 's2'] : ['s1'];
  const client = storeClient({ to, operations: readsAndWrites, retries: 2, timeout: 40, ...clientOptions });
  return plain(
    { ...Object.fromEntries(to.map((id) => [id, registerServer(flaw)])), c1: client, c2: client },
    { horizon: 500, properties: [linearizable('it is a register', { model: registerModel() })], ...rest },
  );
}
