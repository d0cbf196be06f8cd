// The top of the page: what was run, what broke, and which faults did it.

import type { PageData } from '../data.ts';
import { type Child, h } from './dom.ts';
import { count, time } from './numbers.ts';
import type { Run } from './run.ts';
import { statelyButton } from './stately.ts';
import type { Store } from './store.ts';
import { badge } from './words.ts';

function headline({ violation, limit, description, steps, moments }: PageData): (string | undefined)[] {
  if (!violation) {
    const title = limit ? 'The run was cut short' : 'Every property holds in this run';
    return [`One run of ${count(steps.length, 'step')} and ${time(moments.at(-1)!.at)}`, title, limit ?? description];
  }
  const { kind, property, detail, at } = violation;
  const what = kind === 'error' || kind === 'loop' ? 'Violated' : `Violated ${kind} property`;
  return [`${what} at ${time(at)}`, property, detail];
}

export function verdict({ data }: Run): Child {
  const [first, ...rest] = data.notes.split('\n');
  const [eyebrow, title, detail] = headline(data);
  return [
    h(
      'div',
      `verdict ${data.verdict}`,
      h('p', 'eyebrow', eyebrow),
      h('h1', '', h('bdi', '', title)),
      h('p', 'detail', detail),
      data.site.map((frame) => h('code', 'frame', frame)),
    ),
    data.notes !== '' &&
      h('details', { class: 'notes', open: rest.length < 3 }, h('summary', '', first), h('pre', '', rest.join('\n'))),
  ];
}

export function causes(store: Store): HTMLElement {
  const { run } = store;
  const { faults, conditions } = run.data;
  const items = faults.map(({ text }, index) => {
    const jump = { click: () => store.goTo(run.ofFault[index]) };
    return h('li', '', h('button', jump, badge(index, run), h('span', '', text)));
  });
  const others = conditions.map(({ title, lines }) =>
    h(
      'div',
      'condition',
      h('p', '', title),
      h(
        'ul',
        '',
        lines.map((line) => h('li', '', line)),
      ),
    ),
  );
  const title = faults.length > 0 ? count(faults.length, 'fault') : 'No faults';
  return h('div', 'causes', h('p', 'eyebrow', title), h('ol', '', items), others);
}

export function masthead(run: Run): HTMLElement {
  const { scenario, settings, description } = run.data;
  return h(
    'header',
    'masthead',
    h('span', 'brand', 'Statequake'),
    h('b', { title: description }, scenario),
    h('code', { title: settings }, settings),
    statelyButton(run),
  );
}
