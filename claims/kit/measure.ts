import { mean, sampleStandardDeviation } from 'simple-statistics';
import type { Measurement } from './claim.ts';

const Z_95 = 1.959964;

/** The mean of independent samples. The interval is Student's, by the Cornish–Fisher expansion of its quantile. */
export function measureMean(samples: readonly number[]): Measurement {
  const value = mean([...samples]);
  const spread = samples.length > 1 ? sampleStandardDeviation([...samples]) : 0;
  if (spread === 0) return { value, samples: samples.length };
  const df = samples.length - 1;
  const t = Z_95 + (Z_95 ** 3 + Z_95) / (4 * df) + (5 * Z_95 ** 5 + 16 * Z_95 ** 3 + 3 * Z_95) / (96 * df ** 2);
  const margin = (t * spread) / Math.sqrt(samples.length);
  return { value, interval: [value - margin, value + margin], samples: samples.length };
}

/** A proportion, with Wilson's interval, which stays sound near 0 and 1. */
export function measureShare(successes: number, trials: number): Measurement {
  const value = successes / trials;
  const z2 = Z_95 ** 2;
  const centre = (successes + z2 / 2) / (trials + z2);
  const margin = (Z_95 * Math.sqrt(successes * (1 - value) + z2 / 4)) / (trials + z2);
  return { value, interval: [Math.max(0, centre - margin), Math.min(1, centre + margin)], samples: trials };
}

/**
 * Whether a measurement is consistent with a value: within twice its 95% interval, about four standard errors, since
 * a report makes many comparisons. `slack` allows for a value that is given rounded.
 */
export function agrees({ value, interval = [value, value] }: Measurement, expected: number, slack = 1e-9): boolean {
  return expected >= 2 * interval[0] - value - slack && expected <= 2 * interval[1] - value + slack;
}
