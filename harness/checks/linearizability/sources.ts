// Reads the calls and returns of operations off a run's steps: from events that clients emit, from messages or from `call`s.

import { copyTree } from '../../base/copy.ts';
import type { NodeEvent } from '../../base/actor-ref.ts';
import { Inconclusive, InputError, isInputError, messageOf, unknownName } from '../../base/errors.ts';
import { brief, eventText, some } from '../../base/text.ts';
import type { Packet } from '../../model/packet.ts';
import type { StepView } from '../../model/world.ts';
import { compareTexts, contentsOf, requireData } from './data.ts';
import { firstTry, isRefused, isRetried, noteAnswer, noteArrival, noteRetry, type Tries } from './tries.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- as with JSON, the scenario knows what its messages hold
type Anything = any;
type Maybe<T> = T | undefined | null | false;

/** How an operation ended. One that has `failed` is certain never to take effect, and neither will any copy of it. */
type Answer = { readonly output?: unknown } | { readonly failed: true };

/** Each function gives `undefined` for what is not its concern. */
export interface MessageSource {
  /** For a message that a client sends. One with an `id` that this client has used before is a retry. */
  request(event: NodeEvent): Maybe<{ readonly id: unknown; readonly input: unknown }>;
  /** For a message to a `client`. The first answer to an `id` counts. An `id` that it has never used is a mistake. */
  reply(event: NodeEvent, client: string): Maybe<{ readonly id: unknown } & Answer>;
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

type Ending = 'return' | 'unknown' | 'failed';

/** `id` tells it from the client's other open operations, and `data` is the input of a call or the output of a return. */
export interface HistoryEvent {
  readonly kind: 'call' | Ending;
  readonly client: string;
  readonly id: string;
  readonly data?: unknown;
}

/** An operation is remembered after its end, to tell an answer that comes again from one that nothing has asked for. */
interface KnownOperation {
  /** The contents of its input. Once an emitted one has ended: those of its output if it has no id, or else nothing. */
  contents: string;
  ending: Ending | undefined;
  /** It is from before a restart. */
  isOld: boolean;
  /** For as long as it could be tried again, or fail. */
  tries: Tries | undefined;
}

/** What has to be remembered of one client, as plain data. */
interface ClientMemory {
  readonly client: string;
  /** By id. */
  readonly operations: Map<string, KnownOperation>;
  /** For each `call` that has had no answer: the id of its operation. */
  readonly requests: Map<number, string>;
}

/** By client, in the order of their ids. */
export interface ClientMemories {
  readonly memories: ClientMemory[];
}

/** A message or a `call` that asks for an operation. */
interface Request {
  readonly id: string;
  readonly input: unknown;
}

const NOTHING: readonly HistoryEvent[] = [];
const NO_ID = 'undefined';
const OWN_ID = '#';
const EVENTS = ['operation.call', 'operation.return', 'operation.unknown', 'operation.failed'];

const isFailure = (answer: Maybe<Answer>): boolean => Boolean(answer && 'failed' in answer && answer.failed);

/**
 * Reads one step. It so much as looks at `remembered` only if the step has to do with an operation, which tells
 * `prove` that other steps are of no concern to it.
 */
class Reader {
  private events = NOTHING;

  constructor(
    private readonly name: string,
    private readonly source: Source,
    private readonly remembered: ClientMemories,
    private readonly step: StepView,
  ) {}

  /** A step hears before it speaks, so a return comes before a call that it sets off. */
  read(): readonly HistoryEvent[] {
    const { node, kind } = this.step;
    const { messages, calls } = this.source;
    if (messages || calls) this.readServing();
    if (!this.isClient(node)) return this.events;
    if (kind === 'restart') for (const known of this.memoryOf(node)?.operations.values() ?? []) known.isOld = true;
    if (!messages && !calls) this.readEvents(node);
    else {
      if (messages) this.readReply(node);
      else this.readResult(node);
      this.readRequests(node);
    }
    return this.events;
  }

  private isClient(node: string | undefined): node is string {
    return node !== undefined && (this.source.clients?.includes(node) ?? true);
  }

  private memoryOf(client: string): ClientMemory | undefined {
    return this.remembered.memories.find((memory) => memory.client === client);
  }

  private known(client: string, id: string): KnownOperation | undefined {
    return this.memoryOf(client)?.operations.get(id);
  }

  private readEvents(client: string): void {
    for (const event of this.step.emitted) {
      if (!event.type.startsWith('operation.')) continue;
      if (!EVENTS.includes(event.type)) this.reject(unknownName('event', event.type, EVENTS));
      const kind = event.type.slice('operation.'.length) as HistoryEvent['kind'];
      if (kind === 'call') this.readEmittedCall(client, event);
      else this.readEmittedEnd(client, event, kind);
    }
  }

  private readEmittedCall(client: string, event: NodeEvent): void {
    if (!('input' in event)) this.reject(`${client} emitted ${eventText(event)}, which has no \`input\`.`);
    const id = this.idOf(event);
    const known = this.known(client, id);
    if (known && !known.ending) {
      const advice = id === NO_ID ? 'If they overlap, give each an `id`. ' : '';
      if (!known.isOld)
        this.reject(
          `${client} called ${brief(event.input, 60)} while its last operation${id === NO_ID ? '' : ` with the id ${id}`} ` +
            `was open. ${advice}If it has given up on that one, emit operation.unknown. A retry emits nothing.`,
        );
      this.end(client, id, 'unknown');
    }
    this.begin(client, { id, input: event.input }, undefined);
  }

  private readEmittedEnd(client: string, event: NodeEvent, kind: Ending): void {
    const id = this.idOf(event);
    const known = this.known(client, id);
    // Without an id, only its output can show that a return is the last one again.
    const contents = id === NO_ID && kind === 'return' ? this.outputText(client, event.output) : '';
    if (known && !known.ending) {
      this.end(client, id, kind, event.output);
      return void Object.assign(known, { contents, isOld: false });
    }
    if (kind === 'unknown' || known?.ending === 'unknown') return;
    const what = `${client} emitted ${eventText(event)}`;
    if (!known) this.reject(`${what}, which matches no operation.call. ${this.idsUsedBy(client)}`);
    if (kind === 'failed') return;
    if (known.ending === 'failed')
      this.reject(
        `${what} after operation.failed. An operation has failed only if no try of it can take effect, and a failure that ` +
          'arrives may be that of an earlier try. To begin again after a real failure, emit operation.call.',
      );
    if (known.contents !== contents)
      this.reject(
        `${what}, but its last operation has returned another output. Emit operation.call first, or give each an \`id\`.`,
      );
  }

  /** Follows the tries that reach a node, and the answers that it sends. */
  private readServing(): void {
    const { node, kind, sent } = this.step;
    const client = kind === 'message' ? this.step.from : undefined;
    const request = this.isClient(client) && this.requestIn(this.step.event, this.step.request);
    const known = request && this.known(client, request.id);
    if (known && known.tries) {
      noteArrival(known.tries, node);
      // Tries look alike, so the failure that was taken for this one's may have been that of another.
      if (known.ending === 'failed' && isRetried(known.tries) && known.contents === contentsOf(request.input))
        this.begin(client, request, known.tries);
    }
    for (const { to, event, request: number } of sent) {
      const reply =
        this.isClient(to) && (this.source.calls ? this.resultIn(event, to, number) : this.replyIn(event, to));
      const tries = reply && this.known(to, reply.id)?.tries;
      if (tries) noteAnswer(tries, node, isFailure(reply.answer));
    }
  }

  private readReply(client: string): void {
    const { kind, event } = this.step;
    const reply = kind === 'message' && this.replyIn(event, client);
    if (!reply) return;
    if (this.known(client, reply.id)) return this.answer(client, reply.id, reply.answer);
    this.reject(
      `${client} got ${eventText(event)} from ${this.step.from}, which \`messages.reply\` takes for the answer to the id ` +
        `${reply.id}. That matches no request of ${client}. ${this.idsUsedBy(client)} If the message is no answer to one ` +
        'of its operations, have `reply(event, client)` give undefined for it.',
    );
  }

  private readResult(client: string): void {
    const { event, request: number } = this.step;
    const result = this.resultIn(event, client, number);
    if (!result) return;
    const { id, answer } = result;
    const { operations, requests } = this.memoryOf(client)!;
    requests.delete(number!);
    if (answer) this.answer(client, id, answer);
    if (!id.startsWith(OWN_ID)) return;
    if (!answer) this.end(client, id, 'unknown');
    operations.delete(id);
  }

  /** What one step sends under one id, to however many nodes, is one try. */
  private readRequests(client: string): void {
    let retries: Map<string, string[] | undefined> | undefined;
    for (const { to, event, request: number } of this.step.sent) {
      const request = this.requestIn(event, number);
      if (!request) continue;
      const { id } = request;
      if (!(retries ??= new Map()).has(id)) retries.set(id, this.known(client, id) && []);
      retries.get(id)?.push(to);
      this.tryOnce(client, request);
      if (this.source.calls) this.memoryOf(client)!.requests.set(number!, id);
    }
    for (const [id, asked] of retries ?? []) {
      const { tries } = this.known(client, id)!;
      if (asked && tries) noteRetry(tries, asked);
    }
  }

  private requestIn(event: NodeEvent, number: number | undefined): Request | undefined {
    const { messages, calls } = this.source;
    const request = messages
      ? this.ask('messages.request', event, ['id', 'input'], () => messages.request(event))
      : event.packet === 'call' &&
        this.ask('calls.request', event, ['input'], () => calls!.request(event.type, event.body));
    if (!request) return undefined;
    if (calls && number === undefined)
      throw new Inconclusive(`"${this.name}" cannot tell which answer belongs to which call.`);
    return { id: request.id === undefined ? `${OWN_ID}${number}` : this.idOf(request), input: request.input };
  }

  private replyIn(event: NodeEvent, client: string): { id: string; answer: Answer } | undefined {
    const answer = this.ask('messages.reply', event, ['id'], () => this.source.messages!.reply(event, client));
    return answer && { id: this.idOf(answer), answer };
  }

  private resultIn(
    event: NodeEvent,
    client: string,
    number: number | undefined,
  ): { id: string; answer: Maybe<Answer> } | undefined {
    const id = event.packet === 'reply' ? this.memoryOf(client)?.requests.get(number!) : undefined;
    if (id === undefined) return undefined;
    const [calls, reply] = [this.source.calls!, event as Packet<'reply'>];
    const name = reply.type.replace('answer to ', '');
    const read = (output: unknown): Maybe<Answer> => (calls.reply ? calls.reply(output, name) : { output });
    return { id, answer: 'output' in reply && this.ask('calls.reply', reply, [], () => read(reply.output)) };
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
    return requireData(id, "An operation's id", contentsOf);
  }

  private inputText(client: string, input: unknown): string {
    return requireData(input, `The input of an operation of ${client}`, contentsOf);
  }

  private outputText(client: string, output: unknown): string {
    return requireData(output, `The output of an operation of ${client}`, contentsOf);
  }

  private idsUsedBy(client: string): string {
    const ids = [...(this.memoryOf(client)?.operations.keys() ?? [])].toReversed();
    if (ids.length === 0) return 'It has asked for no operation.';
    const names = ids.map((id) => (id === NO_ID ? 'no id' : `the id ${id}`));
    return `It has used ${some(names, 3)}.`;
  }

  private tryOnce(client: string, request: Request): void {
    const known = this.known(client, request.id);
    // After a failure, to send it again is to begin anew.
    if (!known || known.ending === 'failed') return this.begin(client, request, known?.tries ?? firstTry());
    if (known.contents !== this.inputText(client, request.input) || (known.ending && known.isOld)) {
      const which = known.isOld ? 'from before its restart' : 'with another input';
      this.reject(
        `${client} asked for ${brief(request.input, 60)} under the id ${request.id}, which is that of an operation ${which}. ` +
          'An id that comes again marks a retry, so each operation needs its own, after a restart too.',
      );
    }
    known.isOld = false;
  }

  private answer(client: string, id: string, answer: Answer): void {
    const known = this.known(client, id)!;
    if (known.ending) return;
    if (!isFailure(answer)) {
      this.end(client, id, 'return', (answer as { output?: unknown }).output);
      Object.assign(known, { isOld: false, tries: undefined });
    } else if (isRefused(known.tries!)) this.end(client, id, 'failed');
  }

  private begin(client: string, { id, input }: Request, tries: Tries | undefined): void {
    const { memories } = this.remembered;
    const contents = this.inputText(client, input);
    if (!this.memoryOf(client)) {
      memories.push({ client, operations: new Map(), requests: new Map() });
      memories.sort((a, b) => compareTexts(a.client, b.client));
    }
    this.memoryOf(client)!.operations.set(id, { contents, ending: undefined, isOld: false, tries });
    this.events = [...this.events, { kind: 'call', client, id, data: copyTree(input) }];
  }

  private end(client: string, id: string, kind: Ending, output?: unknown): void {
    this.outputText(client, output);
    this.known(client, id)!.ending = kind;
    this.events = [...this.events, { kind, client, id, data: copyTree(output) }];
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
  const mayMatter = source.messages || source.calls || step.emitted.length > 0 || step.kind === 'restart';
  return mayMatter ? new Reader(name, source, remembered, step).read() : NOTHING;
}
