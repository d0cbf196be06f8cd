import { fill, h } from './dom.ts';
import type { Store } from './store.ts';

/** The most entries listed at once; the search box finds the rest. */
const MAX_ENTRIES = 300;

/** A drop-down list of names to show or hide. */
export function filterMenu(
  title: string,
  names: readonly string[],
  field: 'hiddenNodes' | 'hiddenTypes',
  store: Store,
): HTMLElement {
  const hide = (hidden: Iterable<string>): void => store.filter({ [field]: new Set(hidden) });
  const boxes = new Map<string, HTMLInputElement>();
  const entry = (name: string): HTMLElement => {
    const toggle = (): void => hide(names.filter((other) => store.filters[field].has(other) !== (other === name)));
    const box = h('input', { type: 'checkbox', change: toggle, checked: !store.filters[field].has(name) });
    const only = { 'aria-label': `only ${name}`, click: () => hide(names.filter((other) => other !== name)) };
    boxes.set(name, box);
    return h('li', '', h('label', '', box, h('code', '', name)), h('button', only, 'only'));
  };
  const list = h('ul');
  const search = h('input', { type: 'search', placeholder: 'Find', 'aria-label': `Find ${title}` });
  const refill = (): void => {
    const found = names.filter((name) => name.toLowerCase().includes(search.value.toLowerCase()));
    fill(list, found.slice(0, MAX_ENTRIES).map(entry));
  };
  search.addEventListener('input', refill);
  refill();

  const label = h('summary', 'button');
  const [all, none] = [
    h('button', { click: () => hide([]) }, 'All'),
    h('button', { click: () => hide(names) }, 'None'),
  ];
  const menu = h('details', 'menu', label, h('div', 'sheet', h('div', '', search, all, none), list));
  document.addEventListener('click', ({ target }) => (menu.open &&= menu.contains(target as Node)));
  document.addEventListener('keydown', ({ key }) => (menu.open &&= key !== 'Escape'));
  let shown: ReadonlySet<string> | undefined;
  store.watch(() => {
    if (shown === store.filters[field]) return;
    const hidden = (shown = store.filters[field]);
    for (const [name, box] of boxes) box.checked = !hidden.has(name);
    const left = names.filter((name) => !hidden.has(name)).length;
    label.textContent = left < names.length ? `${title} ${left}/${names.length}` : title;
    label.classList.toggle('on', left < names.length);
  });
  return menu;
}
