// The states that have been visited, in the order of their visits. Each is a row of small integers. A hash only finds
// the place to look: rows are compared whole, so no two states are ever taken for one.

const CHUNK_BITS = 16;
const CHUNK = 1 << CHUNK_BITS;
const MAX_LOAD = 0.75;

/** Whether a state that was visited at one cost makes it needless to visit it at another. */
export type Covers = (stored: number, cost: number) => boolean;

/** The last column of a row is its cost, which is not part of what it is. */
export class StateStore {
  size = 0;
  /** A chunk has 16 bits a column until it meets a number that needs more. */
  private readonly chunks: (Uint16Array | Int32Array)[] = [];
  private readonly parents: Int32Array[] = [];
  /** Pairs of a hash and one more than the index of a state. */
  private table = new Int32Array(2 << 10);

  constructor(
    private readonly width: number,
    private readonly covers: Covers,
  ) {}

  get bytes(): number {
    const rows = this.chunks.reduce((sum, { byteLength }) => sum + byteLength + 4 * CHUNK, 0);
    return rows + this.table.byteLength;
  }

  /** How much more it will need at once, if it is about to grow. */
  get bytesToGrow(): number {
    return this.size + CHUNK > (MAX_LOAD * this.table.length) / 2 ? 2 * this.table.byteLength : 0;
  }

  /** Returns whether the state is new. */
  add(row: Int32Array, parent: number): boolean {
    const { table, width } = this;
    const last = width - 1;
    let hash = 0;
    for (let i = 0; i < last; i++) hash = Math.imul(hash ^ row[i] ^ (hash >>> 15), 0x9e3779b1);
    hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
    hash ^= hash >>> 13;
    const mask = table.length - 2;
    let place = (hash << 1) & mask;
    for (; table[place + 1] !== 0; place = (place + 2) & mask) {
      if (table[place] !== hash) continue;
      const index = table[place + 1] - 1;
      const chunk = this.chunks[index >>> CHUNK_BITS];
      const offset = (index & (CHUNK - 1)) * width;
      let column = 0;
      while (column < last && chunk[offset + column] === row[column]) column++;
      if (column < last) continue;
      const stored = chunk[offset + last];
      if (stored === row[last] || this.covers(stored, row[last])) return false;
    }
    this.append(row, parent);
    table[place] = hash;
    table[place + 1] = this.size;
    if (this.size > (MAX_LOAD * table.length) / 2) this.grow();
    return true;
  }

  private append(row: Int32Array, parent: number): void {
    const { chunks, width } = this;
    const [number, within] = [this.size >>> CHUNK_BITS, this.size & (CHUNK - 1)];
    if (within === 0) {
      chunks.push(new Uint16Array(CHUNK * width));
      this.parents.push(new Int32Array(CHUNK));
    }
    let bits = 0;
    for (let i = 0; i < width; i++) bits |= row[i];
    if (bits > 0xffff && chunks[number] instanceof Uint16Array) chunks[number] = new Int32Array(chunks[number]);
    const chunk = chunks[number];
    for (let i = 0; i < width; i++) chunk[within * width + i] = row[i];
    this.parents[number][within] = parent;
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
