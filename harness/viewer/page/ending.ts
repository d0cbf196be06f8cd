// The last row of the diagram: the state that broke the property, or the end of the run.

import { type Child, classes, h } from './dom.ts';
import type { Store } from './store.ts';

/** Of more rows than this, each gets one line at first. */
const FEW = 4;

export function ending(store: Store): Child {
  const { title, state, remarks } = store.run.data.ending;
  const rows = state.map(({ name, node, isViolator, text }) => {
    const show = { title: `Show ${node} in the side panel`, click: () => store.togglePin(node!) };
    const style = classes('witness', isViolator && 'guilty');
    return h('div', style, node === name ? h('button', show, name) : h('b', '', name), h('code', '', text));
  });
  const witnesses = h('div', classes('witnesses', state.length > FEW ? 'terse' : 'short'), rows);
  const showAll = (): void => {
    witnesses.className = 'witnesses';
    button.remove();
  };
  const button = h('button', { class: 'jump', hidden: true, click: showAll }, 'Show what is cut off');
  const isCut = (code: Element): boolean => code.scrollHeight > code.clientHeight + 2;
  new ResizeObserver(() => (button.hidden = ![...witnesses.querySelectorAll('code')].some(isCut))).observe(witnesses);
  return [h('strong', '', title), ' ', button, witnesses, remarks.map((text) => h('p', '', text))];
}
