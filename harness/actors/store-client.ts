// A ready-made client of a store. It is an ordinary machine, which tells `linearizable` of its operations by emitting them.

import type { AnyEventObject, AnyStateMachine } from 'xstate';
import { z } from 'zod';
import { sendToNode } from '../../net/messaging.ts';
import { InputError } from '../base/errors.ts';
import { is, requireShape, strict } from '../base/schema.ts';
import { brief, eventText } from '../base/text.ts';
import type { NodeSpec } from '../model/system.ts';
import { choose } from '../platform/choose.ts';
import { callerOf } from '../platform/caller.ts';
import { mistaken } from './chart/validate.ts';
import { assign, emit, fromPromise, setup } from './chart/xstate.ts';

/**
 * One operation of one client. Its `id` is new to that client, and the same in each retry.
 *
 * @example const request = ({ from, id, input }: StoreRequest<string[]>) => ({ type: 'REQUEST', from, id, input });
 */
export interface StoreRequest<Input> {
  readonly from: string;
  readonly id: number;
  readonly input: Input;
}

/**
 * The options of `storeClient`.
 *
 * @example const options: StoreClientOptions<string[]> = { to: 'store', operations: [['read'], ['write', 'x']] };
 */
export interface StoreClientOptions<Input> {
  /** The inputs to choose from at each turn. A function is given a `value` that no other turn of any client gets. */
  readonly operations: readonly Input[] | ((turn: { client: string; value: string }) => readonly Input[]);
  /** The node that takes its requests, or several to choose from at each try. */
  readonly to?: string | readonly string[];
  /** Makes the message. Default: `{ type: 'REQUEST', from, id, input }`. */
  readonly request?: (request: StoreRequest<Input>) => AnyEventObject;
  /** Reads a message that comes. Default: takes `{ type: 'REPLY', id, output }`. */
  readonly reply?: (event: AnyEventObject) => { id: unknown; output?: unknown } | undefined | null | false;
  /** In place of `to`: does the operation, with `call` or `fetch`, and gives its output. A throw counts as no answer. */
  readonly perform?: (request: StoreRequest<Input> & { readonly signal: AbortSignal }) => Promise<unknown>;
  /** How many turns it takes. At each it does one operation, or none. Default 5. */
  readonly turns?: number;
  /** The milliseconds before each turn or retry. Default 10. */
  readonly pause?: number;
  /** How long it waits for an answer. Default 100. */
  readonly timeout?: number;
  /** How often it then tries again, before it leaves the operation unknown and goes on. Default 0. */
  readonly retries?: number;
}

interface Context {
  /** How many turns it has begun. It survives a crash, so that no id comes twice. */
  turn: number;
  operation: unknown;
  server: string | undefined;
  retries: number;
}

/** The first option of each turn, to which a failing run's operations shrink. */
const NOTHING = 'to do nothing';

const options = strict({
  operations: z.custom(
    (value) => typeof value === 'function' || (Array.isArray(value) && value.length > 0),
    "Expected a list of inputs, such as [['read'], ['write', 1]], or a function that gives one.",
  ),
  to: z.union([is.name, is.names.min(1)]).optional(),
  request: is.callback.optional(),
  reply: is.callback.optional(),
  perform: z.custom((value) => typeof value === 'function', 'Expected a function.').optional(),
  turns: z.int().positive().optional(),
  pause: is.time.optional(),
  timeout: z.number().positive().optional(),
  retries: z.int().nonnegative().optional(),
});

const ownId = (): string => callerOf('storeClient()').id;

function machineOf<Input>(given: StoreClientOptions<Input>): AnyStateMachine {
  const { operations, to, perform, turns = 5, pause = 10, timeout = 100, retries = 0 } = given;
  const { request = (fields) => ({ type: 'REQUEST', ...fields }) } = given;
  const { reply = ({ type, id, output }) => type === 'REPLY' && { id: id as unknown, output: output as unknown } } =
    given;
  const servers = [to ?? []].flat();
  const requestOf = ({ turn, operation }: Context): StoreRequest<Input> => ({
    from: ownId(),
    id: turn,
    input: operation as Input,
  });
  const inputsAt = (turn: number): readonly Input[] => {
    const client = ownId();
    const inputs = typeof operations === 'function' ? operations({ client, value: `${client}.${turn}` }) : operations;
    if (Array.isArray(inputs)) return inputs as readonly Input[];
    throw mistaken(new InputError(`The \`operations\` of ${client} must give a list, not ${brief(inputs, 60)}.`));
  };
  const answerIn = (event: AnyEventObject): { id?: unknown; output?: unknown } => {
    const answer = reply(event) || undefined;
    if (!answer || ('id' in Object(answer) && Object.keys(answer).every((key) => key === 'id' || key === 'output')))
      return answer ?? {};
    throw mistaken(
      new InputError(`The \`reply\` of ${ownId()} must give { id, output } or nothing, not ${brief(answer, 60)}.`),
    );
  };
  const isAnswerTo = (turn: number, event: AnyEventObject): boolean => {
    const answer = answerIn(event);
    const id = answer.id as number;
    if (!('id' in answer) || (Number.isInteger(id) && id >= 1 && id <= turn)) return id === turn;
    throw mistaken(
      new InputError(
        `${ownId()} got ${eventText(event)}, an answer to the id ${brief(id, 40)}, which matches none of its requests. ` +
          `Their ids are the numbers of its turns, and this is turn ${turn}.`,
      ),
    );
  };
  const performed = async (fields: StoreRequest<Input> & { signal: AbortSignal }): Promise<unknown> => {
    try {
      return await perform!(fields);
    } catch (error) {
      // Any other error may be the store's or the network's.
      if (error instanceof ReferenceError)
        throw mistaken(new InputError(`The \`perform\` of ${fields.from} threw: ${error.message}`));
      throw error;
    }
  };
  const noAnswer = [
    { guard: 'mayRetry', target: 'backingOff' },
    { target: 'deciding', actions: 'giveUp' },
  ] as const;

  return setup({
    types: { context: {} as Context, input: {} as { turn: number }, events: {} as AnyEventObject },
    actors: {
      perform: fromPromise<unknown, StoreRequest<Input>>(({ input, signal }) => performed({ ...input, signal })),
    },
    guards: {
      isFinished: ({ context }) => context.turn >= turns,
      hasOperation: ({ context }) => context.operation !== NOTHING,
      isAnswer: ({ context, event }) => !event.type.startsWith('xstate.') && isAnswerTo(context.turn, event),
      mayRetry: ({ context }) => context.retries < retries,
    },
    actions: {
      forget: assign({ operation: undefined, server: undefined, retries: 0 }),
      pick: assign(({ context: { turn } }) => ({
        turn: turn + 1,
        operation: choose([NOTHING, ...inputsAt(turn + 1)]),
      })),
      // Also at a turn that does nothing, so that to drop one operation leaves the later choices as they were.
      aim: assign(() => (servers.length > 1 ? { server: choose(servers) } : {})),
      countRetry: assign({ retries: ({ context }) => context.retries + 1 }),
      ask: sendToNode(
        ({ context }) => context.server ?? servers[0],
        ({ context }) => request(requestOf(context)),
      ),
      begin: emit(({ context }) => ({ type: 'operation.call', input: context.operation })),
      finish: emit(({ event }) => ({ type: 'operation.return', output: (perform ? event : answerIn(event)).output })),
      giveUp: emit({ type: 'operation.unknown' }),
    },
    delays: { pause, timeout },
  }).createMachine({
    id: 'storeClient',
    context: ({ input }) => ({ turn: input.turn, operation: undefined, server: undefined, retries: 0 }),
    initial: 'deciding',
    states: {
      deciding: { entry: 'forget', always: [{ guard: 'isFinished', target: 'finished' }, { target: 'resting' }] },
      resting: { after: { pause: 'choosing' } },
      choosing: {
        entry: ['pick', 'aim'],
        always: [{ guard: 'hasOperation', target: 'waiting', actions: 'begin' }, { target: 'deciding' }],
      },
      waiting: {
        after: { timeout: retries > 0 ? noAnswer : noAnswer[1] },
        ...(perform
          ? {
              invoke: {
                src: 'perform',
                input: ({ context }: { context: Context }) => requestOf(context),
                onDone: { target: 'deciding', actions: 'finish' },
                onError: retries > 0 ? noAnswer : noAnswer[1],
              },
            }
          : { entry: 'ask', on: { '*': { guard: 'isAnswer', target: 'deciding', actions: 'finish' } } }),
      },
      ...(retries > 0 && { backingOff: { after: { pause: { target: 'waiting', actions: ['countRetry', 'aim'] } } } }),
      finished: { type: 'final' },
    },
  });
}

/**
 * A node that does generated operations on a store, one at a time, for `linearizable` to judge. A check steers which it
 * does, and a failure keeps only those that it needs. One of these may serve as several nodes.
 *
 * @example
 * const client = storeClient({ to: 'server', operations: ({ value }) => [['read'], ['write', value]] });
 * // nodes: { server, c1: client, c2: client }
 */
export function storeClient<const Input>(given: StoreClientOptions<Input>): NodeSpec<AnyStateMachine> {
  requireShape(options, given, 'storeClient()');
  if (given.perform ? given.to || given.request || given.reply : !given.to)
    throw new InputError('storeClient() needs either `to`, with its `request` and `reply`, or else `perform`.');
  return { machine: machineOf(given), input: { turn: 0 }, restart: ({ context }) => ({ turn: context.turn }) };
}
