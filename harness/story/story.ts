import { brief, count, ms } from '../base/text.ts';
import type { Violation } from '../model/violation.ts';
import type { Account } from './account.ts';
import { DATE_LEGEND, hasShortDate } from './clocks.ts';
import { conditionsOf } from './conditions.ts';
import { historyLines, historyTitle } from './history.ts';
import { prose, type Style } from './style.ts';
import { table } from './table.ts';
import { timeline } from './timeline.ts';

const MAX_STEPS = 40;
const MAX_UNDECLARED = 8;

function scheduleLines({ sim: { schedule }, trace: { faults }, undeclared, style: { most } }: Account): string[] {
  const params = Object.entries(schedule.params).map(([name, value]) => `${name}=${brief(value, most(100))}`);
  const struck = faults.map(({ text }, index) => `${index + 1}. ${text}`);
  return [
    ...(params.length > 0 ? [{ title: `Parameters: ${params.join('  ')}`, lines: [] }] : []),
    { title: faults.length > 0 ? 'Faults:' : 'No fault is involved.', lines: struck },
    ...conditionsOf(schedule, undeclared, most(MAX_UNDECLARED)),
  ].flatMap(({ title, lines }) => ['', title, ...lines.map((line) => `  ${line}`)]);
}

/** A title over lines that have been laid out. */
function titled(title: string, lines: readonly string[], style: Style): string[] {
  return lines.length > 0 ? ['', ...prose([title], style), ...lines] : [];
}

function stepsSection(title: string, account: Account): string[] {
  const { trace, relevant, style } = account;
  const shown = style.full ? [...trace.steps.keys()] : relevant.slice(0, MAX_STEPS);
  const more = relevant.length - shown.length;
  return [
    ...titled(
      `${title} (${shown.length.toLocaleString('en-US')} of ${count(trace.steps.length, 'step')}):`,
      timeline(account, shown),
      style,
    ),
    ...(more > 0 ? prose([`  … and ${count(more, 'step')} of less weight. --full tells every step.`], style) : []),
  ];
}

function withLegend(lines: readonly string[], style: Style): string[] {
  const hasDates = !style.full && lines.some(hasShortDate);
  return [...lines, ...(hasDates ? prose(['', DATE_LEGEND], style) : [])];
}

/** A violation in words: the property, the faults, the steps that led to it and the state that broke it. */
export function tellViolation(account: Account, violation: Violation): string {
  const { trace, history, state, site, remark, style } = account;
  const kind = violation.kind === 'error' || violation.kind === 'loop' ? '' : ` ${violation.kind}`;
  const verdict = [
    `Violated${kind} "${violation.property}" at ${ms(violation.at)}.`,
    ...violation.detail.split('\n').map((line) => `  ${line}`),
  ];
  const told = [
    ...stepsSection('What led to it', account),
    ...(history
      ? titled(historyTitle(history), historyLines(history, trace, style), style)
      : titled('The state that broke it:', table(state, style), style)),
  ];
  return [
    ...prose(verdict, style),
    // A frame stays whole, so that a terminal can make a link of it.
    ...site.map((frame) => `    ${frame}`),
    ...prose(scheduleLines(account), style),
    ...withLegend(told, style),
    ...prose(remark ? ['', ...remark.split('\n')] : [], style),
  ].join('\n');
}

/** A run without a violation, in words. */
export function tellRun(account: Account): string {
  const { sim, trace, style } = account;
  const length = `${count(trace.steps.length, 'step')} and ${ms(sim.now)}`;
  const verdict = sim.ending?.kind === 'limit' ? sim.ending.message : `Every property holds in this run of ${length}.`;
  return [
    ...prose([verdict, ...scheduleLines(account)], style),
    ...withLegend(stepsSection('What happened', account), style),
  ].join('\n');
}
