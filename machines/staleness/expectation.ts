// The means over an interval U or D that Theorems 1 and 2 take.

import { type Intervals, paretoScale } from './intervals.ts';

/** Seven-point Gauss–Lobatto quadrature on [-1, 1]. It samples the ends, so it cannot miss a bend near one. */
const NODES = [-1, -0.830223896278567, -0.468848793470714, 0, 0.468848793470714, 0.830223896278567, 1];
const SHARES = [1 / 21, 0.276826047361566, 0.431745381209863, 256 / 525, 0.431745381209863, 0.276826047361566, 1 / 21];

/** The ends of the panels, in s = −ln P(X > x). They widen as fast as a heavy tail thins. */
const EDGES = [0, 1, 2, 4, 8, 16, 32, 64, 128, 256];
const [TOLERANCE, MOST_HALVINGS] = [1e-9, 200];

/** E[f(min(X, cap))] for an interval X: exact for a constant or a trace, and otherwise to about eight digits. */
export function expectation(of: Intervals, f: (x: number) => number, cap = Infinity): number {
  if (of.kind === 'constant') return f(Math.min(of.mean, cap));
  if (of.kind === 'trace') return of.gaps.reduce((sum, gap) => sum + f(Math.min(gap, cap)), 0) / of.gaps.length;
  const xAt = (s: number): number => (of.kind === 'pareto' ? paretoScale(of) * Math.expm1(s / of.shape) : of.mean * s);
  const last = of.kind === 'pareto' ? of.shape * Math.log1p(cap / paretoScale(of)) : cap / of.mean;
  const panel = (from: number, to: number): { from: number; to: number; area: number } => {
    const half = (to - from) / 2;
    let area = 0;
    for (let i = 0; i < NODES.length; i++) {
      const s = from + half * (1 + NODES[i]);
      area += half * SHARES[i] * f(Math.min(xAt(s), cap)) * Math.exp(-s);
    }
    return { from, to, area };
  };
  const panels = EDGES.slice(1).flatMap((to, i) => (EDGES[i] < last ? panel(EDGES[i], Math.min(to, last)) : []));
  let sum = panels.reduce((total, { area }) => total + area, cap === Infinity ? 0 : f(cap) * Math.exp(-last));
  // Each panel is halved for as long as that changes the sum.
  for (let next = 0; next < Math.min(panels.length, MOST_HALVINGS); next++) {
    const { from, to, area } = panels[next];
    const halves = [panel(from, (from + to) / 2), panel((from + to) / 2, to)];
    const change = halves[0].area + halves[1].area - area;
    sum += change;
    if (Math.abs(change) > TOLERANCE * sum) panels.push(...halves);
  }
  return sum;
}
