// The Lamport diagram: time runs down, a row for each moment. Only what is on screen is drawn.

import { textWidth } from '../text-width.ts';
import { arrange, classes, fill, h, place, svg } from './dom.ts';
import { ending } from './ending.ts';
import { Frame, HEAD, ROW, SLOT } from './frame.ts';
import { drawHeads, drawLanes, drawMarks } from './lanes.ts';
import { drawMessages } from './messages.ts';
import { LINE, Narration } from './narration.ts';
import { count, number } from './numbers.ts';
import { clamp } from './sorted.ts';
import type { Store } from './store.ts';
import type { View } from './view.ts';

/** Browsers cap the height of an element. A longer diagram scrolls faster than its scroll bar. */
const MAX_HEIGHT = 8_000_000;
const MIN_NARRATION = 400;
/** The margins of the column of words. */
const MARGINS = 26;

export class Diagram {
  private readonly rows = h('div', 'rows');
  private readonly picture = svg('svg', { class: 'picture', 'aria-hidden': 'true' });
  private readonly heads = h('div', 'heads');
  private readonly more = h('span', 'more-lanes');
  private readonly card: HTMLElement;
  private readonly screen: HTMLElement;
  private readonly extent: HTMLElement;
  readonly element: HTMLElement;
  private readonly gutter: number;
  private readonly timeText: (at: number) => string;
  private readonly narrowestLane: number;
  private readonly narration: Narration;
  /** Where each row starts, for one view and one width of the column of words. */
  private layout: { view?: View; room: number; tops: number[] } = { room: 0, tops: [] };
  /** The rows on screen. They outlast a change of the chosen row, so that their text can be selected. */
  private drawn = new Map<number, HTMLElement>();
  /** Set while a click on the last row is handled. The reader is looking at it, so nothing is scrolled. */
  private staysPut = false;
  private laneWidth = 0;
  private lanesWidth = 0;
  private speed = 1;
  private drawnAt = '';

  constructor(private readonly store: Store) {
    const { data, moments } = store.run;
    this.narration = new Narration(store.run);
    const end = moments.at(-1)!;
    const longest = data.nodes.reduce((most, id) => Math.max(most, textWidth(id, 12)), 0);
    const fractional = moments.some(({ at }) => !Number.isInteger(at));
    this.narrowestLane = clamp(longest + 12, 40, 96);
    const digits = fractional ? 3 : 0;
    const format = new Intl.NumberFormat('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
    this.timeText = (at) => `${format.format(at)} ms`;
    this.gutter = Math.max(72, textWidth(this.timeText(end.at), 11) + 26);
    this.card = h('div', '', ending(store));
    // The buttons in it hear of a click between these two.
    this.card.addEventListener('click', () => (this.staysPut = true), { capture: true });
    this.card.addEventListener('click', () => {
      store.goTo(end);
      this.staysPut = false;
    });
    const top = h('div', 'top', h('span', 'caption', 'time ↓'), this.heads, this.more);
    this.screen = h('div', 'screen', this.rows, this.picture, this.card, top);
    this.extent = h('div', 'extent', this.screen);
    this.element = h('section', { class: 'diagram', 'aria-label': 'Lamport diagram' }, this.extent);
    this.element.addEventListener('scroll', () => this.scrolledTo() !== this.drawnAt && this.draw());
    // Only what has a tooltip takes the pointer, and it hands a click on to the row below.
    this.picture.addEventListener('click', ({ clientY }) => {
      const below = [...this.drawn.values()].find((row) => row.getBoundingClientRect().bottom > clientY);
      below?.click();
    });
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
    const { view } = store;
    const { clientWidth: width, clientHeight: height } = element;
    const room = Math.max(width - gutter - MIN_NARRATION, width * 0.4);
    const lanes = Math.max(1, view.lanes.length);
    this.laneWidth = Math.floor(
      clamp(Math.min(room, Math.max(width * 0.38, lanes * 110)) / lanes, this.narrowestLane, 200),
    );
    this.lanesWidth = Math.min(room, lanes * this.laneWidth);
    place(this.screen, { width, height, '--gutter': gutter, '--lanes': this.lanesWidth, '--row': ROW, '--head': HEAD });
    this.card.className = classes('ending', store.run.data.verdict, store.moment.kind === 'end' && 'on');
    const tops = this.layOut(view, width - gutter - this.lanesWidth - MARGINS);
    const full = HEAD + tops.at(-2)! + this.card.offsetHeight + 16;
    this.speed = full > MAX_HEIGHT ? (full - height) / (MAX_HEIGHT - height) : 1;
    place(this.extent, { height: Math.min(full, MAX_HEIGHT), width: width + lanes * this.laneWidth - this.lanesWidth });
    if (!this.staysPut) this.reveal(tops, full);
    this.draw();
  }

  /** Scrolls no further than it takes to show the chosen row with some of its neighbours. */
  private reveal(tops: readonly number[], full: number): void {
    const { element, store } = this;
    const { view, row, node } = store;
    const height = element.clientHeight;
    const margin = clamp((height - HEAD - tops[row + 1] + tops[row]) / 2, 0, 2.5 * ROW);
    const least =
      store.moment.kind === 'end' ? Math.min(full - height, tops[row] - ROW) : tops[row + 1] + HEAD + margin - height;
    element.scrollTop = Math.max(least, Math.min(element.scrollTop * this.speed, tops[row] - margin)) / this.speed;
    const x = view.lanes.indexOf(node) * this.laneWidth;
    if (x >= 0 && (x < element.scrollLeft || x + this.laneWidth > element.scrollLeft + this.lanesWidth)) {
      element.scrollLeft = x - (this.lanesWidth - this.laneWidth) / 2;
    }
  }

  private layOut(view: View, room: number): number[] {
    if (this.layout.view === view && this.layout.room === room) return this.layout.tops;
    const tops = [6];
    view.rows.forEach((moment, row) => {
      const [sentence, data] = this.narration.lines(moment, room);
      tops.push(tops[row] + ROW + Math.max((sentence + data - 1) * LINE, (view.slots.get(row) ?? 0) * SLOT - 6));
    });
    this.layout = { view, room, tops };
    this.drawn.clear();
    return tops;
  }

  private scrolledTo(): string {
    return `${this.element.scrollLeft} ${this.element.scrollTop}`;
  }

  private draw(): void {
    const { store, element } = this;
    const { run, view, row } = store;
    const { scrollLeft: left, scrollTop, clientHeight: height } = element;
    const top = scrollTop * this.speed;
    const frame = new Frame(run, view, this.laneWidth, this.layout.tops, { left, top, width: this.lanesWidth, height });
    const { arrows, labels } = drawMessages(frame, row);
    this.drawnAt = this.scrolledTo();
    fill(this.picture, drawLanes(frame, store.node), arrows, drawMarks(frame, row), labels);
    const outOfSight = Math.round(view.lanes.length - this.lanesWidth / this.laneWidth);
    fill(this.more, outOfSight > 0 && `↔ ${count(outOfSight, 'more lane')}`);
    const focused = this.heads.contains(document.activeElement) && (document.activeElement as HTMLElement).dataset.node;
    fill(this.heads, drawHeads(frame, store));
    [...this.heads.querySelectorAll('button')]
      .find(({ dataset }) => dataset.node === focused)
      ?.focus({ preventScroll: true });
    const shown = Array.from({ length: frame.lastRow - frame.firstRow + 1 }, (_, i) => frame.firstRow + i);
    this.drawn = new Map(shown.map((index) => [index, this.drawn.get(index) ?? this.row(index, frame)]));
    for (const [index, drawn] of this.drawn) {
      drawn.classList.toggle('on', index === row && store.moment.kind !== 'end');
      place(drawn, { top: frame.top(index), height: frame.top(index + 1) - frame.top(index) });
    }
    arrange(this.rows, [...this.drawn.values()]);
    place(this.card, { top: Math.min(height, frame.top(view.rows.length - 1) + 4) });
  }

  private row(row: number, frame: Frame): HTMLElement {
    const { store } = this;
    const [before, moment] = [frame.view.rows[row - 1], frame.view.rows[row]];
    const skipped = moment.step - (before?.step ?? -1) - (moment.kind === 'step' ? 1 : 0);
    const isEnd = moment.kind === 'end';
    const attributes = {
      class: classes('row', isEnd && 'last', skipped > 0 && 'after-gap'),
      'data-moment': `${moment.kind} ${moment.subject + 1}`,
      click: () => store.goTo(moment),
    };
    return h(
      'div',
      attributes,
      h('time', classes(moment.at === before?.at && 'same'), this.timeText(moment.at)),
      !isEnd && this.narration.tell(moment, this.layout.room),
      skipped > 0 &&
        h('span', { class: 'gap', title: `${count(skipped, 'step')} not shown` }, `${number(skipped)} hidden`),
    );
  }
}
