/** What it costs to have lacked an update for a time `x`. */
export const WEIGHT_NAMES = ['1', 'x', '1/(1+x)'] as const;
export type WeightName = (typeof WEIGHT_NAMES)[number];

/** The `source` penalty η weighs the oldest missing update; the `update` penalty ρ sums over all of them. */
export interface Metric {
  readonly penalty: 'source' | 'update';
  readonly weight: WeightName;
}

/** A weight w, by its integrals from 0: w₂ is that of w, and w₃ that of w₂. */
export interface Weight {
  /** w₂(x). */
  integral(x: number): number;
  /** w₃(x) − w₃(x − width), in a form that keeps its digits when x is huge. */
  band(x: number, width: number): number;
  /** w₃ grows like this power of x, give or take a logarithm. */
  readonly growth: number;
}

export const WEIGHTS: Readonly<Record<WeightName, Weight>> = {
  1: { integral: (x) => x, band: (x, width) => width * (x - width / 2), growth: 2 },
  x: { integral: (x) => (x * x) / 2, band: (x, width) => (width * (x * (x - width) + width ** 2 / 3)) / 2, growth: 3 },
  '1/(1+x)': {
    integral: Math.log1p,
    band: (x, width) => width * (Math.log1p(x) - 1) + (1 + (x - width)) * Math.log1p(width / (1 + (x - width))),
    growth: 1,
  },
};

/** The metrics that have a plain name. The planner knows these. */
export const METRICS = {
  stale: { penalty: 'source', weight: '1' },
  age: { penalty: 'source', weight: 'x' },
  missing: { penalty: 'update', weight: '1' },
  'summed-age': { penalty: 'update', weight: 'x' },
} as const satisfies Record<string, Metric>;

export type MetricName = keyof typeof METRICS;
