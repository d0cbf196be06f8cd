import { type Child, fill, h, place } from './dom.ts';
import { filterMenu } from './filter-menu.ts';
import { linkTo } from './link.ts';
import { number } from './numbers.ts';
import type { Store } from './store.ts';
import type { View } from './view.ts';
import { badge } from './words.ts';

const PAGE = 15;
/** The width of a fault's number on the slider. */
const BADGE = 21;

function listenToKeys(store: Store): void {
  const move = (rows: number) => () => store.goToRow(store.row + rows);
  const actions = new Map<string, () => void>([
    ...['ArrowRight', 'ArrowDown', 'j'].map((key) => [key, move(1)] as const),
    ...['ArrowLeft', 'ArrowUp', 'k'].map((key) => [key, move(-1)] as const),
    ['PageDown', move(PAGE)],
    ['PageUp', move(-PAGE)],
    ['Home', move(-Infinity)],
    ['End', move(Infinity)],
    ['f', () => store.goToFault(1)],
    ['F', () => store.goToFault(-1)],
    ['a', () => store.filter({ all: !store.filters.all })],
  ]);
  document.addEventListener('keydown', (event) => {
    const action = actions.get(event.key);
    const typing = (event.target as HTMLInputElement).type === 'search';
    if (!action || typing || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  });
}

function slider(store: Store): HTMLElement {
  const { run } = store;
  const range = h('input', { type: 'range', 'aria-label': 'Step', input: () => store.goToRow(range.valueAsNumber) });
  const ticks = h('div', 'ticks');
  let ticked: View | undefined;
  store.watch(() => {
    const { view } = store;
    const last = view.rows.length - 1;
    Object.assign(range, { max: last, value: store.row });
    if (ticked === view) return;
    ticked = view;
    // Gaps share out the room that the badges leave, so that no badge covers another.
    const gap = (rows: number): HTMLElement => {
      const element = h('i');
      element.style.flexGrow = String(Math.max(0, 2 * rows));
      return element;
    };
    const stops = [...run.ofFault.entries()].sort(([, a], [, b]) => a.index - b.index);
    const rows = [0, ...stops.map(([, { index }]) => view.rowOf(index))];
    const badges = stops.map(([index, moment], i) => {
      const tick = badge(index, run);
      tick.addEventListener('click', () => store.goTo(moment));
      return [gap(rows[i + 1] - rows[i]), tick];
    });
    fill(ticks, badges, gap(last - rows.at(-1)!));
  });
  return place(h('div', 'slider', ticks, range), { '--badges': BADGE * run.ofFault.length });
}

function scope(store: Store): Child {
  const { violation, steps, relevant } = store.run.data;
  const choice = (all: boolean, text: string, amount: number): HTMLElement => {
    const button = h('button', { click: () => store.filter({ all }) }, text, ' ', h('small', '', number(amount)));
    store.watch(() => button.setAttribute('aria-pressed', String(store.filters.all === all)));
    return button;
  };
  const choices = [
    choice(false, violation ? 'What led to it' : 'What happened', relevant.length),
    choice(true, 'All steps', steps.length),
  ];
  return h('div', 'segments', choices);
}

function copyLink(store: Store): HTMLElement {
  const button = h('button', 'button');
  button.addEventListener('click', () => {
    history.replaceState(null, '', linkTo(store));
    const done = (text: string) => () => (button.textContent = text);
    (navigator.clipboard?.writeText(location.href) ?? Promise.reject()).then(
      done('Copied'),
      done('See the address bar'),
    );
  });
  store.watch(() => (button.textContent = 'Copy link'));
  return button;
}

export function toolbar(store: Store): HTMLElement {
  const { nodes, messages } = store.run.data;
  const types = [...new Set(messages.map(({ type }) => type))].sort();
  const step = (label: string, text: string, rows: number): Child =>
    h('button', { 'aria-label': label, title: label, click: () => store.goToRow(store.row + rows) }, text);
  listenToKeys(store);
  return h(
    'nav',
    'toolbar',
    scope(store),
    h('div', 'segments', step('Step back', '←', -1), step('Step forward', '→', 1)),
    slider(store),
    filterMenu('Nodes', nodes, 'hiddenNodes', store),
    filterMenu('Messages', types, 'hiddenTypes', store),
    copyLink(store),
  );
}
