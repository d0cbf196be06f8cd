// The top of the page: what was run, what broke, and which faults did it.

import type { PageData } from '../data.ts';
import { type Child, h } from './dom.ts';
import { count, time } from './numbers.ts';
import type { Run } from './run.ts';
import { statelyButton } from './stately.ts';
import type { Store } from './store.ts';
import { badge, brief } from './words.ts';

function headline({ violation, limit, description, steps, endedAt }: PageData): (string | undefined)[] {
  if (!violation) {
    const title = limit ? 'The run was cut short' : 'Every property holds in this run';
    return [`One run of ${count(steps.length, 'step')} and ${time(endedAt)}`, title, limit ?? description];
  }
  const { kind, property, detail, at } = violation;
  const what = kind === 'error' || kind === 'loop' ? 'Violated' : `Violated ${kind} property`;
  return [
    `${what} at ${time(at)}`,
    property,
    detail.replace(/^It is false(: |\.$)/, '').replace(/^It is false, f/, 'F'),
  ];
}

export function verdict({ data }: Run): Child {
  const [eyebrow, title, detail] = headline(data);
  return [
    h('div', `verdict ${data.verdict}`, h('p', 'eyebrow', eyebrow), h('h1', '', title), h('p', 'detail', detail)),
    data.notes !== '' && h('pre', 'notes', data.notes),
  ];
}

export function causes(store: Store): HTMLElement {
  const { run } = store;
  const { faults, timing } = run.data;
  const items = faults.map(({ text }, index) => {
    const jump = { click: () => store.goTo(run.timeline.ofFault[index]) };
    return h('li', '', h('button', jump, badge(index, run), h('span', '', text)));
  });
  const pinned = timing.map((text) => h('li', 'timing', text));
  const title = faults.length > 0 ? count(faults.length, 'fault') : 'No faults';
  return h('div', 'causes', h('p', 'eyebrow', title), h('ol', '', items, pinned));
}

export function masthead(run: Run): HTMLElement {
  const { scenario, params, seed, description } = run.data;
  const settings = [...Object.entries(params), ['seed', seed] as const]
    .map(([name, value]) => `${name}=${brief(value, 40)}`)
    .join('  ');
  return h(
    'header',
    'masthead',
    h('span', 'brand', 'Statequake'),
    h('b', { title: description }, scenario),
    h('code', { title: settings }, settings),
    statelyButton(run),
  );
}
