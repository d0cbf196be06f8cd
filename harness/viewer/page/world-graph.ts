// The scenario's own graph of the world at the chosen moment.

import type { GraphPlace, PageGraph } from '../data.ts';
import { type Child, classes, fill, h, svg } from './dom.ts';
import { rounded, tip } from './shapes.ts';
import type { Store } from './store.ts';

const STYLES = 4;

function link({ edges, routes, kinds }: PageGraph, index: number, change: string | false): Child {
  const { from, to, kind, route } = edges[index];
  const points = routes[route];
  return svg(
    'g',
    classes('link', `kind${kinds.indexOf(kind) % STYLES}`, change),
    svg('title', '', `${from} → ${to} ${kind}`),
    svg('path', { class: 'shaft', d: rounded(points) }),
    tip('head', points.at(-2)!, points.at(-1)!),
  );
}

function spot({ id, x, y, width, height }: GraphPlace, style: string, store: Store): SVGElement {
  return svg(
    'g',
    { class: `spot ${style}`, click: () => store.togglePin(id) },
    svg('rect', { x: x - width / 2, y: y - height / 2, width, height, rx: height / 2 }),
    svg('text', { x, y }, id),
  );
}

/** Returns a function that gives the picture for the chosen moment. Most steps change nothing, and keep the last. */
export function worldGraph(graph: PageGraph, store: Store): () => SVGSVGElement {
  const { width, height, places, edges } = graph;
  const picture = svg('svg', {
    class: 'world',
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'aria-label': 'The graph',
  });
  let spots: SVGElement[] = [];
  let drawn = '';
  return () => {
    const { run, moment, node } = store;
    const now = moment.index;
    const links = edges.flatMap((edge, index) => {
      const change = edge.since === now ? 'added' : edge.until === now && 'removed';
      return change || (edge.since <= now && now < edge.until) ? [{ index, change }] : [];
    });
    const styles = places.map(({ id }) =>
      classes(
        ...run.troubles(id, moment).map(({ fault }) => fault.kind),
        run.outcome(run.actorsOf(id)[0], moment) === undefined && 'absent',
      ),
    );
    const wanted = JSON.stringify([links, styles]);
    if (wanted !== drawn) {
      drawn = wanted;
      spots = places.map((one, index) => spot(one, styles[index], store));
      const lines = links.map(({ index, change }) => link(graph, index, change));
      fill(picture, lines, spots);
    }
    spots.forEach((element, index) => element.classList.toggle('on', places[index].id === node));
    return picture;
  };
}

export function graphKey({ kinds }: PageGraph): Child {
  return kinds.slice(0, STYLES).map((kind, style) => {
    const sample = svg('g', `link kind${style}`, svg('path', { class: 'shaft', d: 'M0 5H22' }));
    return kind !== '' && h('span', 'key', svg('svg', { width: 22, height: 10 }, sample), kind);
  });
}
