import { Command } from 'commander';
import { expect, test, vi } from 'vitest';
import { addPlanPulls } from '../../cli/plan-pulls.ts';
import { agrees } from '../../claims/kit/measure.ts';
import { scratchFile } from '../properties/staleness/scratch.ts';

async function planPulls(...args: string[]): Promise<string> {
  const program = new Command().exitOverride().configureOutput({ writeErr: () => {} });
  addPlanPulls(program);
  const write = vi.spyOn(process.stdout, 'write').mockReturnValue(true);
  try {
    await program.parseAsync(['plan-pulls', ...args], { from: 'user' });
    return write.mock.calls.map(([text]) => text).join('');
  } finally {
    write.mockRestore();
  }
}

test('a target gives a rate', async () => {
  expect(await planPulls('12.13', '--target', '20%')).toContain('Make 26.13 pulls per day');
});

test('a budget is split by the reads, and the machines confirm the penalty', async () => {
  const plan = JSON.parse(
    await planPulls('1', '1', '9', '--reads', '1,4,1', '--budget', '6', '--metric', 'missing', '--json'),
  );
  expect(plan.sources.map((source: { pullRate: number }) => source.pullRate)).toEqual([1, 2, 3]);
  // (1/2 + 4/4 + 9/6) / 6, and (1 + 4 + 9) / 4 / 6.
  expect([plan.penalty, plan.evenSplitPenalty]).toEqual([expect.closeTo(0.5, 7), expect.closeTo(7 / 12, 7)]);
  expect(agrees(plan.measured, 0.5)).toBe(true);
});

test('a starved source is pointed out', async () => {
  expect(await planPulls('1', '10', '--budget', '1.5')).toMatch(/^10 .* never .*[^]*is never pulled/m);
});

test('a file of hourly updates needs 2.5 pulls an hour to be 20% stale', async () => {
  const file = scratchFile('2024-01-31 12:00\n2024-01-31 13:00\n2024-01-31 14:00\n');
  const text = await planPulls(file, '--target', '0.2', '--per', 'hour');
  expect(text).toContain('3 updates over 2 hours, read as dates.\nMake 2.5 pulls per hour');
});

test('serial dates that are two days apart need 1.25 pulls a day to be 20% stale', async () => {
  const text = await planPulls(scratchFile('45352.33\n45354.33\n45356.33\n'), '--target', '20%');
  expect(text).toContain("3 updates over 4 days, read as a spreadsheet's serial dates.\nMake 1.25 pulls per day");
});

test('a deadline is planned for, and the machines confirm the penalty', async () => {
  // With a pull every 4, the first update comes after U, which is uniform up to 1, and is late for 4 − U − 2.
  const plan = JSON.parse(await planPulls('constant:1', '--weight', 'x > 2', '--target', '37.5%', '--json'));
  expect(plan.pullRate).toBeCloseTo(0.25, 7);
  expect(agrees(plan.measured, 0.375)).toBe(true);
});

test('a run waits until a source that is given up has its final penalty', async () => {
  const plan = JSON.parse(await planPulls(...'1 1 --reads 9,1 --weight x>500 --budget 0.0016 --json'.split(' ')));
  expect(plan.sources[1]).toMatchObject({ pullRate: 0, penalty: 1 });
  // The other is late for the last 625 − 500 − 1 of every 625 days.
  expect(plan.penalty).toBeCloseTo(0.1 + (0.9 * 124) / 625, 7);
  expect(agrees(plan.measured, plan.penalty)).toBe(true);
});

test.each([
  ['12 --budget 1 --weight 1-x', 'Cannot use the weight "1-x". It is negative at x = 10.'],
  ['12 --budget 1 --weight 1/(1+x)', 'falls as x grows'],
  ['12 --budget 1 --weight x --metric age', 'cannot be used with'],
  ['12 --target 12 --weight exp(-x) --penalty update', 'needs no pulls: without any, the penalty is 12.'],
  ['12', 'Give --target'],
  ['12 --target 0.2 --budget 3', 'cannot be used with'],
  ['12 --target 20', 'For 20%, write 0.2 or 20%'],
  ['12 --target 0', '--target must be a number'],
  ['12 --target 5% --metric age', '--target must be a number'],
  ['12 --budget 0', 'Expected a number from'],
  ['0 --budget 1', 'Its rate must be'],
  ['pareto:12:1 --budget 1', 'Its shape must be'],
  ['pareto:12 --budget 1', 'pareto:12:1.4 (rate and shape)'],
  ['paretto:12:2 --budget 1', 'Did you mean "pareto"?'],
  ['absent.csv --budget 1', 'There is no such file'],
  ['1 2 --budget 1 --reads 1', 'one share of the reads for each source: 2, not 1'],
  ['1 2 --budget 1 --reads 0,0', 'above 0'],
  ['pareto:1:1.05 --target 0.9999999999', 'too extreme'],
])('plan-pulls %s is refused', async (line, message) => {
  await expect(planPulls(...line.split(' '))).rejects.toThrow(message);
});
