// A context or a payload as a tree, with what a step changed picked out and opened.

import { entriesOf, fieldsOf, hasParts, shapeOf } from '../../base/stand-ins.ts';
import { diff } from '../patch.ts';
import { type Child, classes, fill, h } from './dom.ts';
import { number } from './numbers.ts';
import { brief } from './words.ts';

/** How many entries are listed before "more": this many unchanged ones, and as many changed. */
const FIRST = 30;
const ONE_LINE = 44;

/** The branches that the reader has opened, by path. They stay open from step to step. */
const opened = new Set<string>();

/** Stands for a key that is not there. */
const ABSENT = Symbol('absent');

/** The parts of a value by their keys. The items of a set have none, and go by what they are. */
function partsOf(value: unknown): Map<string, unknown> {
  const keyOf = (item: unknown, index: number): string =>
    String(shapeOf(value) === 'set' ? JSON.stringify(item) : index);
  return fieldsOf(value) ?? new Map(entriesOf(value)?.map((item, index) => [keyOf(item, index), item]));
}

const textOf = (value: unknown): string => (value === ABSENT ? 'none' : brief(value, hasParts(value) ? 200 : Infinity));

const field = (key: string | undefined): Child => key !== undefined && h('span', 'field', `${key}: `);

function leaf(key: string | undefined, before: unknown, after: unknown, changed: boolean): Child {
  return h(
    'div',
    classes('entry', changed && 'changed'),
    field(key),
    changed && [h('del', '', textOf(before)), ' → '],
    h(changed ? 'ins' : 'span', '', textOf(after)),
  );
}

/** An open branch shows only the part of its line that names a map or a set. */
function preview(line: string, value: unknown): Child {
  const start = shapeOf(value) === 'map' || shapeOf(value) === 'set' ? line.indexOf(' ') : 0;
  return [line.slice(0, start), h('span', 'preview', line.slice(start))];
}

function entry(key: string | undefined, before: unknown, after: unknown, changed: boolean, path: string): Child {
  const line = brief(after, ONE_LINE);
  const isReplaced = changed && shapeOf(before) !== shapeOf(after);
  const isSmall = line.length <= ONE_LINE && !line.includes('…') && (!changed || isReplaced);
  if (!hasParts(after) || isSmall) return leaf(key, before, after, changed);
  const body = h('div', 'branch');
  const grow = (): unknown => body.firstChild ?? fill(body, entries(isReplaced ? after : before, after, path, FIRST));
  const open = changed || opened.has(path);
  if (open) grow();
  const toggle = (): void => {
    grow();
    if (details.open) opened.delete(path);
    else opened.add(path);
  };
  // The parts of a value that replaces one of another kind have nothing to be compared with, so the two are shown whole.
  const words = isReplaced ? [h('del', '', textOf(before)), ' → ', h('ins', '', line)] : preview(line, after);
  const head = h('summary', { class: classes(isReplaced && 'changed'), click: toggle }, field(key), words);
  const details = h('details', { open }, head, body);
  return details;
}

function entries(before: unknown, after: unknown, path: string, most: number): Child {
  const [old, now] = [partsOf(before), partsOf(after)];
  const keys = [...new Set([...now.keys(), ...old.keys()])];
  const isRecord = shapeOf(after) === 'record';
  const listed = { changed: 0, same: 0 };
  const shown = keys.flatMap((key) => {
    const [was, is] = [old, now].map((side): unknown => (side.has(key) ? side.get(key) : ABSENT));
    // To a record, a field that is undefined is as good as none.
    const changed = (!isRecord && old.has(key) !== now.has(key)) || diff(old.get(key), now.get(key)) !== undefined;
    if (is === ABSENT && !changed) return [undefined];
    if (listed[changed ? 'changed' : 'same']++ >= most) return [];
    return [entry(shapeOf(after) === 'set' ? undefined : key, was, is, changed, `${path}/${key}`)];
  });
  if (shown.length === keys.length) return shown;
  const more = (): unknown => fill(button.parentElement!, entries(before, after, path, most * 10));
  const button = h('button', { class: 'more', click: more }, `${number(keys.length - shown.length)} more`);
  return [shown, button];
}

/** `before` is what the value was; pass the value itself to mark nothing. */
export function tree(name: string, before: unknown, value: unknown): HTMLElement {
  const isComparable = hasParts(value) && shapeOf(before) === shapeOf(value);
  if (!isComparable && before !== value) return h('div', `tree ${name}`, entry(name, before, value, true, name));
  const isEmpty = partsOf(before).size + partsOf(value).size === 0;
  return h(
    'div',
    `tree ${name}`,
    isEmpty ? h('span', 'field', brief(value, Infinity)) : entries(before, value, name, FIRST),
  );
}
