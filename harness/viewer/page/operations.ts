// A history that is not linearizable, as a timeline: a lane for each client and a bar for each operation.

import type { ToldOperation } from '../../model/history.ts';
import { textWidth } from '../text-width.ts';
import { type Child, classes, fill, h, place } from './dom.ts';
import { count, time } from './numbers.ts';
import type { Store } from './store.ts';

const LEAST_GAP = 64;
const BAR_HEIGHT = 26;
const PADDING = 20;
/** Of a longer history, the witness and so many of the last operations are drawn. */
const MAX_OPERATIONS = 500;

function labelOf({ text, to, isFailed }: ToldOperation): string {
  return isFailed ? `${text}, failed` : to === undefined ? `${text}, no answer` : text;
}

/**
 * Where each call and end stands, by its place. They are in order and not to scale, so that two at one instant stay
 * apart and each bar has room for its words. `Infinity` is the right edge.
 */
function positionsOf(shown: readonly ToldOperation[]): Map<number, number> {
  const places = new Set([...shown.flatMap(({ from, to = Infinity }) => [from, to]), Infinity]);
  const positions = new Map<number, number>();
  let x = -LEAST_GAP;
  for (const own of [...places].toSorted((a, b) => a - b)) {
    x += LEAST_GAP;
    for (const one of shown.filter(({ to = Infinity }) => to === own))
      x = Math.max(x, positions.get(one.from)! + textWidth(labelOf(one), 11.5) + PADDING);
    positions.set(own, x);
  }
  return positions;
}

function timeline(shown: readonly ToldOperation[], store: Store): Child {
  const { data, ofStep } = store.run;
  const positions = positionsOf(shown);
  const width = positions.get(Infinity)!;
  const clients = data.nodes.filter((id) => shown.some(({ client }) => client === id));
  const lanes = clients.map((id) => {
    /** Where each row of the lane is free from. An operation with no answer keeps its row. */
    const rows: number[] = [];
    const bars = shown
      .filter(({ client }) => client === id)
      .map((one) => {
        const { from, to = Infinity, calledIn, endedIn, isWitness, isFailed } = one;
        const free = rows.findIndex((end) => end < from);
        const row = free < 0 ? rows.length : free;
        rows[row] = to;
        const until = endedIn === undefined ? '' : ` to ${time(data.steps[endedIn].at)}`;
        const attributes = {
          class: classes('operation', isWitness && 'witness', to === Infinity && 'unanswered', isFailed && 'failed'),
          title: `${id}: ${labelOf(one)}, from ${time(data.steps[calledIn].at)}${until}`,
          click: () => store.goTo(ofStep[endedIn ?? calledIn]),
        };
        const left = positions.get(from)!;
        return place(h('button', attributes, labelOf(one)), {
          left,
          top: row * BAR_HEIGHT,
          width: positions.get(to)! - left,
        });
      });
    return [h('b', { title: id }, id), place(h('div', 'track', bars), { width, height: rows.length * BAR_HEIGHT })];
  });
  const ticks = shown
    .flatMap(({ from, to, calledIn, endedIn }) => [[from, calledIn], ...(to === undefined ? [] : [[to, endedIn!]])])
    .map(([own, step]) => place(h('time', '', time(data.steps[step].at)), { left: positions.get(own)! }));
  return [lanes, h('b'), place(h('div', 'track axis', ticks), { width })];
}

export function operations(store: Store): Child {
  const history = store.run.data.violation?.history;
  if (!history) return undefined;
  const witness = history.filter(({ isWitness }) => isWitness);
  const most = history.filter(({ isWitness }, index) => isWitness || index >= history.length - MAX_OPERATIONS);
  const lanes = h('div', 'lanes-of-operations');
  let showsAll = witness.length === 0;
  const draw = (): void => {
    fill(lanes, timeline(showsAll ? most : witness, store));
    const all = most.length < history.length ? `the last ${MAX_OPERATIONS}` : 'all';
    fill(toggle, showsAll ? 'Show only those' : `Show ${all} operations`);
    lanes.querySelector('.witness')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  };
  const toggle = h('button', { class: 'jump', click: () => ((showsAll = !showsAll), draw()) });
  draw();
  const all = count(history.length, 'operation');
  const title = witness.length > 0 ? `${witness.length} of ${all} cannot be put in order` : all;
  const hasOthers = witness.length > 0 && witness.length < history.length;
  return h(
    'section',
    'operations',
    h('h2', '', title, hasOthers && toggle, h('small', '', 'in order, not to scale')),
    lanes,
  );
}
