// What set a step off and what it did, in words.

import { isDeepStrictEqual } from 'node:util';
import { brief, eventText, ms, some } from '../base/text.ts';
import { leavesOf } from '../model/outline.ts';
import type { Packet } from '../model/packet.ts';
import type { Fate, Trace, TraceChild, TraceMessage, TracePromise, TraceStep } from '../model/trace.ts';
import { type Effect, isIgnoredByRoot } from './effects.ts';
import { newsText, packetsSentText, receivingText } from './packets.ts';
import type { Style } from './style.ts';

export const PAYLOAD_WIDTH = 130;

/** A part of a line, with the mark that closes it. Its role says what it tells. */
export type Phrase = readonly [
  role: 'cause' | 'state' | 'ignored' | 'fails' | 'does' | 'fault' | 'cycle',
  text: string,
];

export const fateWord = (fate: Fate): string => (fate === 'unsent' ? 'never sent' : fate);

function fateOf({ fate, fault, delayedBy }: TraceMessage): string {
  if (fault === undefined) return fate === 'lost' ? ' (lost)' : '';
  const what = fault === delayedBy ? 'delayed' : fateWord(fate);
  const first = delayedBy === undefined || delayedBy === fault ? '' : `delayed: fault ${delayedBy + 1}; then `;
  return ` (${first}${what}: fault ${fault + 1})`;
}

function sendsText(step: TraceStep, trace: Trace, { most }: Style): string {
  const receivers = new Map<string, TraceMessage[]>();
  for (const message of step.sent.map((index) => trace.messages[index])) {
    if (message.isPacket) continue;
    const { type } = message.event;
    if (!receivers.has(type)) receivers.set(type, []);
    receivers.get(type)!.push(message);
  }
  const texts = [...receivers].map(([type, messages]) => {
    // Where not all can be named, those that met a fault are.
    const struckFirst = (a: TraceMessage, b: TraceMessage): number => Number(!fateOf(a)) - Number(!fateOf(b));
    const named = messages.length > most(6) ? messages.toSorted(struckFirst) : messages;
    const times = new Map<string, number>();
    for (const text of named.map((message) => message.to + fateOf(message)))
      times.set(text, (times.get(text) ?? 0) + 1);
    const to = [...times].map(([text, sent]) => (sent > 1 ? `${text} ×${sent}` : text));
    return `${type} to ${some(to, most(6))}`;
  });
  return texts.join('; ');
}

function effectsText({ faults: struck }: TracePromise, { faults }: Trace): string {
  return struck.map((index) => `${faults[index].effect} (fault ${index + 1})`).join(' and ');
}

/** What came of a promise actor, in the step that is given its result. */
function resultText({ event }: Pick<TraceStep, 'event'>, promise: TracePromise, trace: Trace, width: number): string {
  const { actor, faults } = promise;
  const isRejected = faults.some((index) => trace.faults[index].endedAt === trace.faults[index].at);
  const outcome =
    'error' in event
      ? `rejects with ${brief(event.error, width)}`
      : `resolves${event.output === undefined ? '' : ` with ${brief(event.output, width)}`}`;
  if (promise.isRequest) return `${actor} ${effectsText(promise, trace) || 'settles'}`;
  if (faults.length === 0) return `${actor} ${outcome}`;
  return `${actor} ${effectsText(promise, trace)}${isRejected ? '' : `, and now ${outcome}`}`;
}

/** What set a step off, in words. */
function causeText(step: TraceStep, trace: Trace, width = PAYLOAD_WIDTH): string {
  if (step.kind === 'start' || step.kind === 'restart') return `${step.kind}s`;
  if (step.kind === 'timer') return `timer ${eventText(step.event, width)}`;
  if (step.kind === 'platform')
    return newsText(step.event) + (step.fault === undefined ? '' : ` (fault ${step.fault + 1})`);
  if (step.promise !== undefined) return resultText(step, trace.promises[step.promise], trace, width);
  if (step.message === undefined) return `gets ${eventText(step.event, width)} from the ${step.kind}`;
  const { from, fault, copyOf, sentBy } = trace.messages[step.message];
  const how = copyOf === undefined ? `sent at ${ms(trace.steps[sentBy].at)}` : 'a duplicate';
  // The line names the sender anyway.
  const { from: signed, ...unsigned } = step.event;
  const what = step.isPacket
    ? receivingText(step.event as Packet, from)
    : `gets ${eventText(signed === from && width < Infinity ? unsigned : step.event, width)} from ${from}`;
  return `${what}${step.child === undefined ? '' : `, for its child ${step.child}`}${fault === undefined ? '' : ` (${how}: fault ${fault + 1})`}`;
}

const throughText = (through: readonly string[] | undefined): string =>
  through ? ` (through ${some(through, 3)})` : '';

/** A child with states or a context. Others, such as promises, come and go with the states of their parents. */
const hasState = ({ state, context }: TraceChild): boolean => state !== undefined || context !== undefined;

/** What the child machines of a step did that shows: a new state, a stop, or an event ignored. */
function childTexts({ children = [] }: TraceStep, { moved }: Effect, most = 3): string[] {
  const entered = new Set(moved);
  const ended = new Set(children.flatMap(({ path, status }) => (status === 'active' ? [] : [path])));
  return children.flatMap((child) => {
    const { path, state, status, ignored, through } = child;
    const endsWithParent = path.includes('/') && ended.has(path.slice(0, path.lastIndexOf('/')));
    return [
      ...(state && status !== 'stopped' && (entered.has(child) || through)
        ? [`${path} → ${state}${throughText(through)}`]
        : []),
      ...(ignored ? [`${path} ignores ${some(ignored, most)}`] : []),
      ...(status === 'stopped' && hasState(child) && !endsWithParent ? [`${path} is stopped`] : []),
    ];
  });
}

/** The children that failed in a step, the innermost first. An error that is passed up is told once. */
function failureTexts({ children = [], event, promise, results = [] }: TraceStep, width: number): string[] {
  const told = [...(promise === undefined ? [] : [event]), ...results.map((result) => result.event)];
  const depth = ({ path }: TraceChild): number => path.split('/').length;
  const failed = children.filter(({ status }) => status === 'error').toSorted((a, b) => depth(b) - depth(a));
  return failed.flatMap((child, place) => {
    const { path, error } = child;
    const isResult = told.some((result) => 'error' in result && isDeepStrictEqual(result.error, error));
    if (isResult && !hasState(child)) return [];
    const isFromBelow = failed
      .slice(0, place)
      .some((other) => other.path.startsWith(`${path}/`) && isDeepStrictEqual(other.error, error));
    return `${path} failed${isResult || isFromBelow ? '' : ` with ${brief(error, width)}`}`;
  });
}

/** The promise actors that a step started. What befell one whose result never came has no other line to be told in. */
function startTexts({ node, sent }: TraceStep, started: readonly TracePromise[], trace: Trace): string[] {
  return started
    .filter(({ actor, isRequest }) => actor !== node && !(isRequest && sent.length > 0))
    .map((promise) => {
      const isUntold = promise.receivedBy === undefined && promise.faults.length > 0;
      return `${promise.actor}${isUntold ? `, which ${effectsText(promise, trace)}` : ''}`;
    });
}

/** Whether a machine's own timer fired, and no guard let it through. */
function isVainTimer({ kind, actsUnseen, transitions, children, sent, emitted, status }: TraceStep): boolean {
  return (
    kind === 'timer' &&
    status === 'active' &&
    !actsUnseen &&
    !children &&
    !emitted &&
    transitions.length + sent.length === 0
  );
}

/** The innermost states that a step entered, each as the keys that lead to it. */
export function enteredBy({ kind, state, value }: TraceStep, before: TraceStep | undefined): string[][] {
  if (kind === 'start' || kind === 'restart' || !before) return leavesOf(value);
  if (state === before.state) return [];
  const old = new Set(leavesOf(before.value).map((keys) => keys.join('.')));
  return leavesOf(value).filter((keys) => !old.has(keys.join('.')));
}

/** Of parallel regions, only those that moved are named, unless the story is a full one. */
function enteredText(step: TraceStep, before: TraceStep | undefined, { full }: Style): string {
  const { value, state, through } = step;
  const entered = enteredBy(step, before);
  // A machine may come back to where it was.
  const regions = leavesOf(value).filter(([region]) => through?.some((path) => path.startsWith(`${region}.`)));
  const named = (entered.length > 0 ? entered : regions).map((keys) => keys.join('.'));
  return ((named.length > 0 ? full : through) ? state : named.join(' + ')) + throughText(through);
}

/** A step, as phrases to be joined with spaces. `started` are the promise actors that it started. */
export function stepPhrases(
  trace: Trace,
  index: number,
  effect: Effect,
  started: readonly TracePromise[],
  style: Style,
): Phrase[] {
  const { most } = style;
  const step = trace.steps[index];
  const list = (items: readonly string[] = [], limit = most(4)): string => some(items, limit);
  const packets = packetsSentText(step, trace);
  const shown = packets.length > most(4) ? [...packets.slice(0, 3), list(packets.slice(3), 1)] : packets;
  const results = step.results?.map((result) =>
    resultText(result, trace.promises[result.promise], trace, most(PAYLOAD_WIDTH)),
  );
  const failures = list(failureTexts(step, most(PAYLOAD_WIDTH)), most(3));
  const where = step.state && step.kind === 'workload' ? ` in ${step.state}` : '';
  // Each part has its role, the mark that closes the phrase before it, its first words, and what it tells.
  type Part = [role: Phrase[0], mark: string, words: string, told: string];
  const all: Part[] = [
    ['cause', '', '', causeText(step, trace, most(PAYLOAD_WIDTH))],
    ['cause', ';', '', list(results, most(3))],
    ['fails', ';', '', failures],
    // After the name of a child, an arrow alone would seem to be that child's.
    [
      'state',
      failures && ';',
      failures ? `${step.node} → ` : '→ ',
      enteredText(step, trace.steps[effect.previous ?? -1], style),
    ],
    ['ignored', ',', 'and ', isIgnoredByRoot(step) || isVainTimer(step) ? `ignores it${where}` : ''],
    ['fails', ',', failures ? `and ${step.node} ` : 'and ', step.status === 'error' ? 'fails' : ''],
    ['state', ';', '', list(childTexts(step, effect, most(3)))],
    ['does', ',', 'starts ', list(startTexts(step, started, trace))],
    ['does', ',', '', list(step.notes)],
    ['does', ',', 'sends ', sendsText(step, trace, style)],
    ...shown.map((text, i): Part =>
      i === 0 && text.startsWith('answers') ? ['does', '', '→ ', text] : ['does', ',', '', text],
    ),
    ['does', ',', 'emits ', list(step.emitted?.map((event) => (style.full ? eventText(event, Infinity) : event.type)))],
  ];
  const parts = all.filter(([, , , told], i) => told || i === 0);
  return parts.map(([role, , words, told], i) => [role, words + told + (parts[i + 1]?.[1] ?? '')]);
}

/** For a full story: the contents of messages that no line shows whole. */
export function untoldContents(step: TraceStep, trace: Trace): string[] {
  const isCut = step.isPacket && /…|\[(Object|Array)\]|more items?/.test(causeText(step, trace));
  const undelivered = step.sent.map((index) => trace.messages[index]).filter((sent) => sent.receivedBy === undefined);
  return [
    ...(isCut ? [`in full: ${brief(step.event, Infinity)}`] : []),
    ...undelivered
      .filter(({ event }) => Object.keys(event).length > 1)
      .map(
        ({ to, event, fate }) =>
          `${fate === 'in flight' ? 'on its way' : 'not delivered'} to ${to}: ${eventText(event, Infinity)}`,
      ),
  ];
}
