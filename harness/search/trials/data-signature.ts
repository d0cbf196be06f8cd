// Many bugs show first in data, not in states: a restart that forgets a promise, a message from an old round that is
// acted on. This reduces what a step did with data to a few relations, whatever the actual values are.

type Fields = Record<string, unknown>;

/** How many fields of a context or an event are looked at, and how deep. */
const MAX_FIELDS = 24;
const MAX_DEPTH = 2;

const SAME = 0;
const UP = 1;
const DOWN = 2;
const OTHER = 3;
const SET = 4;
const CLEARED = 5;

/** Numbers compare by value, lists by length, and the rest by the first of their parts that differs. */
function direction(before: unknown, after: unknown, depth: number): number {
  if (typeof before === 'number' && typeof after === 'number') return after > before ? UP : DOWN;
  if (!before || !after) return before ? CLEARED : SET;
  if (typeof before !== 'object' || typeof after !== 'object' || depth > MAX_DEPTH) return OTHER;
  if (Array.isArray(before) && Array.isArray(after)) {
    if (after.length !== before.length) return after.length > before.length ? UP : after.length > 0 ? DOWN : CLEARED;
    if (after.length > 4) return OTHER;
    for (let i = 0; i < after.length; i++)
      if (before[i] !== after[i]) return direction(before[i], after[i], depth + 1) || OTHER;
    return SAME;
  }
  if (depth > 0) return OTHER;
  let position = 0;
  for (const key in after) {
    const was = (before as Fields)[key];
    const is = (after as Fields)[key];
    const way = was === is ? SAME : direction(was, is, depth + 1);
    if (way !== SAME || ++position > MAX_FIELDS) return way || OTHER;
  }
  return position === 0 ? OTHER : SAME;
}

/** A hash of the way in which each field of a record changed. To go back to other contents is not just to go back. */
function partsChanged(before: unknown, after: unknown): number {
  if (typeof after !== 'object' || Array.isArray(after)) return 0;
  let hash = 0;
  for (const [key, is] of Object.entries(after as Fields).slice(0, MAX_FIELDS)) {
    const was = (before as Fields)[key];
    if (was !== is) hash = (Math.imul(hash, 31) + 1 + direction(was, is, 1)) | 0;
  }
  return hash;
}

/** Follows the data of one node through a run. */
export class DataTrack {
  /** Whether the latest `change` changed anything. */
  changed = false;
  private context: unknown = undefined;
  /** The highest number that the node has sent or received under each field name. */
  private readonly names: string[] = [];
  private readonly highest: number[] = [];

  /** A hash of which keys of the context have changed since the last call and which way. */
  change(after: unknown, restarted: boolean): number {
    try {
      return this.compare(after, restarted);
    } catch {
      // A getter or a proxy in a context may throw, and to look for those first would slow every step.
      this.changed = true;
      return OTHER;
    }
  }

  private compare(after: unknown, restarted: boolean): number {
    const before = this.context;
    this.context = after;
    this.changed = false;
    if (before === after || before === undefined) return 0;
    // Only a machine's context is sure to be an object.
    if (typeof before !== 'object' || typeof after !== 'object' || !before || !after) {
      this.changed = true;
      return direction(before, after, 0);
    }
    let hash = 0;
    let position = 0;
    // V8 reads a key quickly only from the very object that the loop goes through.
    const listed = (restarted ? before : after) as Fields;
    const other = (restarted ? after : before) as Fields;
    for (const key in listed) {
      if (++position > MAX_FIELDS) break;
      const one = listed[key];
      const another = other[key];
      if (one === another) continue;
      const way = restarted ? direction(one, another, 0) : direction(another, one, 0);
      if (way === DOWN && !restarted) hash = (hash + partsChanged(another, one)) | 0;
      this.changed ||= way !== SAME;
      // Whether a reset found anything to clear says little.
      if (way !== CLEARED) hash = (hash + Math.imul(way, Math.imul(position, position) * 0x3779b1)) | 0;
    }
    return hash;
  }

  /** A hash of which of an event's numbers are lower than one that the node has seen, or 0 if none is. */
  staleness(event: object): number {
    const { names, highest } = this;
    let hash = 0;
    let position = 0;
    for (const key in event) {
      const value = (event as Fields)[key];
      if (++position > MAX_FIELDS) break;
      if (typeof value !== 'number') continue;
      let index = 0;
      while (index < names.length && names[index] !== key) index++;
      if (index < names.length && value < highest[index]) {
        hash |= 1 << position;
      } else if (index < MAX_FIELDS) {
        names[index] = key;
        highest[index] = value;
      }
    }
    return hash;
  }
}
