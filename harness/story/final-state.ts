// What the broken property saw: its nodes, the violators first, their children, and its observers.

import type { StateValue } from 'xstate';
import { isPlainData, traced } from '../base/plain.ts';
import { hasFields } from '../base/stand-ins.ts';
import { brief, count } from '../base/text.ts';
import { labelOf, pathsOf } from '../model/outline.ts';
import { isServer } from '../model/site.ts';
import type { ActorView } from '../model/world.ts';
import type { SimNode } from '../world/node.ts';
import type { Clocks } from './clocks.ts';
import { STORAGE } from './effects.ts';
import type { NodeReads, ObserverReads } from './evidence.ts';
import type { Style } from './style.ts';
import type { Row } from './table.ts';
import type { StoryInput } from './story-input.ts';

const MAX_NODES = 8;
const MAX_CHILDREN = 8;
/** For the data of one row: that which was read, and a context that is shown because none of it was. */
const READ_WIDTH = 480;
const UNREAD_WIDTH = 200;
const MIN_SHARE = 24;
/** A field that is longer than this may be broken after any of its entries. */
const SHORT_FIELD = 72;
const ENTRY_ENDS = /(?<=[}\]],) /;

export interface StateRow extends Row {
  /** The node that it tells of, or of whose child or storage. */
  readonly node?: string;
  readonly isViolator?: boolean;
}

/** A list that is too long loses its start, since its latest entries are the likeliest to be wrong. */
function valueText(value: unknown, width: number): string {
  if (!Array.isArray(value) || width === Infinity) return brief(value, width);
  const shown: string[] = [];
  for (let i = value.length - 1, used = 0; i >= 0; i--) {
    const text = brief(value[i], width);
    used += text.length + 2;
    if (used > width && shown.length > 0) return `[ … ${i + 1} more, ${shown.join(', ')} ]`;
    shown.unshift(text);
  }
  return shown.length > 0 ? `[ ${shown.join(', ')} ]` : '[]';
}

/** So does a file. */
function fileText(text: string, width: number): string {
  const whole = JSON.stringify(text);
  return `holds ${whole.length > width ? `…${whole.slice(-width)}` : brief(text, Infinity)}`;
}

/** The given keys of some data, or all of it. Each gets a share of the width, so that a large one hides no other. */
function dataPhrases(data: unknown, keys: Iterable<string>, width: number): string[] {
  if (!hasFields(data)) return data === undefined ? [] : valueText(data, width).split(ENTRY_ENDS);
  const asked = [...keys].filter((key) => Object.hasOwn(data, key) || !(key in Object.prototype));
  const all = asked.length > 0 ? asked : Object.keys(data);
  const shown = all.slice(0, width / MIN_SHARE);
  const large = shown.filter((key) => brief(data[key], MIN_SHARE).endsWith('…')).length;
  const share = Math.max(width / Math.max(1, large), MIN_SHARE);
  const fields = shown.map(
    (key) => `${/^[\w$]+$/.test(key) ? key : brief(key, share)}: ${valueText(data[key], share)}`,
  );
  if (all.length > shown.length) fields.push(`… ${all.length - shown.length} more`);
  return fields
    .map((field, i) => `${i === 0 ? '{ ' : ''}${field}${i === fields.length - 1 ? ' }' : ','}`)
    .flatMap((field) => (field.length > SHORT_FIELD ? field.split(ENTRY_ENDS) : field));
}

function actorPhrases(words: readonly (string | undefined)[], data: readonly string[]): string[] {
  const said = words.filter(Boolean).join('  ');
  return said ? [data.length > 0 ? `${said} ` : said, ...data] : [...data];
}

/** The keys that were read, in the context's own order so that nodes can be compared. Failing those, the ones that have changed. */
function contextPhrases(context: unknown, read: Set<string>, changed: Set<string>, { full }: Style): string[] {
  const data = traced(context);
  const own = hasFields(data) ? Object.keys(data) : [];
  if (full) return dataPhrases(data, new Set([...own, ...read]), Infinity);
  if (read.size === 0)
    return dataPhrases(
      data,
      own.filter((key) => changed.has(key)),
      UNREAD_WIDTH,
    );
  return dataPhrases(data, new Set([...own.filter((key) => read.has(key)), ...read]), READ_WIDTH);
}

function conditionOf({ up, started, suspendedBy, status, planned, life }: SimNode): string {
  if (!started) return 'not started';
  if (!up) return life?.hasExited ? '(done)' : '(down)';
  if (suspendedBy) return '(paused)';
  return status === 'stopped' || (!planned.chart.isMachine && !isServer(planned.site)) ? `(${status})` : '';
}

function childPhrases(child: ActorView | undefined, keys: Set<string>, style: Style): string[] {
  if (!child) return ['there is no such actor'];
  const { value, status, error } = child;
  const state = value === undefined ? undefined : labelOf(pathsOf(value as StateValue));
  const end = status === 'error' ? `failed with ${brief(traced(error), style.most(UNREAD_WIDTH))}` : status;
  const isEvident = state !== undefined && (status === 'active' || status === 'done');
  return actorPhrases(
    [state, isEvident ? undefined : `(${end})`],
    contextPhrases(child.context, keys, new Set(), style),
  );
}

/** The exports that are data. */
function exportRows({ exports }: SimNode, style: Style): Row[] {
  const isData = ([, value]: [string, unknown]): boolean =>
    Object(value) !== value || value instanceof Map || value instanceof Set || isPlainData(value as object);
  const data = Object.entries(exports ?? {}).filter(isData);
  if (data.length === 0) return [];
  return [
    { name: '', phrases: ['exports', ...dataPhrases(traced(Object.fromEntries(data)), [], style.most(READ_WIDTH))] },
  ];
}

function nodeRows(id: string, reads: NodeReads, { sim, trace, effects, style }: StoryInput, clocks: Clocks): Row[] {
  const node = sim.nodeById(id)!;
  const clock = clocks.atEnd(id, reads.readsClock === true);
  const changed = new Set(
    style.full ? [] : effects.flatMap(({ writes }, i) => (trace.steps[i].node === id ? writes : [])),
  );
  const areas = reads.places.has(STORAGE) ? (['localStorage', 'sessionStorage', 'indexedDB'] as const) : [];
  return [
    {
      name: id,
      phrases: actorPhrases(
        [node.state?.label, conditionOf(node)],
        contextPhrases(node.context, reads.keys, changed, style),
      ),
      tail: clock ? [`| ${clock}`] : [],
    },
    ...areas
      .map((area) => [area, ...dataPhrases(sim.world.nodes[id][area], [], style.most(READ_WIDTH))])
      .filter((phrases) => phrases.length > 1)
      .map((phrases) => ({ name: '', phrases })),
    ...(reads.readsExports ? exportRows(node, style) : []),
    ...(reads.files ?? []).slice(-style.most(MAX_CHILDREN)).map((path) => {
      const text = sim.world.nodes[id].disk.read(path);
      return {
        name: '',
        phrases: [path, text === undefined ? 'is not there' : fileText(text, style.most(READ_WIDTH))],
      };
    }),
    ...[...reads.children]
      .slice(-style.most(MAX_CHILDREN))
      .map(([name, { view, keys }]) => ({ name, phrases: childPhrases(view, keys, style) })),
  ];
}

function observerRow({ index, state, keys, isVerdict }: ObserverReads, { sim, style }: StoryInput): Row {
  const shown = hasFields(state) && (isVerdict || style.full) ? new Set([...keys, ...Object.keys(state)]) : keys;
  return {
    name: sim.plan.system.observers!.length > 1 ? `observer ${index + 1}` : 'observer',
    phrases: dataPhrases(state, shown, style.most(READ_WIDTH)),
  };
}

export function finalState(input: StoryInput, clocks: Clocks): StateRow[] {
  const { evidence, style } = input;
  const shown = [...evidence.nodes].slice(0, style.most(MAX_NODES));
  const more = evidence.nodes.size - shown.length;
  return [
    ...shown.flatMap(([node, reads], place) =>
      nodeRows(node, reads, input, clocks).map((row) => ({
        ...row,
        node,
        isViolator: place < evidence.violators && !evidence.isGuessed,
      })),
    ),
    ...(more > 0 ? [{ name: '…', phrases: [count(more, 'more node')] }] : []),
    ...evidence.observers.map((observer) => observerRow(observer, input)),
  ];
}
