// The side panel: the world's graph, and the selected node's statechart, last step and context.

import { type Child, fill, h } from './dom.ts';
import { Figure } from './figure.ts';
import { statechart } from './statechart.ts';
import { stepCard } from './step-card.ts';
import type { Store } from './store.ts';
import { tree } from './tree.ts';
import { graphKey, worldGraph } from './world-graph.ts';

/** What must be in sight of a statechart that is too large for the panel, the most wanted first. */
const FOCUS = ['.state.entered', '.state.active.atomic, .state.active.final'];

function heading(store: Store, last: number | undefined): Child {
  const { run, node, moment, pinned } = store;
  const clock = run.clock(node, moment);
  const status = last === undefined ? 'not started' : run.outcome(last).status;
  return [
    h('span', 'node', node),
    run.troubles(node, moment).map(({ fault, condition }) => h('span', `tag ${fault.kind}`, condition)),
    status !== 'active' && h('span', 'tag', status),
    pinned !== undefined && h('button', { class: 'jump', click: () => store.togglePin(node) }, 'unpin'),
    clock !== undefined && h('small', '', clock),
  ];
}

export function panel(store: Store): HTMLElement {
  const { run } = store;
  const { graph, steps } = run.data;
  const [world, chart] = [new Figure(0.22), new Figure(graph ? 0.34 : 0.5)];
  const [title, step, context] = [h('h2'), h('section', 'step'), h('section')];
  const drawGraph = graph && worldGraph(graph, store);
  store.watch(() => {
    const { node, moment } = store;
    const last = run.lastStep(node, moment.step);
    if (drawGraph) world.show(drawGraph(), ['.spot.on']);
    fill(title, heading(store, last));
    const active = run.leaves(node, moment.step);
    if (last === undefined) {
      chart.show(statechart(run.machine(node), { active, before: [], taken: [] }), []);
      for (const section of [step, context]) fill(section);
      return;
    }
    const now = run.context(node, last);
    const before = steps[last].kind === 'start' ? now : run.context(node, last - 1);
    const taken = run.outcome(last).transitions;
    chart.show(statechart(run.machine(node), { active, before: run.leaves(node, last - 1), taken }), FOCUS);
    fill(step, stepCard(last, moment === run.timeline.ofStep[last] ? 'This step' : 'Its last step', store));
    fill(context, h('h2', '', 'Context'), tree('context', before, now));
  });
  const top = graph && h('section', 'graph', h('h2', '', 'Graph', h('small', '', graphKey(graph))), world.element);
  return h('div', 'panel', top, h('section', '', title, chart.element), step, context);
}
