// The marks that the diagram, the legend and the pictures share. Colours come from the style sheet, by class.

import type { Look, Point } from '../data.ts';
import { svg } from './dom.ts';

const xy = ({ x, y }: Point): string => `${x.toFixed(1)} ${y.toFixed(1)}`;

export function between(a: Point, b: Point, share: number): Point {
  return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(b.x - a.x, b.y - a.y) || 1;
}

const TIPS = {
  head: 'M0 0L-8 -3.6L-8 3.6Z',
  cross: 'M-4.5 -4.5L4.5 4.5M-4.5 4.5L4.5 -4.5',
  wall: 'M0 -7V7M4 -7V7',
  ring: 'M-8 0a4 4 0 1 0 8 0a4 4 0 1 0 -8 0',
};

/** The end of a line that comes from `from`. */
export function tip(shape: keyof typeof TIPS, from: Point, at: Point): SVGElement {
  const angle = (Math.atan2(at.y - from.y, at.x - from.x) * 180) / Math.PI;
  return svg('path', { class: `tip ${shape}`, d: TIPS[shape], transform: `translate(${xy(at)}) rotate(${angle})` });
}

function wave(from: Point, to: Point): string {
  const length = distance(from, to) - 12;
  const bends = Math.min(400, Math.floor(length / 7));
  const [dx, dy] = [(to.x - from.x) / (length + 12), (to.y - from.y) / (length + 12)];
  const along = (part: number, off: number): string =>
    xy({ x: from.x + (dx * length * part) / bends - dy * off, y: from.y + (dy * length * part) / bends + dx * off });
  const curves = Array.from({ length: bends }, (_, i) => `Q${along(i + 0.5, i % 2 ? 4 : -4)} ${along(i + 1, 0)}`);
  return `M${xy(from)}${curves.join('')}L${xy(to)}`;
}

const TIP_OF: Record<Look, keyof typeof TIPS | undefined> = {
  plain: 'head',
  promise: 'head',
  delay: 'head',
  duplicate: 'head',
  drop: 'cross',
  partition: 'wall',
  lost: 'ring',
  unsent: 'cross',
  pending: undefined,
};

/** A message. Each look has a shape of its own, so that colour is never the only sign. */
export function arrow(look: Look, from: Point, to: Point, bend?: Point): SVGElement[] {
  const straight = look === 'delay' ? wave(from, to) : `M${xy(from)}L${xy(to)}`;
  const d = bend ? `M${xy(from)}Q${xy(bend)} ${xy(to)}` : straight;
  const shape = TIP_OF[look];
  return [
    svg('path', { class: 'shaft', d }),
    ...(look === 'duplicate' ? [svg('path', { class: 'core', d })] : []),
    ...(shape ? [tip(shape, bend ?? from, to)] : []),
  ];
}

const MARKS: Record<string, string> = {
  message: 'M-5 0a5 5 0 1 0 10 0a5 5 0 1 0 -10 0',
  timer: 'M-6 0a6 6 0 1 0 12 0a6 6 0 1 0 -12 0M0 -3.5V0H3',
  promise: 'M-5 -5.5H5L-5 5.5H5Z',
  workload: 'M-4.5 -4.5h9v9h-9Z',
  missed: 'M-4.5 -4.5h9v9h-9ZM-4.5 4.5L4.5 -4.5',
  detector: 'M0 -6L6 0L0 6L-6 0Z',
  platform: 'M-6 0L-3 -5.2H3L6 0L3 5.2H-3Z',
  start: 'M-5.5 -4H5.5L0 5Z',
  restart: 'M-5.5 -4H5.5L0 5Z',
  crash: 'M-6 -6L6 6M-6 6L6 -6',
  pause: 'M-3 -5V5M3 -5V5',
};

/** What stands on a lane for a step or a fault of some kind. */
export function mark(kind: string, at: Point): SVGElement | undefined {
  return kind in MARKS
    ? svg('path', { class: `mark ${kind}`, d: MARKS[kind], transform: `translate(${xy(at)})` })
    : undefined;
}

/** A smooth line that starts and ends at the ends of `points` and is drawn towards those between. */
export function curve(points: readonly Point[]): string {
  const bends = points.slice(1, -1).map((point, i, inner) => {
    return `Q${xy(point)} ${xy(i + 1 < inner.length ? between(point, inner[i + 1], 0.5) : points.at(-1)!)}`;
  });
  return `M${xy(points[0])}${bends.join('')}L${xy(points.at(-1)!)}`;
}

/** A line through `points`, with its corners rounded. */
export function rounded(points: readonly Point[]): string {
  const near = (point: Point, other: Point): Point => between(point, other, Math.min(0.5, 7 / distance(point, other)));
  const corners = points
    .slice(1, -1)
    .map((point, i) => `L${xy(near(point, points[i]))}Q${xy(point)} ${xy(near(point, points[i + 2]))}`);
  return `M${xy(points[0])}${corners.join('')}L${xy(points.at(-1)!)}`;
}

/** The stripes that fill a partition. */
export function hatching(): SVGElement {
  const tile = { id: 'hatch', width: 7, height: 7, patternUnits: 'userSpaceOnUse', patternTransform: 'rotate(45)' };
  return svg('svg', 'patterns', svg('pattern', tile, svg('rect', { width: 2, height: 7 })));
}
