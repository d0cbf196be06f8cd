const BITS = 17;

/** Remembers an answer for each of many recent keys, which are rows of integers. A new one may push an old one out. */
export class Memo {
  /** Fill this in before `get`, and leave it until `set`. Its first column is the memo's own. */
  readonly key: Int32Array;
  private readonly rows: Int32Array;
  private offset = 0;

  constructor(columns: number) {
    this.key = new Int32Array(columns + 1);
    this.rows = new Int32Array((columns + 2) << BITS);
    this.clear();
  }

  clear(): void {
    this.key[0]++;
  }

  /** Returns -1 if there is no answer. */
  get(): number {
    const { key, rows } = this;
    let hash = 0;
    for (let i = 0; i < key.length; i++) hash = Math.imul(hash ^ key[i] ^ (hash >>> 15), 0x9e3779b1);
    const offset = (this.offset = (hash >>> (32 - BITS)) * (key.length + 1));
    for (let i = 0; i < key.length; i++) if (rows[offset + i] !== key[i]) return -1;
    return rows[offset + key.length];
  }

  set(answer: number): void {
    this.rows.set(this.key, this.offset);
    this.rows[this.offset + this.key.length] = answer;
  }
}
