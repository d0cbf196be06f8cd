// The Lamport diagram: time runs down, a row for each moment. Only what is on screen is drawn, afresh for each change.

import { textWidth } from '../lettering.ts';
import { type Child, classes, fill, h, place, svg } from './dom.ts';
import { ending } from './ending.ts';
import { Frame, HEAD, ROW } from './frame.ts';
import { drawHeads, drawLanes, drawMarks } from './lanes.ts';
import { drawMessages } from './messages.ts';
import { narrate } from './narration.ts';
import { count, number } from './numbers.ts';
import { clamp } from './sorted.ts';
import type { Store } from './store.ts';

/** Browsers cap the height of an element. A longer diagram scrolls faster than its scroll bar. */
const MAX_HEIGHT = 8_000_000;
const MIN_NARRATION = 380;

export class Diagram {
  private readonly rows = h('div', 'rows');
  private readonly picture = svg('svg', { class: 'picture', 'aria-hidden': 'true' });
  private readonly heads = h('div', 'heads');
  private readonly card: HTMLElement;
  private readonly screen: HTMLElement;
  private readonly extent: HTMLElement;
  readonly element: HTMLElement;
  private readonly gutter: number;
  private readonly timeText: (at: number) => string;
  private readonly narrowestLane: number;
  private laneWidth = 0;
  private lanesWidth = 0;
  private speed = 1;
  private drawnAt = '';

  constructor(private readonly store: Store) {
    const { data, timeline } = store.run;
    const end = timeline.moments.at(-1)!;
    const longest = data.nodes.reduce((most, { id }) => Math.max(most, textWidth(id, 12)), 0);
    const fractional = data.steps.some(({ at }) => !Number.isInteger(at));
    this.narrowestLane = clamp(longest + 12, 40, 96);
    const digits = !fractional ? 0 : end.at < 1000 ? 3 : 1;
    const format = new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
    this.timeText = (at) => `${format.format(at)} ms`;
    this.gutter = Math.max(72, textWidth(this.timeText(end.at), 11) + 26);
    this.card = h('div', { click: () => store.goTo(end) }, ending(store.run));
    const top = h('div', 'top', h('span', 'caption', 'time ↓'), this.heads);
    this.screen = h('div', 'screen', this.rows, this.picture, this.card, top);
    this.extent = h('div', 'extent', this.screen);
    this.element = h('section', { class: 'diagram', 'aria-label': 'Lamport diagram' }, this.extent);
    this.element.addEventListener('scroll', () => this.scrolledTo() !== this.drawnAt && this.draw());
    this.heads.addEventListener('click', ({ target }) => {
      const node = (target as Element).closest('button')?.dataset.node;
      if (node !== undefined) store.togglePin(node);
    });
  }

  /** Call it once the element is in the page. */
  start(): void {
    this.store.watch(() => this.update());
    new ResizeObserver(() => this.update()).observe(this.element);
  }

  private update(): void {
    const { element, store, gutter } = this;
    const { view, row, node } = store;
    const { clientWidth: width, clientHeight: height } = element;
    const room = Math.max(width - gutter - MIN_NARRATION, width * 0.4);
    const lanes = Math.max(1, view.lanes.length);
    this.laneWidth = Math.floor(
      clamp(Math.min(room, Math.max(width * 0.38, lanes * 110)) / lanes, this.narrowestLane, 200),
    );
    this.lanesWidth = Math.min(room, lanes * this.laneWidth);
    place(this.screen, { width, height, '--gutter': gutter, '--lanes': this.lanesWidth, '--row': ROW, '--head': HEAD });
    this.card.className = classes('ending', store.run.data.verdict, store.moment.kind === 'end' && 'on');
    const full = HEAD + (view.rows.length - 0.5) * ROW + this.card.offsetHeight + 14;
    this.speed = full > MAX_HEIGHT ? (full - height) / (MAX_HEIGHT - height) : 1;
    place(this.extent, { height: Math.min(full, MAX_HEIGHT), width: width + lanes * this.laneWidth - this.lanesWidth });

    // Scrolls no further than it takes to show the chosen row with some of its neighbours.
    const y = (row + 0.75) * ROW;
    const margin = Math.min(3 * ROW, (height - HEAD) / 2);
    const least = store.moment.kind === 'end' ? full : y + HEAD + margin - height;
    element.scrollTop = Math.max(least, Math.min(element.scrollTop * this.speed, y - margin)) / this.speed;
    const x = view.lanes.indexOf(node) * this.laneWidth;
    if (x >= 0 && (x < element.scrollLeft || x + this.laneWidth > element.scrollLeft + this.lanesWidth)) {
      element.scrollLeft = x - (this.lanesWidth - this.laneWidth) / 2;
    }
    this.draw();
  }

  private scrolledTo(): string {
    return `${this.element.scrollLeft} ${this.element.scrollTop}`;
  }

  private draw(): void {
    const { store, element } = this;
    const { run, view, row } = store;
    const { scrollLeft: left, scrollTop, clientHeight: height } = element;
    const top = scrollTop * this.speed;
    const frame = new Frame(run, view, this.laneWidth, { left, top, width: this.lanesWidth, height });
    const { arrows, labels } = drawMessages(frame, row);
    this.drawnAt = this.scrolledTo();
    fill(this.picture, drawLanes(frame, store.node), arrows, drawMarks(frame, row), labels);
    const focused = this.heads.contains(document.activeElement) && (document.activeElement as HTMLElement).dataset.node;
    fill(this.heads, drawHeads(frame, store));
    [...this.heads.querySelectorAll('button')]
      .find(({ dataset }) => dataset.node === focused)
      ?.focus({ preventScroll: true });
    fill(
      this.rows,
      Array.from({ length: frame.lastRow - frame.firstRow + 1 }, (_, i) => this.row(frame.firstRow + i, frame)),
    );
    place(this.card, { top: Math.min(height, frame.y(view.rows.length - 1) - ROW / 4) });
  }

  private row(row: number, frame: Frame): Child {
    const { store } = this;
    const [before, moment] = [frame.view.rows[row - 1], frame.view.rows[row]];
    const skipped = moment.step - (before?.step ?? -1) - (moment.kind === 'step' ? 1 : 0);
    const isEnd = moment.kind === 'end';
    const attributes = {
      class: classes('row', isEnd ? 'last' : row === store.row && 'on', skipped > 0 && 'after-gap'),
      click: () => store.goTo(moment),
    };
    const element = h(
      'div',
      attributes,
      h('time', classes(moment.at === before?.at && 'same'), this.timeText(moment.at)),
      !isEnd && h('div', 'told', narrate(moment, frame)),
      skipped > 0 &&
        h('span', { class: 'gap', title: `${count(skipped, 'step')} not shown` }, `${number(skipped)} hidden`),
    );
    return place(element, { top: frame.y(row) - ROW / 2 });
  }
}
