import type { ChartPicture, StateBox } from '../data.ts';
import { type Child, classes, svg } from './dom.ts';
import { curve, tip } from './shapes.ts';

const MARGIN = 4;

interface Highlight {
  /** The paths of the active states, now and before the step. */
  readonly active: readonly string[];
  readonly before: readonly string[];
  readonly taken: readonly string[];
}

function state(box: StateBox, { active, before }: Highlight): Child {
  const { x, y, width, height, path, name, title, type, initial } = box;
  const isActive = active.includes(path);
  const style = classes(
    'state',
    type,
    isActive ? 'active' : before.includes(path) && 'left',
    path === '' && 'root',
    isActive && !before.includes(path) && 'entered',
  );
  return svg(
    'g',
    { class: style, 'data-path': path },
    title !== undefined && svg('title', '', title),
    svg('rect', { x, y, width, height, rx: 7 }),
    type === 'final' && svg('rect', { x: x + 3, y: y + 3, width: width - 6, height: height - 6, rx: 4 }),
    initial && svg('circle', { cx: x + 1, cy: y + 1, r: 4 }, svg('title', '', 'initial state')),
    svg('text', { x: x + 10, y: y + 14 }, name),
  );
}

/** A machine's statechart with the active states and the transitions just taken. */
export function statechart(name: string, picture: ChartPicture, highlight: Highlight): SVGSVGElement {
  const { width, height, boxes, edges, labels } = picture;
  const isTaken = (transitions: readonly string[]): boolean => transitions.some((one) => highlight.taken.includes(one));
  const size = { width: width + 2 * MARGIN, height: height + 2 * MARGIN };
  const viewBox = `${-MARGIN} ${-MARGIN} ${size.width} ${size.height}`;
  return svg(
    'svg',
    { class: 'statechart', viewBox, role: 'img', 'aria-label': `The statechart of ${name}` },
    boxes.map((box) => state(box, highlight)),
    edges.map(({ points, transitions }) =>
      svg(
        'g',
        classes('edge', isTaken(transitions) && 'taken'),
        svg('path', { class: 'shaft', d: curve(points) }),
        tip('head', points.at(-2)!, points.at(-1)!),
      ),
    ),
    labels.map(({ text, transitions, ...box }) =>
      svg(
        'g',
        classes('event', isTaken(transitions) && 'taken'),
        svg('title', '', transitions.join('\n')),
        svg('rect', { ...box, rx: 4 }),
        svg('text', { x: box.x + 4, y: box.y + box.height / 2 }, text),
      ),
    ),
  );
}
