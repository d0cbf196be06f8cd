// Finds lines between the boxes of a graph that cross no other box.

import type { GraphPlace, Point } from './data.ts';

/** How far a line keeps from a box. Each further lane keeps further off, so that two with one way stay apart. */
const CLEARANCE = 5;
const LANE = 3;
/** More boxes than this in a line's way are gone round as one. */
const MAX_OBSTACLES = 24;

/** Whether a line passes through a box that has been grown by a margin. */
function crosses(a: Point, b: Point, { x, y, width, height }: GraphPlace, margin: number): boolean {
  let [enters, leaves] = [0, 1];
  for (const [start, way, half] of [
    [a.x - x, b.x - a.x, width / 2 + margin],
    [a.y - y, b.y - a.y, height / 2 + margin],
  ]) {
    if (way === 0 && Math.abs(start) >= half) return false;
    if (way === 0) continue;
    const [near, far] = [(-half - start) / way, (half - start) / way];
    [enters, leaves] = [Math.max(enters, Math.min(near, far)), Math.min(leaves, Math.max(near, far))];
  }
  return enters < leaves;
}

function cornersOf({ x, y, width, height }: GraphPlace, margin: number): Point[] {
  return [-1, 1].flatMap((across) =>
    [-1, 1].map((down) => ({ x: x + across * (width / 2 + margin), y: y + down * (height / 2 + margin) })),
  );
}

function boxAround(boxes: readonly GraphPlace[]): GraphPlace {
  const corners = boxes.flatMap((box) => cornersOf(box, 0));
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  return { id: '', x: (left + right) / 2, y: (top + bottom) / 2, width: right - left, height: bottom - top };
}

/** Dijkstra's search, from corner to corner. */
function shortest(from: Point, to: Point, obstacles: readonly GraphPlace[], margin: number): Point[] | undefined {
  const open = new Set([from, to, ...obstacles.flatMap((box) => cornersOf(box, margin))]);
  const best = new Map([[from, { length: 0, way: [from] }]]);
  for (;;) {
    const [here] = [...open]
      .filter((point) => best.has(point))
      .sort((a, b) => best.get(a)!.length - best.get(b)!.length);
    if (!here || here === to) return best.get(to)?.way;
    open.delete(here);
    const { length, way } = best.get(here)!;
    for (const next of open) {
      const total = length + Math.hypot(next.x - here.x, next.y - here.y);
      if (
        total < (best.get(next)?.length ?? Infinity) &&
        !obstacles.some((box) => crosses(here, next, box, margin - 1))
      )
        best.set(next, { length: total, way: [...way, next] });
    }
  }
}

/** Where a line from a box's centre towards a point leaves it. */
function border({ x, y, width, height }: GraphPlace, towards: Point): Point {
  const [dx, dy] = [towards.x - x, towards.y - y];
  const share = Math.min((width / 2 + 2) / Math.abs(dx), (height / 2 + 2) / Math.abs(dy), 1);
  return { x: x + dx * share, y: y + dy * share };
}

/** The corners of a line from the border of one box to that of another. */
export function route(from: GraphPlace, to: GraphPlace, places: readonly GraphPlace[], lane: number): Point[] {
  const margin = CLEARANCE + LANE * lane;
  const top = from.y - from.height / 2;
  if (from === to)
    return [0, 1, 1, 0].map((up, i) => ({ x: from.x + (i < 2 ? -7 : 7), y: top - 2 - up * (margin + 5) }));
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const bow = (9 * lane) / Math.hypot(dx, dy);
  let way: Point[] = [
    from,
    ...(lane > 0 ? [{ x: from.x + dx / 2 + dy * bow, y: from.y + dy / 2 - dx * bow }] : []),
    to,
  ];
  const others = new Set(places.filter((box) => box !== from && box !== to));
  const isInTheWay = (box: GraphPlace): boolean => way.some((point, i) => i > 0 && crosses(way[i - 1], point, box, 3));
  // Most boxes are far off, so only those that have been in the way are searched round.
  for (const obstacles: GraphPlace[] = []; ;) {
    const hit = [...others].filter(isInTheWay);
    if (hit.length === 0) break;
    if (obstacles.push(...hit) > MAX_OBSTACLES) obstacles.push(boxAround(obstacles.splice(0)));
    for (const box of hit) others.delete(box);
    way = shortest(from, to, obstacles, margin) ?? way;
  }
  const line = [border(from, way[1]), ...way.slice(1, -1), border(to, way.at(-2)!)];
  return line.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
}
