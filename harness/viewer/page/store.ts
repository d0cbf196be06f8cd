import type { Moment, Run } from './run.ts';
import { clamp } from './sorted.ts';
import { type Filters, View } from './view.ts';

/** What the reader has chosen. A link holds all of it. */
export interface Choice {
  readonly moment: Moment;
  readonly filters: Filters;
  /** The node that the side panel stays on. Without one it follows the steps. */
  readonly pinned: string | undefined;
  /** The path of the child that the side panel stays on, or '' for the root. Without one it shows whichever moved. */
  readonly child: string | undefined;
}

export class Store {
  moment!: Moment;
  filters!: Filters;
  pinned: string | undefined;
  child: string | undefined;
  view!: View;
  private readonly listeners: (() => void)[] = [];

  constructor(
    readonly run: Run,
    choice: Choice,
  ) {
    this.restore(choice);
  }

  get row(): number {
    return this.view.rowOf(this.moment.index);
  }

  /** The node that the side panel shows. */
  get node(): string {
    const { ending, steps, nodes } = this.run.data;
    const blamed = this.moment.kind === 'end' ? ending.blamed : undefined;
    return this.pinned ?? this.moment.node ?? blamed ?? steps[this.moment.step]?.node ?? nodes[0];
  }

  /** Calls `listener` now and after each change. */
  watch(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  restore({ moment, filters, pinned, child }: Choice): void {
    Object.assign(this, { filters, pinned, child, view: new View(this.run, filters) });
    this.goTo(moment);
  }

  goTo(moment: Moment): void {
    // What the filters hide is shown only for as long as it is the chosen moment.
    if (this.view.visitor && this.view.visitor !== moment) this.view = new View(this.run, this.filters);
    if (!Number.isInteger(this.view.rowOf(moment.index))) this.view = new View(this.run, this.filters, moment);
    this.moment = moment;
    for (const listener of this.listeners) listener();
  }

  goToRow(row: number): void {
    this.goTo(this.view.rows[clamp(row, 0, this.view.rows.length - 1)]);
  }

  /** Goes to the next fault or the one before, and round again at the ends. It passes those of hidden nodes. */
  goToFault(direction: 1 | -1): void {
    const stops = this.run.ofFault
      .filter(({ node }) => node === undefined || !this.filters.hiddenNodes.has(node))
      .sort((a, b) => direction * (a.index - b.index));
    if (stops.length > 0) this.goTo(stops.find(({ index }) => direction * (index - this.moment.index) > 0) ?? stops[0]);
  }

  filter(change: Partial<Filters>): void {
    this.filters = { ...this.filters, ...change };
    this.view = new View(this.run, this.filters);
    this.goToRow(Math.floor(this.row));
  }

  showChild(path: string | undefined): void {
    this.child = path;
    this.goTo(this.moment);
  }

  togglePin(node: string): void {
    this.pinned = this.pinned === node ? undefined : node;
    this.goTo(this.moment);
  }
}
