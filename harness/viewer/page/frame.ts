import { shorten } from '../../base/shorten.ts';
import { textWidth } from '../text-width.ts';
import type { Run } from './run.ts';
import { clamp, countBefore } from './sorted.ts';
import type { View } from './view.ts';
import { stateText } from './words.ts';

/** The height of a row of one line. A taller row has its mark as far from its top. */
export const ROW = 26;
/** How far apart the stubs of a row end. */
export const SLOT = 14;
/** The height of the lanes' names. */
export const HEAD = 46;

/** The part of the diagram that is on screen, and where rows and lanes fall in it. */
export class Frame {
  readonly firstRow: number;
  readonly lastRow: number;
  private readonly laneOf: Map<string, number>;

  constructor(
    readonly run: Run,
    readonly view: View,
    readonly laneWidth: number,
    /** Where each row starts, and where the last ends. */
    private readonly tops: readonly number[],
    readonly window: { left: number; top: number; width: number; height: number },
  ) {
    this.laneOf = new Map(view.lanes.map((id, index) => [id, index]));
    this.firstRow = Math.max(0, countBefore(tops, (top) => top < window.top) - 2);
    this.lastRow = Math.min(
      view.rows.length - 1,
      countBefore(tops, (top) => top < window.top + window.height),
    );
  }

  get partitionWidth(): number {
    return Math.min(this.laneWidth * 0.7, 96);
  }

  x(node: string): number {
    return (this.laneOf.get(node)! + 0.5) * this.laneWidth - this.window.left;
  }

  top(row: number): number {
    return HEAD + this.tops[clamp(row, 0, this.tops.length - 1)] - this.window.top;
  }

  /** A whole number gives the height of that row's mark, and one half more that of its lower edge. */
  y(row: number): number {
    const nearest = Math.round(row);
    const [mark, edge] = [this.top(nearest) + ROW / 2, this.top(row < nearest ? nearest : nearest + 1)];
    return mark + 2 * Math.abs(row - nearest) * (edge - mark);
  }

  isOnScreen(node: string): boolean {
    const x = this.x(node);
    return x > -this.laneWidth && x < this.window.width + this.laneWidth;
  }

  /** The name of the state that a row's step entered, if it did and the lane has room for it. */
  pill(row: number): { text: string; width: number; title: string } | undefined {
    const moment = this.view.rows[row];
    if (moment?.kind !== 'step' || this.laneWidth < 72) return undefined;
    const entered = stateText(moment.entered ?? []);
    const text = shorten(entered, Math.min(18, Math.floor((this.laneWidth - 18) / 6.4)));
    return entered ? { text, width: textWidth(text, 10.5) + 14, title: moment.entered!.join(', ') } : undefined;
  }
}
