// Reads the calls and returns of operations off a run's steps: from events that clients emit, from messages or from `call`s.

import { copyTree } from '../../base/copy.ts';
import type { NodeEvent } from '../../base/actor-ref.ts';
import { Inconclusive, InputError, isInputError, messageOf, unknownName } from '../../base/errors.ts';
import { brief, eventText } from '../../base/text.ts';
import type { Packet } from '../../model/packet.ts';
import type { StepView } from '../../model/world.ts';
import { compareTexts, requireData } from './data.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- as with JSON, the scenario knows what its messages hold
type Anything = any;
type Maybe<T> = T | undefined | null | false;

/** How an operation ended. One that has `failed` is certain never to take effect, and neither will any copy of it. */
type Answer = { readonly output?: unknown } | { readonly failed: true };

/** Each function gives `undefined` for what is not its concern. */
export interface MessageSource {
  /** For a message that a client sends. One with an `id` that this client has used before is a retry. */
  request(event: NodeEvent): Maybe<{ readonly id: unknown; readonly input: unknown }>;
  /** For a message that reaches a client. The first answer to an `id` counts. */
  reply(event: NodeEvent): Maybe<{ readonly id: unknown } & Answer>;
}

export interface CallSource {
  /** For a `call` that a client makes. Calls with the same `id` are tries of one operation. */
  request(name: string, body: Anything): Maybe<{ readonly id?: unknown; readonly input: unknown }>;
  /** For what it returns; by default, that is the output. With `undefined`, or if it throws, the operation is unknown. */
  reply?(result: Anything, name: string): Maybe<Answer>;
}

export interface Source {
  readonly clients?: readonly string[];
  readonly messages?: MessageSource;
  readonly calls?: CallSource;
}

/** `id` tells it from the client's other open operations, and `data` is the input of a call or the output of a return. */
export interface HistoryEvent {
  readonly kind: 'call' | 'return' | 'unknown' | 'failed';
  readonly id: string;
  readonly data?: unknown;
}

/** What has to be remembered of one client, as plain data. */
interface ClientMemory {
  readonly client: string;
  /** By id. One that `isOver` is kept if it could be sent again. One that `isOld` is from before a restart. */
  readonly operations: Map<string, { readonly input: string; isOver: boolean; isOld: boolean }>;
  /** For each `call` that has had no answer: the id of its operation. */
  readonly requests: Map<number, string>;
}

/** By client, in the order of their ids. */
export interface ClientMemories {
  readonly memories: ClientMemory[];
}

const NOTHING: readonly HistoryEvent[] = [];
const NO_ID = 'undefined';
const OWN_ID = '#';
const EVENTS = ['operation.call', 'operation.return', 'operation.unknown', 'operation.failed'];

/**
 * Reads one step. It so much as looks at `remembered` only if the step has to do with an operation, which tells
 * `prove` that the order of other steps is of no concern to it.
 */
class Reader {
  private events = NOTHING;
  private readonly client: string;

  constructor(
    private readonly name: string,
    private readonly remembered: ClientMemories,
    private readonly step: StepView,
  ) {
    this.client = step.node;
  }

  /** A step hears before it speaks, so a return comes before a call that it sets off. */
  read({ messages, calls }: Source): readonly HistoryEvent[] {
    if (this.step.kind === 'restart') for (const known of this.memory?.operations.values() ?? []) known.isOld = true;
    if (messages) this.readMessages(messages);
    else if (calls) this.readCalls(calls);
    else this.readEvents();
    const memory = this.events.length > 0 ? this.memory : undefined;
    if (memory?.operations.size === 0 && memory.requests.size === 0)
      this.remembered.memories.splice(this.remembered.memories.indexOf(memory), 1);
    return this.events;
  }

  private get memory(): ClientMemory | undefined {
    return this.remembered.memories.find(({ client }) => client === this.client);
  }

  private readEvents(): void {
    for (const event of this.step.emitted) {
      if (!event.type.startsWith('operation.')) continue;
      if (!EVENTS.includes(event.type)) this.reject(unknownName('event', event.type, EVENTS));
      const kind = event.type.slice('operation.'.length) as HistoryEvent['kind'];
      const id = this.idOf(event);
      if (kind !== 'call') {
        this.end(id, kind, event.output, false);
        continue;
      }
      if (!('input' in event)) this.reject(`${this.client} emitted ${eventText(event)}, which has no \`input\`.`);
      const open = this.memory?.operations.get(id);
      if (open && !open.isOld) {
        const advice = id === NO_ID ? 'If they overlap, give each an `id`. ' : '';
        this.reject(
          `${this.client} called ${brief(event.input, 60)} while its last operation${id === NO_ID ? '' : ` with the id ${id}`} ` +
            `was open. ${advice}If it has given up on that one, emit operation.unknown. A retry emits nothing.`,
        );
      }
      this.end(id, 'unknown', undefined, false);
      this.call(id, event.input);
    }
  }

  private readMessages(source: MessageSource): void {
    const { kind, event, sent } = this.step;
    const answer = kind === 'message' && this.ask('messages.reply', event, ['id'], () => source.reply(event));
    if (answer) this.answer(this.idOf(answer), answer, true);
    for (const message of sent) {
      const request = this.ask('messages.request', message.event, ['id', 'input'], () => source.request(message.event));
      if (request) this.call(this.idOf(request), request.input);
    }
  }

  private readCalls(source: CallSource): void {
    const { step } = this;
    const id = step.event.packet === 'reply' ? this.memory?.requests.get(step.request!) : undefined;
    if (id !== undefined) {
      const reply = step.event as Packet<'reply'>;
      const name = reply.type.replace('answer to ', '');
      const read = (output: unknown): Maybe<Answer> => (source.reply ? source.reply(output, name) : { output });
      const answer = 'output' in reply && this.ask('calls.reply', reply, [], () => read(reply.output));
      const mayBeRetried = !id.startsWith(OWN_ID);
      this.memory!.requests.delete(step.request!);
      if (answer) this.answer(id, answer, mayBeRetried);
      else if (!mayBeRetried) this.end(id, 'unknown', undefined, false);
    }
    for (const { event, request: number } of step.sent) {
      if (event.packet !== 'call') continue;
      const request = this.ask('calls.request', event, ['input'], () => source.request(event.type, event.body));
      if (!request) continue;
      if (number === undefined)
        throw new Inconclusive(`"${this.name}" cannot tell which answer belongs to which call.`);
      const own = request.id === undefined ? `${OWN_ID}${number}` : this.idOf(request);
      this.call(own, request.input);
      this.memory!.requests.set(number, own);
    }
  }

  /** Runs one of the scenario's functions, and makes sure that what it gives has some `fields` and no stray ones. */
  private ask<T extends object>(
    who: string,
    event: NodeEvent,
    fields: readonly string[],
    question: () => Maybe<T>,
  ): T | undefined {
    let answer: Maybe<T>;
    try {
      answer = question();
    } catch (error) {
      throw isInputError(error) ? error : this.mistake(`\`${who}\` threw at ${eventText(event)}: ${messageOf(error)}`);
    }
    if (answer === undefined || answer === null || answer === false) return undefined;
    const allowed = who.endsWith('request') ? ['id', 'input'] : [...fields, 'output', 'failed'];
    const isRight =
      typeof answer === 'object' &&
      !(answer instanceof Promise) &&
      Object.keys(answer).every((key) => allowed.includes(key)) &&
      fields.every((field) => Reflect.get(answer, field) !== undefined);
    if (isRight) return answer;
    const shape = `{ ${allowed.filter((key) => key !== 'failed').join(', ')} }`;
    return this.reject(
      `\`${who}\` must give ${shape} or nothing, but gave ${brief(answer, 60)} for ${eventText(event)}.`,
    );
  }

  private idOf({ id }: { id?: unknown } | NodeEvent): string {
    return requireData(id, "An operation's id");
  }

  private call(id: string, input: unknown): void {
    const { client } = this;
    const { memories } = this.remembered;
    const text = requireData(input, `The input of an operation of ${client}`);
    const known = this.memory?.operations.get(id);
    if (known && (known.input !== text || (known.isOver && known.isOld))) {
      const which = known.isOld ? 'from before its restart' : 'with another input';
      this.reject(
        `${client} asked for ${brief(input, 60)} under the id ${id}, which is that of an operation ${which}. ` +
          'An id that comes again marks a retry, so each operation needs its own, after a restart too.',
      );
    }
    if (known) return void (known.isOld &&= known.isOver);
    if (!this.memory) {
      memories.push({ client, operations: new Map(), requests: new Map() });
      memories.sort((a, b) => compareTexts(a.client, b.client));
    }
    this.memory!.operations.set(id, { input: text, isOver: false, isOld: false });
    this.events = [...this.events, { kind: 'call', id, data: copyTree(input) }];
  }

  private answer(id: string, answer: Answer, mayBeRetried: boolean): void {
    // After a failure, to send it again is to begin anew.
    if ('failed' in answer && answer.failed) this.end(id, 'failed', undefined, false);
    else this.end(id, 'return', (answer as { output?: unknown }).output, mayBeRetried);
  }

  private end(id: string, kind: HistoryEvent['kind'], output: unknown, isKept: boolean): void {
    const known = this.memory?.operations.get(id);
    if (!known || known.isOver) return;
    requireData(output, `The output of an operation of ${this.client}`);
    if (isKept) Object.assign(known, { isOver: true, isOld: false });
    else this.memory!.operations.delete(id);
    this.events = [...this.events, { kind, id, data: copyTree(output) }];
  }

  private mistake(what: string): InputError {
    return new InputError(`Property "${this.name}": ${what}`);
  }

  private reject(what: string): never {
    throw this.mistake(what);
  }
}

/** What a step does to the history. */
export function historyEventsIn(
  step: StepView,
  name: string,
  source: Source,
  remembered: ClientMemories,
): readonly HistoryEvent[] {
  if (source.clients && !source.clients.includes(step.node)) return NOTHING;
  const mayMatter = source.messages || source.calls || step.emitted.length > 0 || step.kind === 'restart';
  return mayMatter ? new Reader(name, remembered, step).read(source) : NOTHING;
}
