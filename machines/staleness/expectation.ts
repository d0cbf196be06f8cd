import { type Intervals, paretoScale } from './intervals.ts';

/** Eight-point Gauss–Legendre quadrature on [-1, 1], as [node, weight]. */
const GAUSS = [
  [0.1834346424956498, 0.362683783378362],
  [0.525532409916329, 0.3137066458778873],
  [0.7966664774136267, 0.2223810344533745],
  [0.9602898564975363, 0.1012285362903763],
].flatMap(([node, weight]) => [
  [-node, weight],
  [node, weight],
]);

/** The ends of the panels, in s = −ln P(X > x). They widen as fast as a heavy tail thins. */
const EDGES = [0.125, 0.5, 1, 2, 4, 8, 16, 32, 64, 128, 256];

interface Shape {
  /** Takes the expectation of `f(min(X, cap))`. */
  readonly cap?: number;
  /** A point at which `f` is not smooth. */
  readonly kink?: number;
}

/** E[f(X)] for an interval X: exact for a constant or a trace, and otherwise by quadrature to about eight digits. */
export function expectation(of: Intervals, f: (x: number) => number, { cap = Infinity, kink }: Shape = {}): number {
  if (of.kind === 'constant') return f(Math.min(of.mean, cap));
  if (of.kind === 'trace') return of.gaps.reduce((sum, gap) => sum + f(Math.min(gap, cap)), 0) / of.gaps.length;
  const xAt = (s: number): number => (of.kind === 'pareto' ? paretoScale(of) * Math.expm1(s / of.shape) : of.mean * s);
  const sAt = (x: number): number => (of.kind === 'pareto' ? of.shape * Math.log1p(x / paretoScale(of)) : x / of.mean);
  const last = Math.min(sAt(cap), EDGES.at(-1)!);
  const edges = kink === undefined ? EDGES : [...EDGES, sAt(kink)].toSorted((a, b) => a - b);
  let sum = cap === Infinity ? 0 : f(cap) * Math.exp(-sAt(cap));
  for (let panel = 0, from = 0; from < last; from = edges[panel++]) {
    const half = (Math.min(edges[panel], last) - from) / 2;
    for (const [node, weight] of GAUSS) {
      const s = from + half * (1 + node);
      sum += half * weight * f(xAt(s)) * Math.exp(-s);
    }
  }
  return sum;
}
