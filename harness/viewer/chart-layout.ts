// Lays a statechart out from the inside: dagre places the children of one state at a time. An arrow joins two such
// siblings. A transition that does not start at an arrow's tail is written inside the state that has it.

import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel } from '@dagrejs/dagre';
import type { AnyStateNode } from 'xstate';
import type { Chart } from '../actors/chart/chart.ts';
import { eventLabel } from '../base/event-label.ts';
import { shorten } from '../base/shorten.ts';
import type { ChartPicture, Point, Size, StateBox, TransitionEdge, TransitionLabel } from './data.ts';
import { textWidth } from './text-width.ts';

const PADDING = 10;
const TITLE = 26;
const LINE = 16;
/** The shape of the panel that shows the chart. */
const PANEL = { width: 400, height: 260 };

/** The names of the transitions that each text stands for. */
type Captions = Map<string, string[]>;

interface Arrow {
  readonly from: AnyStateNode;
  readonly to: AnyStateNode;
  readonly captions: Captions;
  readonly transitions: string[];
}

interface Notation {
  readonly arrows: Arrow[];
  readonly inside: Map<AnyStateNode, Captions>;
}

const ancestry = (node: AnyStateNode): AnyStateNode[] => (node.parent ? [...ancestry(node.parent), node] : [node]);

/** The end of an invoked actor goes by the actor's name, and not by the id that XState makes up for it. */
function triggerOf(event: string, { invoke }: AnyStateNode): string {
  const [, how, id] = /^xstate\.(done|error)\.actor\.(.*)/.exec(event) ?? [];
  const { src } = invoke.find((actor) => actor.id === id) ?? {};
  if (src === undefined) return eventLabel(event);
  const name = /^\d+\./.test(id) ? typeof src === 'string' && !src.startsWith('xstate.') && src : id;
  return name ? `${how}: ${name}` : how;
}

function notate(chart: Chart): Notation {
  const arrows: Arrow[] = [];
  const inside = new Map<AnyStateNode, Captions>();
  for (const [{ source, target = [], guard }, { name, event }] of chart.transitions) {
    const trigger = event === 'always' && typeof guard === 'string' ? `if ${guard}` : triggerOf(event, source);
    const write = (captions: Captions, suffix: string): void => {
      const text = shorten(trigger, 26) + suffix;
      captions.set(text, [...(captions.get(text) ?? []), name]);
    };
    const own = inside.get(source) ?? inside.set(source, new Map()).get(source)!;
    if (target.length === 0) write(own, '');
    for (const end of target) {
      const [up, down] = [ancestry(source), ancestry(end)];
      const fork = up.findIndex((node, depth) => node !== down[depth]);
      const [from, to] = [up[fork], down[fork]];
      const destination = end === source ? ' ↺' : ` → ${shorten(end.key, 20)}`;
      if (!from || !to) {
        write(own, destination);
        continue;
      }
      let arrow = arrows.find((other) => other.from === from && other.to === to);
      if (!arrow) arrows.push((arrow = { from, to, captions: new Map(), transitions: [] }));
      arrow.transitions.push(name);
      if (from === source) write(arrow.captions, to === end ? '' : destination);
      else write(own, destination);
    }
  }
  return { arrows, inside };
}

/** Sets captions in lines no wider than `most`. */
function flow(captions: Captions | undefined, most: number): ChartPicture {
  const labels: TransitionLabel[] = [];
  let [x, y, widest] = [0, 0, 0];
  for (const [text, transitions] of captions ?? []) {
    const width = textWidth(text, 10.5) + 8;
    if (x > 0 && x + width > most) [x, y] = [0, y + LINE];
    labels.push({ text, transitions, x, y, width, height: LINE - 1 });
    widest = Math.max(widest, x + width);
    x += width + 4;
  }
  return { width: widest, height: labels.length > 0 ? y + LINE : 0, boxes: [], edges: [], labels };
}

function compose(size: Size, parts: readonly (readonly [Point, ChartPicture])[]): ChartPicture {
  const [boxes, edges, labels]: [StateBox[], TransitionEdge[], TransitionLabel[]] = [[], [], []];
  for (const [{ x, y }, part] of parts) {
    const move = <T extends Point>(item: T): T => ({ ...item, x: Math.round(item.x + x), y: Math.round(item.y + y) });
    boxes.push(...part.boxes.map(move));
    labels.push(...part.labels.map(move));
    edges.push(...part.edges.map((edge) => ({ ...edge, points: edge.points.map(move) })));
  }
  return { width: Math.ceil(size.width), height: Math.ceil(size.height), boxes, edges, labels };
}

function arrange(children: Map<AnyStateNode, ChartPicture>, arrows: Arrow[], rankdir: 'TB' | 'LR'): ChartPicture {
  const ids = new Map([...children.keys()].map((child, index) => [child, `s${index}`]));
  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir, nodesep: 22, edgesep: 14, ranksep: 30, marginx: 6, marginy: 6 });
  for (const [child, { width, height }] of children) graph.setNode(ids.get(child)!, { width, height });
  const captions = arrows.map((arrow) => flow(arrow.captions, 0));
  arrows.forEach(({ from, to }, index) => {
    const { width, height } = captions[index];
    graph.setEdge(ids.get(from)!, ids.get(to)!, { width, height, labelpos: 'c' });
  });
  layout(graph);
  const centred = ({ x = 0, y = 0 }: Partial<Point>, part: ChartPicture): [Point, ChartPicture] => [
    { x: x - part.width / 2, y: y - part.height / 2 },
    part,
  ];
  const routes = arrows.map(({ from, to }) => graph.edge(ids.get(from)!, ids.get(to)!));
  const edges = routes.map(({ points = [] }, index) => ({ points, transitions: arrows[index].transitions }));
  return compose(graph.graph() as Size, [
    ...[...children].map(([child, part]) => centred(graph.node(ids.get(child)!), part)),
    ...routes.map((route, index) => centred(route, captions[index])),
    [
      { x: 0, y: 0 },
      { width: 0, height: 0, boxes: [], labels: [], edges },
    ],
  ]);
}

function pictureOf(node: AnyStateNode, notation: Notation): ChartPicture {
  const children = new Map(Object.values(node.states).map((child) => [child, pictureOf(child, notation)]));
  const arrows = notation.arrows.filter(({ from }) => from.parent === node);
  const overflow = ({ width, height }: Size): number => Math.max(width / PANEL.width, height / PANEL.height);
  const [tall, wide] = (['TB', 'LR'] as const).map((way) =>
    children.size > 0 ? arrange(children, arrows, way) : flow(undefined, 0),
  );
  const body = overflow(wide) < 0.8 * overflow(tall) ? wide : tall;

  const name = shorten(node.key, 32);
  const own = notation.inside.get(node);
  const captions = flow(own, Math.max(body.width, 45 * Math.sqrt(2 * (own?.size ?? 0))));
  const width = Math.max(textWidth(name, 12), captions.width, body.width) + 2 * PADDING;
  const filled = captions.height + body.height;
  const size = { width, height: TITLE + (filled > 0 ? filled + PADDING / 2 : 2) };
  const initial = node.parent?.type === 'compound' && node.parent.initial.target.includes(node);
  const title = name === node.key ? undefined : node.key;
  const box = { x: 0, y: 0, ...size, path: node.path.join('.'), name, title, type: node.type, initial };
  return compose(size, [
    [box, { ...size, boxes: [box], edges: [], labels: [] }],
    [{ x: PADDING - 2, y: TITLE - 2 }, captions],
    [{ x: (width - body.width) / 2, y: TITLE + captions.height }, body],
  ]);
}

export function layOutChart(chart: Chart): ChartPicture {
  return pictureOf(chart.machine.root, notate(chart));
}
