// A context or a payload as a tree, with what a step changed picked out and opened.

import { areAlike, diff, isContainer } from '../patch.ts';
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

function leaf(key: string, before: unknown, after: unknown, changed: boolean): Child {
  const text = (value: unknown): string =>
    value === ABSENT ? 'none' : brief(value, isContainer(value) ? 200 : Infinity);
  return h(
    'div',
    classes('entry', changed && 'changed'),
    h('span', 'field', `${key}: `),
    changed && [h('del', '', text(before)), ' → '],
    h(changed ? 'ins' : 'span', '', text(after)),
  );
}

function entry(key: string, before: unknown, after: unknown, changed: boolean, path: string): Child {
  const line = brief(after, ONE_LINE);
  const isSmall = line.length <= ONE_LINE && !line.includes('…') && !(changed && areAlike(before, after));
  if (!isContainer(after) || isSmall || Object.keys(after).length === 0) return leaf(key, before, after, changed);
  const body = h('div', 'branch');
  const grow = (): unknown => body.firstChild ?? fill(body, entries(before, after, path, FIRST));
  const open = changed || opened.has(path);
  if (open) grow();
  const toggle = (): void => {
    grow();
    if (details.open) opened.delete(path);
    else opened.add(path);
  };
  const head = h('summary', { click: toggle }, h('span', 'field', `${key}: `), h('span', 'preview', line));
  const details = h('details', { open }, head, body);
  return details;
}

function entries(before: unknown, after: object, path: string, most: number): Child {
  const old = areAlike(before, after) ? (before as object) : {};
  const keys = [...new Set([...Object.keys(after), ...Object.keys(old)])];
  const listed = { changed: 0, same: 0 };
  const shown = keys.flatMap((key) => {
    const [was, is] = [old, after].map((side): unknown => (Object.hasOwn(side, key) ? Reflect.get(side, key) : ABSENT));
    const changed = diff(was === ABSENT ? undefined : was, is === ABSENT ? undefined : is) !== undefined;
    if (is === ABSENT && !changed) return [undefined];
    return listed[changed ? 'changed' : 'same']++ < most ? [entry(key, was, is, changed, `${path}/${key}`)] : [];
  });
  if (shown.length === keys.length) return shown;
  const more = (): unknown => fill(button.parentElement!, entries(before, after, path, most * 10));
  const button = h('button', { class: 'more', click: more }, `${number(keys.length - shown.length)} more`);
  return [shown, button];
}

/** `before` is what the value was; pass the value itself to mark nothing. */
export function tree(name: string, before: unknown, value: unknown): HTMLElement {
  const isEmpty = !isContainer(value) || Object.keys({ ...(before as object), ...value }).length === 0;
  if (!isContainer(value) && before !== value) return h('div', `tree ${name}`, leaf(name, before, value, true));
  return h(
    'div',
    `tree ${name}`,
    isEmpty ? h('span', 'field', brief(value, Infinity)) : entries(before, value, name, FIRST),
  );
}
