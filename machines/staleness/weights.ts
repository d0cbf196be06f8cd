// The two penalties of the slide "Metrics", and the integrals w₂ and w₃ of a weight, which Theorem 2 defines.

import { type Curve, parseFormula } from './formula.ts';

/** The `source` penalty η weighs the oldest missing update; the `update` penalty ρ sums over all of them. */
export const PENALTIES = ['source', 'update'] as const;

export interface Metric {
  readonly penalty: (typeof PENALTIES)[number];
  /** What it costs to have lacked an update for a time x, as a formula. */
  readonly weight: string;
}

/** The metrics that have a plain name. */
export const METRICS = {
  stale: { penalty: 'source', weight: '1' },
  age: { penalty: 'source', weight: 'x' },
  missing: { penalty: 'update', weight: '1' },
  'summed-age': { penalty: 'update', weight: 'x' },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;

interface Weight {
  /** w₁ is w itself, and each further one is the integral from 0 of the one before. */
  w(order: 1 | 2 | 3, x: number): number;
  /** In the end, w₃ grows like this power of x. */
  readonly growth: number;
  /** Whether w ever decreases. */
  readonly falls: boolean;
}

/** A weight is tabulated from 2^−OCTAVES to FAR, and continued from there as a power of x. */
const [OCTAVES, PIECES_PER_OCTAVE] = [70, 128];
export const FAR = 2 ** OCTAVES;
/** What is left of 0 by rounding, as in 1 − exp(−x) · (1 + x) for a tiny x. */
const NOISE = 1e-12;

function refuse(what: string, x: number): never {
  throw new RangeError(
    `It ${what} at x = ${Number(x.toPrecision(3))}. A weight must be finite and at least 0 for every x from 0 on; min and max can bound it.`,
  );
}

/** The two neighbouring numbers, from `low` to `high`, between which a curve changes its sign. */
function signChange(curve: Curve, low: number, high: number): [low: number, high: number] {
  const middle = (low + high) / 2;
  if (middle <= low || middle >= high) return [low, high];
  return curve(middle) > 0 === curve(low) > 0 ? signChange(curve, middle, high) : signChange(curve, low, middle);
}

/** Cuts the axis into pieces on which a parabola fits the weight. They shrink towards each jump or bend. */
function edgesOf(w: Curve, parts: readonly Curve[]): Float64Array {
  const length = 2 * OCTAVES * PIECES_PER_OCTAVE + 1;
  let edges = Float64Array.from({ length }, (_, i) => (i === 0 ? 0 : 2 ** (i / PIECES_PER_OCTAVE - OCTAVES)));
  for (const part of parts) {
    const isPositive = Array.from(edges, (x) => part(x) > 0);
    const changes = [...edges.keys()].filter((i) => i > 1 && isPositive[i] !== isPositive[i - 1]);
    // A part that changes its sign this often is 0 but for rounding.
    if (changes.length > 100) continue;
    const added = changes.flatMap((i) => {
      const [low, high] = signChange(part, edges[i - 1], edges[i]);
      if (w(high) > 1e6 * Math.max(NOISE, w(high * (1 - 1e-7)), w(high * (1 + 1e-7)))) refuse('diverges', high);
      const steps = Array.from({ length: 400 }, (_, step) => high * 2 ** (-3 - step / 10));
      return [low, high, ...steps.flatMap((step) => [high - step, high + step])];
    });
    edges = Float64Array.from(new Set([...edges, ...added.filter((x) => x < FAR)])).toSorted();
  }
  return edges;
}

/** Across a piece, w is a + b·t + c·t² for t from 0 to 1. `w2` and `w3` are its integrals up to `from`. */
type Piece = Readonly<Record<'from' | 'width' | 'a' | 'b' | 'c' | 'w2' | 'w3', number>>;

function valueOn({ from, width, a, b, c, w2, w3 }: Piece, order: number, x: number): number {
  const d = x - from;
  const t = d / width;
  if (order === 1) return a + t * (b + t * c);
  if (order === 2) return w2 + d * (a + t * (b / 2 + (t * c) / 3));
  return w3 + d * (w2 + d * (a / 2 + t * (b / 6 + (t * c) / 12)));
}

function piecesOf(w: Curve, edges: Float64Array): Piece[] {
  const pieces: Piece[] = [];
  let [w2, w3] = [0, 0];
  for (let i = 0; i < edges.length - 1; i++) {
    const [from, to] = [edges[i], edges[i + 1]];
    const [a, middle, end] = [from, (from + to) / 2, to].map(w);
    const c = 2 * (a - middle + (end - middle));
    pieces.push({ from, width: to - from, a, b: end - a - c, c, w2, w3 });
    [w2, w3] = [valueOn(pieces[i], 2, to), valueOn(pieces[i], 3, to)];
  }
  return pieces;
}

function pieceAt(pieces: readonly Piece[], x: number): Piece {
  let [low, high] = [0, pieces.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (pieces[middle].from <= x) low = middle;
    else high = middle;
  }
  return pieces[low];
}

function tabulate(formula: string): Weight {
  const { whole, parts } = parseFormula(formula);
  const noise = NOISE * Math.max(1, Math.min(whole(1) || 0, 1e9));
  const checked = (x: number): number => {
    const value = whole(x);
    if (value < -noise) refuse('is negative', x);
    return Number.isFinite(value) ? Math.max(0, value) : refuse('is not finite', x);
  };
  // An error names a round x if it can.
  for (const x of [0, 1, 10, 100, 1000]) checked(x);
  const edges = edgesOf(checked, parts);
  const pieces = piecesOf(checked, edges);
  let [highest, falls] = [0, false];
  for (const value of edges.map(checked)) {
    falls ||= value < highest * (1 - 1e-6) - noise;
    highest = Math.max(highest, value);
  }
  if (highest === 0) throw new RangeError('It is 0 for every x.');
  const w = (order: number, x: number): number =>
    x > FAR ? w(order, FAR) * (x / FAR) ** (growth + order - 3) : valueOn(pieceAt(pieces, x), order, x);
  const growth = Number(((FAR * w(2, FAR)) / w(3, FAR)).toFixed(4));
  if (!(growth < 12.5)) throw new RangeError('It grows faster than x^10. Bound it, as in min(x^20, 1000).');
  return { w, growth, falls };
}

const tabulated = new Map<string, Weight>();

/** Throws a `RangeError` that says why, if the formula is no weight. */
export function weightOf(formula: string): Weight {
  if (!tabulated.has(formula)) tabulated.set(formula, tabulate(formula));
  return tabulated.get(formula)!;
}
