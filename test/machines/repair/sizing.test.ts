import { randomLcg } from 'd3-random';
import { expect, test } from 'vitest';
import { formatMode, sizeForMean, sizeForPeak } from '../../../machines/repair/index.ts';

const demand = (fast: number, slow: number, servers: number, load: number) => ({
  threshold: 1,
  fast: { clients: fast, seconds: 10 },
  slow: { clients: slow, seconds: 20 },
  servers,
  load,
});

test("the paper's rule gives the paper's line", () => {
  expect(formatMode(sizeForMean(demand(900, 100, 1, 20)))).toBe('backoff-mode:(1, 450, 460, 100)');
  expect(formatMode(sizeForMean(demand(900, 100, 2, 20)))).toBe('backoff-mode:(1, 225, 235, 50)');
});

test('holding 20 in 99% of deliveries takes windows about three times as long, or three servers', () => {
  const stretch = (servers: number) => sizeForPeak(demand(900, 100, servers, 20), 0.99).mode.fastWindow / 450;
  expect(stretch(1)).toBeGreaterThan(3);
  expect(stretch(1)).toBeLessThan(3.2);
  expect(stretch(3)).toBeCloseTo(stretch(1) / 3, 2);
});

test('two clients overlap with the chance 1 − (1 − D/X)², which the bound of 2D/X covers', () => {
  const { mode, risk } = sizeForPeak(demand(2, 0, 1, 1), 0.85);
  expect(mode.fastWindow).toBe(134);
  expect(risk).toBeCloseTo(20 / 134, 6);
});

test('a class that cannot pass the load gets no window', () => {
  expect(sizeForPeak(demand(20, 5, 1, 20), 0.999)).toEqual({
    mode: { threshold: 1, fastWindow: 0, slowOffset: 10, slowWindow: 0 },
    risk: 0,
  });
  expect(sizeForPeak(demand(0, 50, 1, 5), 0.9).mode).toMatchObject({ fastWindow: 0, slowOffset: 0 });
});

test('enough servers make a window needless', () => {
  expect(sizeForPeak(demand(100, 0, 50, 20), 0.99).mode.fastWindow).toBe(0);
});

test.each([
  [demand(200, 30, 1, 10), 0.9],
  [demand(60, 60, 4, 3), 0.8],
  [demand(5, 0, 2, 1), 0.5],
  [demand(40, 0, 8, 8), 0.9],
])('a Monte Carlo without machines finds the bound on the risk true, and not far off: %j', (given, confidence) => {
  const { mode, risk } = sizeForPeak(given, confidence);
  const random = randomLcg(0.42);
  const overloads = ({ clients, seconds }: typeof given.fast, window: number) => {
    const starts = Array.from({ length: given.servers }, (): number[] => []);
    for (let i = 0; i < clients; i++) starts[Math.floor(random() * given.servers)].push(random() * window);
    return starts.some((times) => times.sort((a, b) => a - b).some((t, i) => times[i + given.load] < t + seconds));
  };
  let failures = 0;
  for (let run = 0; run < 3000; run++) {
    if (overloads(given.fast, mode.fastWindow) || overloads(given.slow, mode.slowWindow)) failures++;
  }
  expect(risk).toBeLessThanOrEqual(1 - confidence);
  expect(failures / 3000).toBeLessThan(risk);
  expect(failures / 3000).toBeGreaterThan(risk / 6);
});
