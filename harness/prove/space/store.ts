// The states that have been visited, in the order of their visits. Each is a row of small integers. A hash only finds
// the place to look: rows are compared whole, so no two states are ever taken for one.

import { mix } from '../../base/hash.ts';
import type { Columns } from './columns.ts';

const CHUNK_BITS = 16;
const CHUNK = 1 << CHUNK_BITS;
const MAX_LOAD = 0.75;
const BATCH = 128;

/** Whether a state that was visited with one cost, or one zone, makes it needless to visit it with another. */
type Covers = (stored: number, offered: number) => boolean;

export class StateStore {
  size = 0;
  /** The states for which a later one with a wider zone stands. They are no longer found, and need not be expanded. */
  readonly needless = new Set<number>();
  /** It is kept only so that the compiler does not drop the reads that make it. */
  touched = 0;
  /** A chunk has 16 bits a column until it meets a number that needs more. */
  private readonly chunks: (Uint16Array | Int32Array)[] = [];
  private readonly parents: Int32Array[] = [];
  /** Pairs of a hash and one more than the index of a state. */
  private table = new Int32Array(2 << 10);
  /** What each column is multiplied by in a hash. */
  private readonly factors: Int32Array;
  /** The states that wait: each is a row, its hash, its parent and its tag. */
  private readonly offers: Int32Array;
  private offered = 0;
  private readonly width: number;
  private readonly zone: number;
  /** How many columns say what a state is. */
  private readonly compared: number;

  constructor(
    { width, zone, cost }: Columns,
    /** Whether one zone may stand for another. Otherwise the zone is part of what a state is. */
    nests: boolean,
    private readonly covers: Covers,
    private readonly includes: Covers,
    private readonly added: (index: number, tag: number) => void,
  ) {
    this.width = width;
    this.zone = nests ? zone : -1;
    const compared = (this.compared = this.zone < 0 ? cost : zone);
    this.factors = Int32Array.from({ length: width }, (_, column) => (column < compared ? mix(column, 1) | 1 : 0));
    this.offers = new Int32Array(BATCH * (width + 3));
  }

  /** How much more it will need at once, if it is about to grow. */
  get bytesToGrow(): number {
    return this.size + CHUNK > (MAX_LOAD * this.table.length) / 2 ? 2 * this.table.byteLength : 0;
  }

  /** Has a state wait for `flush`. `tag` is handed back if it is new. */
  offer(row: Int32Array, parent: number, tag: number): void {
    const { offers, width } = this;
    const start = this.offered++ * (width + 3);
    this.write(row, start);
    offers[start + width + 1] = parent;
    offers[start + width + 2] = tag;
    if (this.offered === BATCH) this.flush();
  }

  private write(row: Int32Array, start: number): void {
    const { offers, factors, width } = this;
    let hash = 0;
    for (let i = 0; i < width; i++) hash = (hash + Math.imul((offers[start + i] = row[i]), factors[i])) | 0;
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    offers[start + width] = hash ^ (hash >>> 13);
  }

  /** The index of the first state that stands for one, at whatever cost, or -1. No state may be waiting. */
  find(row: Int32Array): number {
    const { table, width, zone } = this;
    this.write(row, 0);
    const [hash, mask] = [this.offers[width], table.length - 2];
    let first = -1;
    for (let place = (hash << 1) & mask; table[place + 1] !== 0; place = (place + 2) & mask) {
      const index = table[place + 1] - 1;
      if (table[place] !== hash || (first >= 0 && index > first) || !this.isSame(index, 0)) continue;
      if (zone < 0 || this.includes(this.columnOf(index, zone), row[zone])) first = index;
    }
    return first;
  }

  /** Whether a stored state is one that waits, but for its zone and its cost. */
  private isSame(index: number, start: number): boolean {
    const { offers, compared } = this;
    const chunk = this.chunks[index >>> CHUNK_BITS];
    const offset = (index & (CHUNK - 1)) * this.width;
    for (let column = 0; column < compared; column++)
      if (chunk[offset + column] !== offers[start + column]) return false;
    return true;
  }

  private columnOf(index: number, column: number): number {
    return this.chunks[index >>> CHUNK_BITS][(index & (CHUNK - 1)) * this.width + column];
  }

  /** Adds those of the waiting states that are new. */
  flush(): void {
    const { offers, width, table } = this;
    const end = this.offered * (width + 3);
    this.offered = 0;
    // The table is far larger than the processor's cache. Here its misses overlap, which they cannot one by one.
    let touched = 0;
    for (let at = width; at < end; at += width + 3) touched ^= table[(offers[at] << 1) & (table.length - 2)];
    this.touched = touched;
    for (let start = 0; start < end; start += width + 3)
      if (this.add(start)) this.added(this.size - 1, offers[start + width + 2]);
  }

  private add(start: number): boolean {
    const { table, offers, width, zone } = this;
    const last = width - 1;
    const hash = offers[start + width];
    const mask = table.length - 2;
    let place = (hash << 1) & mask;
    for (; table[place + 1] !== 0; place = (place + 2) & mask) {
      if (table[place] !== hash) continue;
      const index = table[place + 1] - 1;
      if (!this.isSame(index, start)) continue;
      const [stored, cost] = [this.columnOf(index, last), offers[start + last]];
      const isCovered = stored === cost || this.covers(stored, cost);
      if (!isCovered) continue;
      if (zone < 0 || this.includes(this.columnOf(index, zone), offers[start + zone])) return false;
      if (stored !== cost || !this.includes(offers[start + zone], this.columnOf(index, zone))) continue;
      this.needless.add(index);
      table[place] = ~hash;
    }
    this.append(start);
    table[place] = hash;
    table[place + 1] = this.size;
    if (this.size > (MAX_LOAD * table.length) / 2) this.grow();
    return true;
  }

  private append(start: number): void {
    const { chunks, offers, width } = this;
    const number = this.size >>> CHUNK_BITS;
    const within = this.size & (CHUNK - 1);
    if (within === 0) {
      chunks.push(new Uint16Array(CHUNK * width));
      this.parents.push(new Int32Array(CHUNK));
    }
    const chunk = chunks[number];
    let bits = 0;
    for (let i = 0; i < width; i++) bits |= chunk[within * width + i] = offers[start + i];
    if (bits > 0xffff && chunk instanceof Uint16Array)
      (chunks[number] = new Int32Array(chunk)).set(offers.subarray(start, start + width), within * width);
    this.parents[number][within] = offers[start + width + 1];
    this.size++;
  }

  private grow(): void {
    const old = this.table;
    const table = (this.table = new Int32Array(2 * old.length));
    const mask = table.length - 2;
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let place = (old[from] << 1) & mask;
      while (table[place + 1] !== 0) place = (place + 2) & mask;
      table[place] = old[from];
      table[place + 1] = old[from + 1];
    }
  }

  read(index: number, row: Int32Array): Int32Array {
    const chunk = this.chunks[index >>> CHUNK_BITS];
    const offset = (index & (CHUNK - 1)) * this.width;
    for (let i = 0; i < row.length; i++) row[i] = chunk[offset + i];
    return row;
  }

  /** The state from which one was first reached, or -1. */
  parentOf(index: number): number {
    return this.parents[index >>> CHUNK_BITS][index & (CHUNK - 1)];
  }
}
