// Judges the history of one key as it grows, and keeps no more of it than can still matter.
//
// Once everything that was called before a return has ended, nothing later can change how that return may be reached.
// The history up to there is then replaced by the points that lie just past it. What is left is plain data with no times
// in it and no shared parts, so two runs that stand alike have equal windows, and `prove` takes them for one.

import { copyTree } from '../../base/copy.ts';
import type { Model } from '../../model/history.ts';
import { compareTexts, textOf } from './data.ts';
import { type Entry, isSubset, Orders, type Point, TOO_HARD } from './orders.ts';
import { States } from './states.ts';

/** The steps for one window in one run. Only searches that are `COSTLY` count, so that small windows stay alike. */
export const BUDGET = 5_000_000;
const COSTLY = 1000;
/** A window with more returns than this is not likely to be met twice. It is kept quick to judge, rather than tidy. */
const SHORT = 8;
const MAX_LEADS = 32;
/** To list all points is far harder than to find one. Past either of these, a window keeps its history. */
const SETTLING_BUDGET = 20_000;
const MAX_STARTS = 100;

interface WindowEntry extends Entry {
  output?: unknown;
  /** Whose it is, for as long as it may yet return. */
  open: { readonly client: string; readonly id: string } | undefined;
}

/** A `Point`, with the state itself. */
interface Start {
  readonly passed: number;
  readonly state: unknown;
  readonly early: readonly number[];
  readonly unknown: readonly number[];
}

export interface Window {
  readonly key: string;
  starts: readonly Start[];
  /** In a long window: where the last searches ended, the latest first. The next one tries to go on from there. */
  leads: readonly Start[];
  entries: WindowEntry[];
  /** How many of the entries have returned. */
  returns: number;
  keepsHistory: boolean;
  spent: number;
}

export function newWindow(model: Model, key: string): Window {
  const starts = [{ passed: 0, state: copyTree(model.init), early: [], unknown: [] }];
  return { key, starts, leads: [], entries: [], returns: 0, keepsHistory: false, spent: 0 };
}

/** Replaces the entries by some of them, or by all in another order. */
function rearrange(window: Window, entries: WindowEntry[]): void {
  const old = window.entries;
  const moved = (indexes: readonly number[]): readonly number[] =>
    indexes
      .map((index) => entries.indexOf(old[index]))
      .filter((index) => index >= 0)
      .toSorted((a, b) => a - b);
  window.starts = window.starts.map((start) => ({
    ...start,
    early: moved(start.early),
    unknown: moved(start.unknown),
  }));
  window.leads = [];
  window.entries = entries;
}

/** The order in which calls came between two returns makes no difference, and so is forgotten. */
function tidy(window: Window): void {
  if (window.returns > SHORT) return;
  const label = ({ open, input }: WindowEntry): string => (open ? `${open.id} ${open.client}` : ` ${textOf(input)}`);
  const order = (a: WindowEntry, b: WindowEntry): number =>
    a.after - b.after || (a.rank ?? -1) - (b.rank ?? -1) || compareTexts(label(a), label(b));
  const { entries } = window;
  if (entries.some((entry, i) => i > 0 && order(entries[i - 1], entry) > 0)) rearrange(window, entries.toSorted(order));
}

export function addCall(window: Window, open: WindowEntry['open'], input: unknown): void {
  window.entries.push({ input, output: undefined, after: window.returns, rank: undefined, open });
  tidy(window);
}

/** Drops the first returns, and the unknown operations that every way past them has used. */
function settle(window: Window, states: States, returns: number, found: readonly Point[]): void {
  const covers = (a: Point, b: Point): boolean =>
    a !== b && a.state === b.state && a.early.join() === b.early.join() && isSubset(a.unknown, b.unknown);
  const ends = found.filter((end) => end.unknown.length === 0 || !found.some((other) => covers(other, end)));
  window.starts = ends.map(({ state, early, unknown }) => ({
    passed: 0,
    state: copyTree(states.values[state]),
    early,
    unknown,
  }));
  const kept = window.entries.filter(({ rank }, index) =>
    rank === undefined ? !ends.every(({ unknown }) => unknown.includes(index)) : rank >= returns,
  );
  rearrange(window, kept);
  window.returns -= returns;
  for (const entry of kept) {
    entry.after = Math.max(0, entry.after - returns);
    if (entry.rank !== undefined) entry.rank -= returns;
  }
}

/** The last points of a path, one for each return, and then the old leads that lie before its beginning. */
function leadsOf(end: Point, old: readonly Start[], states: States): Start[] {
  const leads: Start[] = [];
  for (let point: Point | undefined = end; point && leads.length < MAX_LEADS; point = point.previous) {
    const { passed, state, early, unknown, previous } = point;
    if (previous?.passed !== passed) leads.push({ passed, state: states.values[state], early, unknown });
  }
  const first = leads.at(-1)!.passed;
  return [...leads, ...old.filter(({ passed }) => passed < first)].slice(0, MAX_LEADS);
}

/** Ends an open entry, and says whether the history still has an order. */
export function addEnd(
  window: Window,
  model: Model,
  entry: WindowEntry,
  how: 'return' | 'unknown' | 'failed',
  output: unknown,
): boolean | typeof TOO_HARD {
  entry.open = undefined;
  if (how === 'return') Object.assign(entry, { output, rank: window.returns++ });
  if (how === 'failed') rearrange(window, window.entries.toSpliced(window.entries.indexOf(entry), 1));

  const index = window.entries.indexOf(entry);
  if (how === 'return') window.leads = window.leads.filter(({ unknown }) => !unknown.includes(index));

  const states = new States(model);
  const orders = new Orders(states, window.entries);
  const numbered = (start: Start): Point => ({ ...start, state: states.numberOf(start.state) });
  const starts = window.starts.map(numbered);
  if (how !== 'unknown') {
    const leads = window.leads.map(numbered);
    const before = states.spent;
    const end = orders.find([...leads, ...starts], BUDGET - window.spent);
    if (how === 'return') states.requireUnknown(entry);
    if (!end || end === TOO_HARD) return end === TOO_HARD && end;
    if (states.spent - before > COSTLY) window.spent += states.spent - before;
    if (window.returns > SHORT) window.leads = leadsOf(end, window.leads, states);
  }

  const settled = window.entries.find(({ open }) => open)?.after ?? window.returns;
  if (settled > 0 && !window.keepsHistory) {
    const ends = orders.search(starts, settled, MAX_STARTS, SETTLING_BUDGET);
    if (ends === TOO_HARD || ends.length === MAX_STARTS) window.keepsHistory = true;
    else settle(window, states, settled, ends);
  }
  tidy(window);
  if (window.starts.length > 1) {
    const label = ({ state, early, unknown }: Start): string => `${early.join()} ${unknown.join()} ${textOf(state)}`;
    const labelled = window.starts.map((start) => [label(start), start] as const);
    window.starts = labelled.toSorted(([a], [b]) => compareTexts(a, b)).map(([, start]) => start);
  }
  return true;
}
