// The scenario's graph over a whole run. Each node has one place throughout, so that a step moves only edges.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from './dagre.bundle.ts';
import { shorten } from '../base/shorten.ts';
import type { Trace } from '../model/trace.ts';
import type { GraphEdge, PageGraph } from './data.ts';
import { textWidth } from './lettering.ts';

type Placement = Pick<PageGraph, 'places' | 'width' | 'height'>;

/** Layers take time that grows steeply with the edges; past this many the nodes stand in a ring. */
const MAX_LAYERED_EDGES = 600;

function lifetimes({ steps, nodes }: Trace): GraphEdge[] {
  const known = new Set(nodes);
  const all: GraphEdge[] = [];
  let open = new Map<string, GraphEdge>();
  steps.forEach(({ graph }, index) => {
    if (!graph) return;
    const next = new Map<string, GraphEdge>();
    for (const { from, to, kind = '' } of graph.edges) {
      const key = `${from}\0${to}\0${kind}`;
      if (next.has(key) || !known.has(from) || !known.has(to)) continue;
      if (!open.has(key)) all.push({ from, to, kind, since: index, until: steps.length });
      next.set(key, open.get(key) ?? all.at(-1)!);
    }
    for (const [key, edge] of open) if (!next.has(key)) edge.until = index;
    open = next;
  });
  return all;
}

function ring(nodes: readonly string[]): Placement {
  const radius = Math.max(100, nodes.length * 5);
  const places = nodes.map((id, index) => {
    const angle = (2 * Math.PI * index) / nodes.length;
    return { id, x: 40 + radius * (1 + Math.sin(angle)), y: 40 + radius * (1 - Math.cos(angle)) };
  });
  return { places, width: 2 * radius + 80, height: 2 * radius + 80 };
}

function layers(nodes: readonly string[], edges: readonly GraphEdge[]): Placement {
  const keys = new Map(nodes.map((id, index) => [id, `n${index}`]));
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: 'LR', nodesep: 20, ranksep: 56, marginx: 14, marginy: 14 });
  for (const [id, key] of keys) graph.setNode(key, { width: textWidth(shorten(id, 14), 11) + 16, height: 22 });
  for (const { from, to } of edges) if (from !== to) graph.setEdge(keys.get(from)!, keys.get(to)!, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    places: [...keys].map(([id, key]) => ({ id, x: graph.node(key).x!, y: graph.node(key).y! })),
  };
}

export function describeGraph(trace: Trace): PageGraph | undefined {
  const edges = lifetimes(trace);
  if (edges.length === 0) return undefined;
  const kinds = [...new Set(edges.map(({ kind }) => kind))];
  // The first kind gives the picture its shape, as each node last had it.
  const main = edges.filter(({ kind }) => kind === kinds[0]);
  const lastSeen = new Map<string, number>();
  for (const { from, to, until } of main) {
    for (const id of [from, to]) lastSeen.set(id, Math.max(until, lastSeen.get(id) ?? 0));
  }
  const shape = main.filter(({ from, to, until }) => until === lastSeen.get(from) || until === lastSeen.get(to));
  return { kinds, edges, ...(shape.length > MAX_LAYERED_EDGES ? ring(trace.nodes) : layers(trace.nodes, shape)) };
}
