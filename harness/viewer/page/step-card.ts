// One step in full: what caused it, the transitions that it took, and what it sent.

import type { AnyEventObject } from 'xstate';
import { eventLabel } from '../../base/event-label.ts';
import type { PageMessage, PageStep } from '../data.ts';
import { apply, type Patch } from '../patch.ts';
import { type Child, h } from './dom.ts';
import { count, number, time } from './numbers.ts';
import type { Moment, Run } from './run.ts';
import type { Store } from './store.ts';
import { tree } from './tree.ts';
import { badge, brief, payloadOf } from './words.ts';

const MAX_LINES = 40;
const ONE_LINE = 100;
/** What the step that brought one about did, by the kind of the later one. */
const CAUSED: Partial<Record<PageStep['kind'], string>> = { message: 'sent', promise: 'started', timer: 'set' };

const codeLines = (lines: readonly string[] = []): Child[] => lines.map((line) => h('p', '', h('code', '', line)));
const part = (name: string, lines: Child[]): Child => lines.length > 0 && [h('dt', '', name), h('dd', '', lines)];

function stepLink(step: number, text: string, store: Store): Child {
  const moment = store.run.ofStep[step];
  return h('button', { class: 'jump', click: () => store.goTo(moment) }, `${text} at ${time(moment.at)}`);
}

function fateOf({ fate, look, faults }: PageMessage, { run }: Store): Child {
  return [fate !== undefined && h('span', `tag ${look}`, fate), faults?.map((one) => badge(one, run))];
}

/** An event's name and some words about it, and then all of its payload: on one line if that leaves nothing out. */
function eventLines(event: AnyEventObject, ...words: Child[]): Child {
  const payload = payloadOf(event);
  const line = brief(payload, ONE_LINE);
  return [
    h('p', '', h('code', 'name', eventLabel(event.type)), words),
    payload && (line.includes('…') ? tree('payload', payload, payload) : h('code', 'fields', line)),
  ];
}

const eventList = (events: Patch | undefined): Child[] =>
  (apply([], events) as AnyEventObject[]).slice(0, MAX_LINES).map((event) => eventLines(event));

/** A request or a socket's frame without the fields that say nothing, and with its headers by name. */
function tidyPacket(event: AnyEventObject): AnyEventObject {
  const { packet: _, ...fields } = event;
  const headers = (fields.headers ?? []) as [string, string][];
  const byName = Object.fromEntries(headers);
  if (Object.keys(byName).length === headers.length) fields.headers = headers.length > 0 ? byName : undefined;
  if (!fields.isStreamed) delete fields.isStreamed;
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as AnyEventObject;
}

/** The event of a step, in the terms that the user's code has for it. */
function eventOf(step: number, run: Run): AnyEventObject {
  const { kind, promise } = run.data.steps[step];
  const event = run.event(step);
  if (kind === 'restart') return { type: kind };
  if (kind === 'platform' || run.received(step)?.isPacket) return tidyPacket(event);
  const { actorId: _, ...result } = event;
  return promise === undefined ? event : { ...result, type: promise };
}

function cause(step: number, store: Store): Child {
  const { run } = store;
  const { kind, cause: origin, child } = run.data.steps[step];
  const message = run.received(step);
  const source = message ? run.sender(message) : (kind === 'workload' || kind === 'detector') && `the ${kind}`;
  return eventLines(
    eventOf(step, run),
    source !== false && h('span', '', `from ${source}${child === undefined ? '' : `, for ${child}`}`),
    origin !== undefined && stepLink(origin, CAUSED[kind] ?? 'caused', store),
    message && fateOf(message, store),
  );
}

function transitions({ updates = [] }: Moment, { run }: Store): Child[] {
  const taken = updates.flatMap(([actor, index]) => {
    const outcome = run.data.outcomes[index];
    const known = run.machine(actor, outcome)?.transitions ?? [];
    const { path } = run.data.actors[actor];
    return outcome.transitions
      .slice(0, MAX_LINES)
      .flatMap((name) => known.filter((other) => other.name === name).map((transition) => ({ path, transition })));
  });
  return taken
    .slice(0, MAX_LINES)
    .map(({ path, transition: { name, source, targets, guard, actions } }) =>
      h(
        'p',
        { title: name },
        path !== '' && h('b', '', path),
        h('code', '', (source || '(any state)') + (targets.length > 0 ? ` → ${targets.join(', ')}` : '')),
        guard !== undefined && h('code', 'fields', `if ${guard}`),
        actions.length > 0 && h('code', 'fields', `do ${actions.join(', ')}`),
      ),
    );
}

function failures({ updates = [], step }: Moment, { data }: Run): Child[] {
  const { outcomes, actors, steps, violation, site } = data;
  const hasResult = steps[step].kind === 'promise' || steps[step].results !== undefined;
  return updates.flatMap(([actor, outcome]): Child[] => {
    const [{ kind, path }, { status, error, value }] = [actors[actor], outcomes[outcome]];
    // The card already has the result of a promise actor.
    if (status !== 'error' || (kind === 'child' && value === undefined && hasResult)) return [];
    if (kind === 'child') return [h('p', 'is-fails', h('b', '', path), h('code', '', error))];
    return violation ? [h('p', 'is-fails', violation.detail), ...codeLines(site)] : [];
  });
}

function sends(sent: readonly PageMessage[], store: Store): Child[] {
  // In a broadcast the messages that met a fault come first.
  const ordered = sent.length > MAX_LINES ? sent.toSorted((a, b) => Number(!a.faults) - Number(!b.faults)) : sent;
  const lines = ordered.slice(0, MAX_LINES).map((message) => {
    const { type, event, to, receivedBy, isPacket } = message;
    const content = apply({ type }, event) as AnyEventObject;
    return eventLines(
      isPacket ? tidyPacket(content) : content,
      event && h('span', '', `to ${to}`),
      receivedBy !== undefined && stepLink(receivedBy, event ? 'received' : 'result', store),
      fateOf(message, store),
    );
  });
  const more = sent.length - lines.length;
  return more > 0 ? [...lines, h('p', '', `and ${count(more, 'more message')}`)] : lines;
}

export function stepCard(step: number, store: Store): Child {
  const { run } = store;
  const { steps } = run.data;
  const { at, kind, logs, notes, emitted, results } = steps[step];
  const moment = run.ofStep[step];
  const sent = run.sentBy(step);
  const said = (wanted: string): boolean => moment.phrases!.some(([role]) => role === wanted);
  const position = `step ${number(step + 1)} of ${number(steps.length)}, at ${time(at)}`;
  return [
    h('h2', '', moment === store.moment ? 'This step' : 'Its last step', h('small', 'position', position)),
    h(
      'dl',
      '',
      part(kind === 'timer' ? 'Timer' : kind === 'promise' ? 'Result' : 'Event', [cause(step, store)]),
      part('Result', eventList(results)),
      part('Fails', failures(moment, run)),
      part('Takes', [...(said('ignored') ? [h('p', '', 'no transition')] : []), ...transitions(moment, store)]),
      part(
        'Starts',
        sends(
          sent.filter(({ event }) => !event),
          store,
        ),
      ),
      part('Does', codeLines(notes)),
      part(
        'Sends',
        sends(
          sent.filter(({ event }) => event),
          store,
        ),
      ),
      part('Emits', eventList(emitted)),
      part('Logs', codeLines(logs)),
    ),
  ];
}

export function missedCard({ subject, at }: Moment, { run }: Store): Child {
  const event = apply(undefined, run.data.missed[subject]) as AnyEventObject;
  return [
    h('h2', '', 'Missed', h('small', 'position', `at ${time(at)}`)),
    h('dl', '', part('Event', [eventLines(event, h('span', '', 'from the workload'))])),
  ];
}
