// The lanes of the diagram: a line for each node, the faults that last on it, and its steps.

import type { PageData, Span } from '../data.ts';
import { type Child, classes, h, place, svg } from './dom.ts';
import { type Frame, ROW } from './frame.ts';
import { arrow, between, mark } from './shapes.ts';
import { clamp } from './sorted.ts';
import type { Store } from './store.ts';
import { stateText } from './words.ts';

function band({ fault, nodes, condition, from, to }: Span, frame: Frame): Child {
  const { run, view, window } = frame;
  const y = (row: number): number => clamp(frame.y(row), -ROW, window.height + ROW);
  // A partition that a step sets off already cuts that step's messages.
  const early = fault.kind === 'partition' && typeof fault.at !== 'number';
  const start = early ? view.rowOf(run.ofStep[run.moments[from].step].index) : view.rowOf(from) - 0.4;
  const [top, bottom] = [y(start), y(view.rowOf(to) + (condition === 'down' ? 0 : 0.2))];
  const width = fault.kind === 'partition' ? frame.partitionWidth : fault.kind === 'suspect' ? 28 : 18;
  const shown = bottom > top ? nodes.filter((node) => frame.isOnScreen(node)) : [];
  return shown.map((node) =>
    svg('rect', {
      class: `band ${fault.kind}`,
      x: frame.x(node) - width / 2,
      y: top,
      width,
      height: bottom - top,
      rx: 6,
    }),
  );
}

/** A connection that breaks, across the lanes of its ends. */
function breach({ fault, moment }: PageData['faults'][number], frame: Frame): Child {
  const row = frame.view.rowOf(moment);
  if (fault.kind !== 'disconnect' || !Number.isInteger(row)) return undefined;
  const [a, b] = [fault.node, fault.peer ?? ''].map((node) => ({ x: frame.x(node), y: frame.y(row) }));
  return (
    [fault.node, fault.peer].every((node) => frame.view.lanes.includes(node!)) &&
    svg(
      'g',
      'arrow disconnect',
      [
        [a, b],
        [b, a],
      ].map(([from, to]) => arrow('partition', from, between(from, to, 0.45))),
    )
  );
}

export function drawLanes(frame: Frame, selected: string): Child {
  const { view, run, window } = frame;
  const bottom = Math.min(window.height, frame.y(view.rows.length - 1));
  const lines = view.lanes
    .filter((node) => frame.isOnScreen(node))
    .map((node) =>
      svg('path', { class: classes('lane', node === selected && 'on'), d: `M${frame.x(node)} 0V${bottom}` }),
    );
  return [lines, run.data.spans.map((span) => band(span, frame)), run.data.faults.map((fault) => breach(fault, frame))];
}

export function drawMarks(frame: Frame, selectedRow: number): Child {
  const { view, run, firstRow, lastRow } = frame;
  return view.rows.slice(firstRow, lastRow + 1).map(({ kind, subject, node }, offset) => {
    if (node === undefined || kind === 'recovery' || !frame.isOnScreen(node)) return undefined;
    const row = firstRow + offset;
    const [x, y, pill] = [frame.x(node), frame.y(row), frame.pill(row)];
    const what =
      kind === 'missed' ? kind : (kind === 'step' ? run.data.steps[subject] : run.data.faults[subject].fault).kind;
    const shape = pill
      ? [
          svg('rect', { x: x - pill.width / 2, y: y - 9, width: pill.width, height: 18, rx: 9 }),
          svg('text', { x, y }, pill.text),
          pill.title !== pill.text && svg('title', '', pill.title),
        ]
      : mark(what, { x, y });
    return svg('g', classes(pill && 'pill', row === selectedRow && 'on'), shape);
  });
}

/** Long ids tend to differ at their ends, so one that does not fit loses its middle. */
const nameParts = (id: string): string[] => /^([ -~].{5,})([!-~]{3})$/su.exec(id)?.slice(1) ?? [id];

/** Each lane's node, and its state at the chosen moment. */
export function drawHeads(frame: Frame, store: Store): Child {
  const { run, view, laneWidth } = frame;
  const { moment, pinned } = store;
  return view.lanes
    .filter((node) => frame.isOnScreen(node))
    .map((node) => {
      const trouble = run
        .troubles(node, moment)
        .find(({ condition }) => condition === 'down' || condition === 'paused');
      const leaves = run.outcome(run.actorsOf(node)[0], moment)?.leaves ?? [];
      const drift = run.data.faults.find(({ fault }) => fault.kind === 'drift' && fault.node === node);
      const attributes = {
        class: classes('head', node === store.node && 'on'),
        'aria-pressed': String(node === pinned),
        'data-node': node,
        title: [node, ...leaves, drift?.text].filter(Boolean).join('\n'),
      };
      const state = trouble ? trouble.condition : stateText(leaves) || '\u00a0';
      const head = h(
        'button',
        attributes,
        h(
          'b',
          '',
          nameParts(node).map((part) => h('bdi', '', part)),
          drift && h('span', 'drift', ' ◷'),
        ),
        h('code', trouble?.fault.kind ?? '', state),
      );
      const width = laneWidth - 6;
      return place(head, { left: frame.x(node) - width / 2, width });
    });
}
