// The scenario's graph over a whole run. Each node has one place throughout, so that a step moves only edges.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import type { Moment } from '../story/lines.ts';
import type { GraphEdge, PageGraph, Point, Size } from './data.ts';
import { textWidth } from './text-width.ts';
import { route } from './routes.ts';

type Placement = Pick<PageGraph, 'places' | 'width' | 'height'>;

/** Layers take time that grows steeply with the edges; past this many the nodes stand in a ring. */
const MAX_LAYERED_EDGES = 600;
/** The edges of so many more kinds than the first keep ways of their own. */
const MAX_LANE = 3;

const keyOf = ({ from, to, kind }: Pick<GraphEdge, 'from' | 'to' | 'kind'>): string => `${from}\0${to}\0${kind}`;
const sizeOf = (id: string): Size => ({ width: textWidth(id, 11) + 16, height: 22 });

function lifetimes(nodes: readonly string[], moments: readonly Moment[]): GraphEdge[] {
  const known = new Set(nodes);
  const all: GraphEdge[] = [];
  let open = new Map<string, GraphEdge>();
  moments.forEach(({ graph }, index) => {
    if (!graph) return;
    const next = new Map<string, GraphEdge>();
    for (const { from, to, kind = '' } of graph.edges) {
      const key = keyOf({ from, to, kind });
      if (next.has(key) || !known.has(from) || !known.has(to)) continue;
      if (!open.has(key)) all.push({ from, to, kind, since: index, until: moments.length + 1 });
      next.set(key, open.get(key) ?? all.at(-1)!);
    }
    for (const [key, edge] of open) if (!next.has(key)) edge.until = index;
    open = next;
  });
  return all;
}

function ring(nodes: readonly string[]): Placement {
  const widest = nodes.reduce((most, id) => Math.max(most, sizeOf(id).width), 0) + 16;
  const radius = Math.max(100, (nodes.length * widest) / (2 * Math.PI));
  const places = nodes.map((id, index) => {
    const angle = (2 * Math.PI * index) / nodes.length;
    return { id, ...sizeOf(id), x: widest + radius * (1 + Math.sin(angle)), y: 40 + radius * (1 - Math.cos(angle)) };
  });
  return { places, width: 2 * (radius + widest), height: 2 * radius + 80 };
}

function layers(nodes: readonly string[], edges: readonly GraphEdge[]): Placement {
  const keys = new Map(nodes.map((id, index) => [id, `n${index}`]));
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 24, ranksep: 40, marginx: 16, marginy: 20 });
  for (const [id, key] of keys) graph.setNode(key, sizeOf(id));
  for (const { from, to } of edges) if (from !== to) graph.setEdge(keys.get(from)!, keys.get(to)!, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    places: [...keys].map(([id, key]) => ({ id, ...sizeOf(id), x: graph.node(key).x!, y: graph.node(key).y! })),
  };
}

export function describeGraph(nodes: readonly string[], moments: readonly Moment[]): PageGraph | undefined {
  const edges = lifetimes(nodes, moments);
  if (edges.length === 0) return undefined;
  const kinds = [...new Set(edges.map(({ kind }) => kind))];
  // The first kind gives the picture its shape, as each node last had edges to it.
  const main = edges.filter(({ kind }) => kind === kinds[0]);
  const lastSeen = new Map<string, number>();
  for (const { to, until } of main) lastSeen.set(to, Math.max(until, lastSeen.get(to) ?? 0));
  const shape = main.filter(({ to, until }) => until === lastSeen.get(to));
  const placement = shape.length > MAX_LAYERED_EDGES ? ring(nodes) : layers(nodes, shape);
  const byId = new Map(placement.places.map((place) => [place.id, place]));
  const [routes, indexes] = [[] as Point[][], new Map<string, number>()];
  const routed = edges.map((edge) => {
    const key = keyOf(edge);
    const lane = Math.min(kinds.indexOf(edge.kind), MAX_LANE);
    if (!indexes.has(key))
      indexes.set(key, routes.push(route(byId.get(edge.from)!, byId.get(edge.to)!, placement.places, lane)) - 1);
    return { ...edge, route: indexes.get(key)! };
  });
  return { kinds, edges: routed, routes, ...placement };
}
