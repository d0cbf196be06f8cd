// The side panel: the world's graph, and of the selected node an actor's statechart and context, and the last step.

import { type Child, classes, fill, h } from './dom.ts';
import { Figure } from './figure.ts';
import type { ActorState, Run } from './run.ts';
import { statechart } from './statechart.ts';
import { missedCard, stepCard } from './step-card.ts';
import type { Store } from './store.ts';
import { tree } from './tree.ts';
import { graphKey, worldGraph } from './world-graph.ts';

/** What must be in sight of a statechart that is too large for the panel, the most wanted first. */
const FOCUS = ['.state.entered:is(.atomic, .final)', '.state.active:is(.atomic, .final)'];
const MAX_CHILDREN = 12;
/** A window that is lower than this has room for one picture. */
const ROOM_FOR_TWO = 1000;

interface Shown {
  readonly actor: number;
  readonly path: string;
  readonly state: ActorState | undefined;
}

/** The node's root, and then those of its children that have something to show. */
function actorsShown({ run, node, moment, child }: Store): Shown[] {
  const [root, ...others] = run.actorsOf(node);
  const last = run.state(root, moment);
  const isDown = run.troubles(node, moment).some(({ condition }) => condition === 'down');
  const children = others.flatMap((actor) => {
    const { kind, path } = run.data.actors[actor];
    const state = kind === 'child' ? run.state(actor, moment) : undefined;
    if (!state || (state.outcome.value === undefined && state.context === undefined)) return [];
    const hasJustEnded = state.moment.index >= last!.moment.index && (isDown || state.moment === last!.moment);
    const isKept = state.outcome.status === 'active' || state.outcome.status === 'error';
    return isKept || hasJustEnded || path === child ? [{ actor, path, state }] : [];
  });
  const latest = new Set(
    children.toSorted((a, b) => b.state.moment.index - a.state.moment.index).slice(0, MAX_CHILDREN),
  );
  return [{ actor: root, path: '', state: last }, ...children.filter((one) => latest.has(one) || one.path === child)];
}

function hasChanged({ before, outcome, context }: ActorState): boolean {
  if (!before) return true;
  return (
    context !== before.context ||
    outcome.status !== before.outcome.status ||
    outcome.paths.join() !== before.outcome.paths.join()
  );
}

/**
 * The one that the reader has picked, or on the last row the one that the property read. Failing those, the first that
 * the node's last step changed, or else the first that took a transition in it.
 */
function choose(actors: readonly Shown[], { child, moment, node, run }: Store): Shown {
  const { blamed, blamedChild } = run.data.ending;
  const read = moment.kind === 'end' && node === blamed ? blamedChild : undefined;
  const acted = actors.filter(({ state }) => state && state.moment === actors[0].state?.moment);
  return (
    actors.find(({ path }) => path === child) ??
    actors.find(({ path }) => read !== undefined && `/${path}`.endsWith(`/${read}`)) ??
    acted.find(({ state }) => hasChanged(state!)) ??
    acted.find(({ state }) => state!.outcome.transitions.length > 0) ??
    actors[0]
  );
}

function tab({ path, state }: Shown, chosen: Shown, store: Store): Child {
  const [isPinned, hasFailed] = [path === store.child, state?.outcome.status === 'error'];
  const hint = isPinned ? 'Pinned. Click to follow the steps again.' : 'Click to pin.';
  const attributes = {
    class: classes(isPinned && 'pinned', hasFailed && 'failed'),
    'aria-pressed': String(path === chosen.path),
    title: hasFailed ? `It failed with ${state!.outcome.error ?? 'an error'}\n${hint}` : hint,
    click: () => store.showChild(isPinned ? undefined : path),
  };
  return h('button', attributes, path || 'root');
}

function heading(store: Store, actors: readonly Shown[], chosen: Shown): Child {
  const { run, node, moment, pinned } = store;
  const { status = 'not started', error } = chosen.state?.outcome ?? {};
  return [
    h('span', 'node', node),
    run.troubles(node, moment).map(({ fault, condition }) => h('span', `tag ${fault.kind}`, condition)),
    actors.length > 1 &&
      h(
        'span',
        'segments tabs',
        actors.map((actor) => tab(actor, chosen, store)),
      ),
    status !== 'active' && (status === 'error' ? h('span', 'tag failed', 'failed') : h('span', 'tag', status)),
    pinned !== undefined && h('button', { class: 'jump', click: () => store.togglePin(node) }, 'unpin'),
    error !== undefined && h('code', 'error is-fails', error),
  ];
}

/** What has changed is marked only if it did so at the node's last moment. */
function dataOf(title: string, state: ActorState | undefined, since: number): Child {
  if (state?.context === undefined) return undefined;
  const before = state.moment.index >= since ? (state.before ?? state) : state;
  return [h('h2', '', title), tree(title.toLowerCase(), before.context, state.context)];
}

/** Nothing until the node, if it is a page, has stored something. */
function storageOf({ run, node, moment }: Store): ActorState | undefined {
  const actor = run.actorsOf(node).find((index) => run.data.actors[index].kind === 'storage');
  const state = actor === undefined ? undefined : run.state(actor, moment);
  const areas = Object.values((state?.context ?? {}) as Record<string, object>);
  return state?.before || areas.some((area) => Object.keys(area).length > 0) ? state : undefined;
}

function diskOf({ run, node, moment }: Store): ActorState | undefined {
  const actor = run.actorsOf(node).find((index) => run.data.actors[index].kind === 'disk');
  return actor === undefined ? undefined : run.state(actor, moment);
}

function chartOf({ actor, state }: Shown, since: number, run: Run): SVGSVGElement | undefined {
  const machine = run.machine(actor, state?.outcome);
  const active = state?.outcome.paths ?? [];
  const isNews = state !== undefined && state.moment.index >= since;
  const before = isNews ? (state.before?.outcome.paths ?? []) : active;
  const taken = isNews ? state.outcome.transitions : [];
  return machine?.picture && statechart(machine.name, machine.picture, { active, before, taken });
}

/** Scrolls a section, and nothing around it, so that something in it is in sight. */
function reveal(element: Element | null, section: HTMLElement): void {
  if (!element) return;
  const [inner, outer] = [element.getBoundingClientRect(), section.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    section.scrollTop += inner.top - outer.top - outer.height / 3;
}

function foldable(title: Child, figure: Figure, open: boolean): HTMLElement {
  return h('details', { open, toggle: () => figure.fit() }, h('summary', '', h('h2', '', title)), figure.element);
}

export function panel(store: Store): HTMLElement {
  const { run } = store;
  const { graph } = run.data;
  const [world, chart] = [new Figure(0.55), new Figure(graph ? 0.4 : 0.8)];
  const [title, step, context] = [h('h2', 'title'), h('section', 'step'), h('section', 'values')];
  const top = graph && foldable(['Graph', h('small', '', graphKey(graph))], world, true);
  const middle = foldable('Statechart', chart, !graph || window.innerHeight >= ROOM_FOR_TWO);
  const drawGraph = graph && worldGraph(graph, store);
  let shown = '';
  store.watch(() => {
    const { node, moment } = store;
    const actors = actorsShown(store);
    const [chosen, last] = [choose(actors, store), actors[0].state?.moment];
    const since = last?.index ?? 0;
    fill(title, heading(store, actors, chosen));
    if (drawGraph) world.show(drawGraph(), ['.link.added', '.link.removed', '.spot.on']);
    // What the reader has scrolled to or opened stays, for as long as the panel shows the same thing.
    if (shown === `${moment.index} ${chosen.actor}`) return;
    shown = `${moment.index} ${chosen.actor}`;
    const picture = chartOf(chosen, since, run);
    fill(
      context,
      dataOf('Context', chosen.state, since),
      dataOf('Storage', storageOf(store), since),
      dataOf('Disk', diskOf(store), since),
    );
    fill(
      step,
      moment.kind === 'missed' && moment.node === node ? missedCard(moment, store) : last && stepCard(last.step, store),
    );
    middle.hidden = !picture;
    if (picture) chart.show(picture, FOCUS);
    reveal(context.querySelector('.changed'), context);
    step.scrollTop = 0;
  });
  return h('div', 'panel', top, title, middle, context, step);
}
