// The top of the page: what was run, what broke, and which faults did it.

import { type Child, h } from './dom.ts';
import type { Run } from './run.ts';
import { statelyButton } from './stately.ts';
import type { Store } from './store.ts';
import { badge, brief, count, time } from './words.ts';

function verdict({ data }: Run): Child {
  const { violation, limit, description, steps, endedAt } = data;
  if (violation) {
    const { kind, property, detail, at } = violation;
    const what = kind === 'error' || kind === 'loop' ? 'Violated' : `Violated ${kind} property`;
    const told = detail.replace(/^It is false: /, '');
    return [h('p', 'eyebrow', `${what} at ${time(at)}`), h('h1', '', property), h('p', 'detail', told)];
  }
  return [
    h('p', 'eyebrow', `One run of ${count(steps.length, 'step')} and ${time(endedAt)}`),
    h('h1', '', limit ? 'The run was cut short' : 'Every property holds in this run'),
    h('p', 'detail', limit ?? description),
  ];
}

function causes(store: Store): Child {
  const { run } = store;
  const { faults, timing } = run.data;
  const items = faults.map(({ text }, index) =>
    h('li', '', h('button', { click: () => store.goTo(run.timeline.ofFault[index]) }, badge(index, run), h('span', '', text))),
  );
  return [
    h('p', 'eyebrow', faults.length > 0 ? count(faults.length, 'fault') : 'No faults'),
    h('ol', '', items, timing.map((text) => h('li', 'timing', text))),
  ];
}

export function summary(store: Store): HTMLElement {
  const { run } = store;
  const { scenario, params, seed, notes, description } = run.data;
  const settings = [...Object.entries(params), ['seed', seed] as const]
    .map(([name, value]) => `${name}=${brief(value, 40)}`)
    .join('  ');
  return h(
    'header',
    '',
    h(
      'div',
      'masthead',
      h('span', 'brand', 'Statequake'),
      h('b', { title: description }, scenario),
      h('code', { title: settings }, settings),
      statelyButton(run),
    ),
    h('div', 'summary', h('div', `verdict ${run.data.verdict}`, verdict(run)), h('div', 'causes', causes(store))),
    notes !== '' && h('pre', 'notes', notes),
  );
}
