// The arrows of the diagram and their labels.

import { shorten } from '../../base/shorten.ts';
import type { Point } from '../data.ts';
import { textWidth } from '../text-width.ts';
import { type Child, classes, svg } from './dom.ts';
import { type Frame, HEAD, SLOT } from './frame.ts';
import { arrow, between, distance } from './shapes.ts';
import { clamp } from './sorted.ts';
import type { Flight } from './view.ts';

/** More arrows than this on one screen are a blur; those that matter least are left out. */
const MAX_ARROWS = 300;
const MAX_PASSING = 24;

interface Box extends Point {
  readonly width: number;
}

/** Those on screen, the most telling first. */
function visible(frame: Frame, row: number): Flight[] {
  const { firstRow, lastRow, run, window } = frame;
  const ranks: Flight[][] = [[], [], [], []];
  for (const flight of frame.view.flights) {
    const { from, to, message } = flight;
    if (to < firstRow || from > lastRow) continue;
    const ends = [frame.x(run.sender(message)), frame.x(message.to)];
    if (Math.max(...ends) < 0 || Math.min(...ends) > window.width) continue;
    const anchored =
      (from >= firstRow && frame.isOnScreen(run.sender(message))) || (to <= lastRow && frame.isOnScreen(message.to));
    ranks[from === row || to === row ? 0 : message.faults ? 1 : anchored ? 2 : 3].push(flight);
  }
  if (ranks[3].length > MAX_PASSING) ranks.pop();
  return ranks.flat().slice(0, MAX_ARROWS);
}

function route({ message, from, to, slot }: Flight, frame: Frame): { start: Point; end: Point; bend?: Point } {
  const start = { x: frame.x(frame.run.sender(message)), y: frame.y(from) };
  const end = { x: frame.x(message.to), y: slot === undefined ? frame.y(to) : start.y + (slot + 1) * SLOT };
  const side = Math.sign(end.x - start.x);
  // An arrow stops short of the dot or the pill at either end.
  const clear = (point: Point, other: Point, row: number, way: number): Point => {
    const pill = frame.pill(row);
    if (pill) return { x: point.x + way * (pill.width / 2 + 1), y: point.y };
    return between(point, other, (Number.isInteger(row) ? 7 : 2) / distance(point, other));
  };
  if (side === 0 && slot !== undefined) return { start: clear(start, end, from, 1), end: { x: end.x + 24, y: end.y } };
  if (side === 0) {
    const middle = { x: start.x + 50, y: (start.y + end.y) / 2 };
    const [tail, head] = [clear(start, middle, from, 1), clear(end, middle, to, 1)];
    return {
      start: tail,
      end: head,
      bend: { ...middle, x: Math.max(tail.x, head.x) + Math.min(50, frame.laneWidth / 2) },
    };
  }
  const [tail, head] = [clear(start, end, from, side), clear(end, start, to, -side)];
  const { fault } = frame.run.data.faults[message.faults?.at(-1) ?? -1] ?? {};
  if (fault?.kind === 'partition') {
    // It ends at the edge of the partition: its receiver's or its sender's, whichever is inside.
    const edge = frame.partitionWidth / 2;
    const x = fault.nodes.includes(message.to) ? end.x - side * (edge + 5) : start.x + side * edge;
    return { start: side * (x - tail.x) > 8 ? tail : start, end: { x, y: end.y } };
  }
  if (slot === undefined && message.lostAt === undefined) return { start: tail, end: head };
  // One that is lost ends between two rows, and beside the lane so that no mark covers it.
  const pills = [to - 0.5, to + 0.5].map(
    (row) => (frame.view.rows[row]?.node === message.to && frame.pill(row)?.width) || 0,
  );
  if (slot === undefined)
    return { start: tail, end: { ...end, x: end.x - side * Math.max(12, ...pills.map((width) => width / 2 + 2)) } };
  // A stub ends before its receiver's lane, but after any lane between, so that it shows whom it was for.
  const x = end.x - side * frame.laneWidth * 0.4;
  return { start: side * (x - tail.x) > 8 ? tail : start, end: { x, y: end.y } };
}

/** A place for a label that covers nothing else: on its line, or past the end of one that is too short to carry it. */
function findRoom(
  start: Point,
  end: Point,
  stopped: boolean,
  width: number,
  taken: Box[],
  frame: Frame,
): Box | undefined {
  const { window } = frame;
  const isShort = distance(start, end) < width + 16;
  const past = { x: end.x + Math.sign(end.x - start.x) * (width / 2 + 8), y: end.y };
  const lift = isShort && Math.abs(end.y - start.y) < 20 ? 10 : 0;
  // Stubs start together, so there is room only near their ends.
  const shares = stopped ? [1 - (width / 2 + 8) / distance(start, end), 0.5] : [0.5, 0.35, 0.65, 0.2, 0.8];
  const along = shares.map((share) => between(start, end, Math.max(share, 0.2)));
  const fitsPast = past.x > width / 2 && past.x < window.width - width / 2;
  for (const on of [...(stopped && fitsPast ? [past] : []), ...along.map(({ x, y }) => ({ x, y: y - lift }))]) {
    if (on.y < HEAD || on.y > window.height || on.x < 0 || on.x > window.width) continue;
    const box = { x: clamp(on.x, width / 2, window.width - width / 2), y: on.y, width };
    const isClear = (other: Box): boolean =>
      Math.abs(other.y - box.y) >= 13 || Math.abs(other.x - box.x) >= (other.width + width) / 2;
    if (!taken.every(isClear)) continue;
    taken.push(box);
    return box;
  }
  return undefined;
}

export function drawMessages(frame: Frame, row: number): { arrows: Child; labels: Child } {
  const { view, firstRow, lastRow } = frame;
  const taken: Box[] = [];
  view.rows.slice(firstRow, lastRow + 1).forEach(({ node }, offset) => {
    const width = frame.pill(firstRow + offset)?.width ?? 12;
    if (node !== undefined) taken.push({ x: frame.x(node), y: frame.y(firstRow + offset), width });
  });
  const [arrows, labels]: SVGElement[][] = [[], []];
  for (const flight of visible(frame, row)) {
    const { message, from, to } = flight;
    const { look, fate } = message;
    const { start, end, bend } = route(flight, frame);
    const aside =
      (look === 'plain' || look === 'promise') &&
      !message.faults &&
      flight.slot === undefined &&
      !(Number.isInteger(from) && Number.isInteger(to));
    const style = classes(look, (from === row || to === row) && 'on', aside && 'aside');
    arrows.unshift(svg('g', `arrow ${style}`, arrow(look, start, end, bend)));
    const apex = bend && between(between(start, end, 0.5), bend, 0.5);
    const name = message.label ?? message.type;
    const type = shorten(name, 22);
    for (const text of aside ? [] : new Set([fate ? `${type} ${fate}` : type, type])) {
      const box = findRoom(
        apex ?? start,
        apex ?? end,
        flight.slot !== undefined,
        textWidth(text, 10) + 4,
        taken,
        frame,
      );
      if (!box) continue;
      const { x, y, width } = box;
      const ground = svg('rect', { x: x - width / 2, y: y - 6, width, height: 12, rx: 3 });
      labels.push(
        svg('g', `label ${style}`, ground, svg('text', { x, y }, text), type !== name && svg('title', '', name)),
      );
      break;
    }
  }
  return { arrows, labels };
}
