// What a step changed in its node's data, in words: `log: 2 → 1 entries`.

import { clip } from '../base/columns.ts';
import { entriesOf, literalOf } from '../base/stand-ins.ts';
import { brief, count, some } from '../base/text.ts';
import { ABSENT, directionOf } from './changes.ts';
import type { DataChange } from './effects.ts';
import type { Style } from './style.ts';

const MAX_CHANGES = 5;
const MAX_ENTRIES = 3;
const VALUE_WIDTH = 60;
/** Two lists that together take no more than this are shown whole. */
const SHORT_LISTS = 44;
const KEY_WIDTH = 40;
/** How much of their common start two long strings keep. */
const SHARED_START = 10;

function nameOf({ child, path }: DataChange, { most }: Style): string {
  const keys = path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${clip(key, most(KEY_WIDTH))}`));
  const name = keys.join('').replace(/^\./, '');
  return `${child === undefined ? '' : `${child}'s `}${typeof path[0] === 'string' ? name : `context${name}`}`;
}

/** Long strings are shown from where they part. */
function fromDifference(before: string, after: string): [string, string] {
  const [old, now] = [Array.from(before), Array.from(after)];
  const shared = old.findIndex((character, index) => character !== now[index]);
  const start = (shared < 0 ? old.length : shared) - SHARED_START;
  const isLong = Math.max(old.length, now.length) > VALUE_WIDTH / 2 && start > SHARED_START;
  return isLong ? [`…${old.slice(start).join('')}`, `…${now.slice(start).join('')}`] : [before, after];
}

/** Whether nothing of a value has been left out of its text. */
const isWhole = (text: string): boolean => !/…|\[(Object|Array|Map|Set)]|more items?\b/.test(text);

function differenceText({ before, after, added, removed }: DataChange, { most, full }: Style): string {
  const show = (value: unknown): string => (value === ABSENT ? 'none' : brief(value, most(VALUE_WIDTH)));
  const values = `${show(before)} → ${show(after)}`;
  if (!added || !removed) {
    if (full) return values;
    if (typeof before === 'string' && typeof after === 'string')
      return fromDifference(before, after).map(show).join(' → ');
    const [old, now] = [literalOf(before), literalOf(after)];
    if (old === undefined || now === undefined || isWhole(values)) return values;
    return fromDifference(old, now)
      .map((text) => clip(text, VALUE_WIDTH))
      .join(' → ');
  }
  if (added.length + removed.length === 0) return `reordered to ${show(after)}`;
  const [was, is] = [entriesOf(before)!.length, entriesOf(after)!.length];
  const list = (items: readonly unknown[]): string => some(items.map(show), most(MAX_ENTRIES));
  const entries = [
    ...(removed.length > 0 ? [`loses ${list(removed)}`] : []),
    ...(added.length > 0 ? [`gains ${list(added)}`] : []),
  ].join(', ');
  const counted = was === is ? entries : `${was} → ${is} entries (${entries})`;
  return isWhole(values) && values.length <= Math.max(SHORT_LISTS, counted.length) ? values : counted;
}

const isLoss = (change: DataChange): boolean => /-|down/.test(directionOf(change));

/** The changes to one key: each by itself, or the key's two values if those are shorter. */
function keyTexts(changes: readonly DataChange[], style: Style): string[] {
  const textOf = (change: DataChange): string => `${nameOf(change, style)}: ${differenceText(change, style)}`;
  const texts = changes.toSorted((a, b) => Number(isLoss(b)) - Number(isLoss(a))).map(textOf);
  const [{ whole, child, place }] = changes;
  if (changes.length === 1 || whole.path.length !== 1 || changes.some(({ added }) => added)) return texts;
  const fits = [whole.before, whole.after].every((value) => isWhole(brief(value, VALUE_WIDTH)));
  const atOnce = textOf({ ...whole, whole, child, place });
  return fits && atOnce.length <= texts.join('; ').length ? [atOnce] : texts;
}

/** A phrase for each change. Those to what the property read come first, and then those that undo or lose something. */
export function changeTexts(changes: readonly DataChange[], read: ReadonlySet<string>, style: Style): string[] {
  const byKey = new Map<string, DataChange[]>();
  for (const change of changes) {
    const key = JSON.stringify([change.child, change.path[0]]);
    if (!byKey.has(key)) byKey.set(key, []);
    byKey.get(key)!.push(change);
  }
  const weight = (group: DataChange[]): number => (read.has(group[0].place) ? 2 : 0) + Number(group.some(isLoss));
  const texts = [...byKey.values()]
    .toSorted((a, b) => weight(b) - weight(a))
    .flatMap((group) => keyTexts(group, style).map((text, round) => ({ text, round })));
  // Every key gets one change shown before any gets a second, so that one large change does not hide the others.
  const shown = new Set(texts.toSorted((a, b) => a.round - b.round).slice(0, style.most(MAX_CHANGES)));
  const more = texts.length - shown.size;
  return [
    ...texts.filter((entry) => shown.has(entry)).map(({ text }) => text),
    ...(more > 0 ? [count(more, 'more change')] : []),
  ];
}
