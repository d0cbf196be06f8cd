import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const MAIN = join(import.meta.dirname, '../../dist/cli/main.js');
const SMALL = '--fast 45 --fast-time 10 --slow 5 --slow-time 20s --load 5';

function sizeRepair(flags: string) {
  return spawnSync(process.execPath, [MAIN, 'size-repair', ...flags.split(' ')], { encoding: 'utf8' });
}

test('it prints a mode that the machines bear out', () => {
  const { status, stdout } = sizeRepair(`${SMALL} --servers 2 --confidence 90% --threshold 2.5 --runs 300 --json`);
  const { verdict, mode, line, doneBy, guarantee, publishedLine, simulated } = JSON.parse(stdout);
  expect([status, verdict, publishedLine]).toEqual([0, 'holds', 'backoff-mode:(2.5, 45, 55, 10)']);
  expect(line).toBe(`backoff-mode:(2.5, ${mode.fastWindow}, ${mode.fastWindow + 10}, 0)`);
  expect(doneBy).toBe(mode.fastWindow + 30);
  expect(guarantee).toBeGreaterThanOrEqual(0.9);
  expect(simulated.held.samples).toBe(300);
  expect(simulated.held.interval[1]).toBeGreaterThan(0.9);
  expect(simulated.highestPeak).toBeGreaterThan(5);
});

test("it fails the paper's mode", () => {
  const { status, stdout } = sizeRepair(`${SMALL} --mode backoff-mode:(1,90,100,20) --runs 20`);
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /^backoff-mode:\(1, 90, 100, 20\)\n.* over 140 s .*\n.* 0.5 fast repairs a second and 0.25 slow .*\n✗ .* in 0 of 20 runs, which falls short of 99%/,
  );
});

test.each([
  ['one run, in which all 45 ask at once', '(1,0,10,20) --runs 1'],
  ['one run that stays within the load', '(1,90,100,20) --servers 50 --runs 1'],
  ['three runs that all fail, as one in eight would at 50%', '(1,0,10,20) --confidence 50% --runs 3'],
])('a given mode does not pass on %s', (_, flags) => {
  const { status, stdout } = sizeRepair(`${SMALL} --mode backoff-mode:${flags}`);
  expect([status, stdout]).toEqual([3, expect.stringMatching(/^\? Simulated: .* takes more --runs/m)]);
});

test('it keeps each class to the rate that the shared channels may carry', () => {
  const { status, stdout } = sizeRepair(`${SMALL} --servers 50 --fast-rate 0.5 --slow-rate 0.1/s --runs 5 --json`);
  expect([status, JSON.parse(stdout)]).toMatchObject([
    0,
    { line: 'backoff-mode:(1, 90, 100, 50)', rates: { fast: 0.5, slow: 0.1 } },
  ]);
});

test.each([
  ['(1,90,90,50)', 0, /  The uplink .* 0.5 fast repairs a second and 0.1 slow repairs a second\.\n✓/],
  ['(1,90,0,50)', 1, /✗ The uplink .* together is more than they may\.\n✓/],
  ['(1,90,100,0)', 1, /✗ The uplink .* all slow repairs at once, which is more/],
])('at those rates, the mode %s gives exit code %d', (mode, code, text) => {
  const { status, stdout } = sizeRepair(
    `${SMALL} --servers 50 --fast-rate 0.5 --slow-rate 0.1 --runs 5 --mode backoff-mode:${mode}`,
  );
  expect([status, stdout]).toEqual([code, expect.stringMatching(text)]);
});

test('a class that asks all at once has an infinite rate in JSON too', () => {
  const { stdout } = sizeRepair(`${SMALL} --runs 1 --json --mode backoff-mode:(1,90,100,0)`);
  expect(JSON.parse(stdout).rates).toEqual({ fast: 0.5, slow: 'Infinity' });
});

test('with no runs it sizes an audience that is too large to simulate', () => {
  const { status, stdout } = sizeRepair('--fast 50000000 --fast-time 1 --load 5000 --servers 100 --runs 0');
  expect(status).toBe(0);
  // The mean needs 100 s, and at this load the peak is within a tenth of the mean.
  expect(stdout).toMatch(/^backoff-mode:\(1, 1(0[5-9]|10), /);
  expect(stdout).not.toContain('Simulated');
});

test.each([
  ['--load 5', /There are no clients/],
  ['--fast 9 --load 5', /--fast needs --fast-time/],
  [`${SMALL} --confidence 99`, /such as 0\.99 or 99%/],
  [`${SMALL} --fast-rate 0`, /Expected repairs a second/],
  [`${SMALL} --fast-time 1,5`, /Expected seconds/],
  [`${SMALL} --mode backoff-mode:(1,2,3)`, /--mode: Line 1.*four values, not 3/],
  ['--fast 50000000 --fast-time 1 --load 5000', /At most \d+ clients/],
])('%s is bad input', (flags, message) => {
  const { status, stdout, stderr } = sizeRepair(flags);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(message);
});
