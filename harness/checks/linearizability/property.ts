// `linearizable` is a safety property and an observer. The observer reads only `world.step`, and its state is plain
// data that changes only when an operation begins, is tried, is answered or ends, or a client restarts. So it needs no
// time, and may be copied.

import { z } from 'zod';
import { Inconclusive, InputError } from '../../base/errors.ts';
import { is, requireShape, strict } from '../../base/schema.ts';
import { count } from '../../base/text.ts';
import type { Model } from '../../model/history.ts';
import { observer } from '../../model/observer.ts';
import type { Property, PropertyData } from '../../model/properties.ts';
import type { Machines, NodeId } from '../../model/world.ts';
import { compareTexts } from './data.ts';
import { TOO_HARD } from './orders.ts';
import {
  type CallSource,
  type HistoryEvent,
  historyEventsIn,
  type MessageSource,
  type ClientMemories,
} from './sources.ts';
import { canRefuse, keyOf, requireModel } from './states.ts';
import { inputText, operationText, WholeHistory } from './whole-history.ts';
import { addCall, addEnd, BUDGET, newWindow, type Window } from './window.ts';

/**
 * The options of `linearizable`.
 *
 * @example const options: LinearizableOptions = { model: registerModel(), clients: ['c1', 'c2'] };
 */
export interface LinearizableOptions<Id = string> {
  readonly model: Model;
  /** The nodes whose operations count. `messages` and `calls` need it. Default: all that emit operations. */
  readonly clients?: readonly Id[];
  /** Takes the history from the messages that the clients send and get. */
  readonly messages?: MessageSource;
  /** Takes it from their `call`s. */
  readonly calls?: CallSource;
}

interface JudgedHistory extends ClientMemories {
  /** In the order of their keys. */
  readonly windows: Window[];
  /** Whether an operation has returned that the model could have refused. */
  hasResult: boolean;
  /** What broke the history, in words. */
  violation: string | undefined;
  isTooHard: boolean;
}

const options = strict({
  model: z.unknown(),
  clients: is.names.min(1, 'List at least one node.').optional(),
  messages: strict({ request: is.callback, reply: is.callback }).optional(),
  calls: strict({ request: is.callback, reply: is.callback.optional() }).optional(),
});

function take(judged: JudgedHistory, model: Model, { kind, client, id, data }: HistoryEvent): void {
  const { windows } = judged;
  if (kind === 'call') {
    const key = keyOf(model, data);
    let window = windows.find((other) => other.key === key);
    if (!window) {
      windows.push((window = newWindow(model, key)));
      windows.sort((a, b) => compareTexts(a.key, b.key));
    }
    return addCall(window, { client, id }, data);
  }
  for (const window of windows) {
    const entry = window.entries.findLast(({ open }) => open?.id === id && open.client === client);
    if (!entry) continue;
    const { input } = entry;
    const hasOrder = addEnd(window, model, entry, kind, data);
    if (kind === 'return') judged.hasResult ||= window.starts.some(({ state }) => canRefuse(model, state, input));
    judged.isTooHard = hasOrder === TOO_HARD;
    if (hasOrder) return;
    judged.violation =
      kind === 'return'
        ? `no order of the operations lets ${client} get ${operationText(model, input, data)}.`
        : `${client} was told that ${inputText(input)} failed, but the operations have no order without it.`;
    return;
  }
}

/**
 * Holds when the clients' operations seem to take effect one at a time, as `model` would have them, each between its
 * call and its return. One that has had no answer may take effect at any later time, or never. Without `messages` or
 * `calls`, the operations are those that nodes emit, as `storeClient` does.
 *
 * @example
 * linearizable('the store is a register', {
 *   model: registerModel(),
 *   clients: ['c1', 'c2'],
 *   messages: {
 *     request: ({ type, n, value }) => ({ id: n, input: type === 'PUT' ? ['write', value] : ['read'] }),
 *     reply: ({ type, n, value }) => type === 'OK' && { id: n, output: value },
 *   },
 * })
 */
export function linearizable<M = Machines>(name: string, given: LinearizableOptions<NodeId<M>>): Property<M> {
  if (typeof name !== 'string') throw new InputError('linearizable() takes a name first, and then its options.');
  const subject = `Property "${name}"`;
  requireShape(options, given, subject);
  const { model, ...source } = given;
  requireModel(model, subject);
  if (source.messages && source.calls) throw new InputError(`${subject} takes \`messages\` or \`calls\`, not both.`);
  if ((source.messages || source.calls) && !source.clients)
    throw new InputError(`${subject} needs \`clients\`, to tell their requests from those that servers pass on.`);

  const history = observer<JudgedHistory>(
    () => ({ memories: [], windows: [], hasResult: false, violation: undefined, isTooHard: false }),
    (judged, { step }) => {
      for (const event of step ? historyEventsIn(step, name, source, judged) : [])
        if (judged.violation === undefined && !judged.isTooHard) take(judged, model, event);
    },
  );
  const data: PropertyData = {
    kind: 'safety',
    name,
    goal({ read }) {
      const { violation, isTooHard } = read(history);
      if (!isTooHard) return violation === undefined;
      throw new Inconclusive(
        `The history of "${name}" became too hard to judge in ${count(BUDGET, 'step')}. ` +
          'Have fewer operations overlap or go unanswered, or spread them over more keys.',
      );
    },
    explain: ({ read }) => read(history).violation!,
    observers: [history],
    premise: { name: 'an output is put to the test', goal: ({ read }) => read(history).hasResult },
    history: { clients: source.clients, record: () => new WholeHistory(name, model, source) },
  };
  return data as unknown as Property<M>;
}
