import { brief, count, ms, ordinal, printable, some } from '../../base/text.ts';
import { describeMessage } from '../../faults/on-message.ts';
import type { PinnedDraw, PinnedLatency } from '../../model/schedule.ts';
import type { Violation } from '../../model/violation.ts';
import { Clocks, DATE_LEGEND } from './clocks.ts';
import { finalState } from './final-state.ts';
import { historyLines, historyTitle } from './history.ts';
import { prose, type Style } from './style.ts';
import type { Telling } from './telling.ts';
import { timeline } from './timeline.ts';

const MAX_STEPS = 40;
const MAX_UNDECLARED = 8;

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
}

export function describeLatency(pinned: PinnedLatency): string {
  return `${describeMessage(pinned)} is as ${pinned.latency === 'min' ? 'fast' : 'slow'} as its link allows`;
}

/** Those of one node that have one value share a line. */
function drawLines(draws: readonly PinnedDraw[]): string[] {
  const groups = new Map<string, PinnedDraw[]>();
  for (const draw of draws) {
    const key = `${draw.value} ${draw.node}`;
    groups.set(key, [...(groups.get(key) ?? []), draw]);
  }
  return [...groups.values()].map((group) => {
    const [{ node, value }] = group;
    const places = group.map(({ nth }) => ordinal(nth)).join(', ');
    return `the ${places} of ${node} ${group.length > 1 ? 'are' : 'is'} ${value.toFixed(4)}`;
  });
}

function scheduleLines({ sim: { schedule }, trace: { faults }, undeclared, style: { most } }: Telling): string[] {
  const unlisted = undeclared.length - most(MAX_UNDECLARED);
  const params = Object.entries(schedule.params).map(([name, value]) => `${name}=${brief(value, most(100))}`);
  return [
    ...(params.length > 0 ? ['', `Parameters: ${params.join('  ')}`] : []),
    ...(faults.length === 0 ? ['', 'No fault is involved.'] : []),
    ...section(
      'Faults:',
      faults.map(({ text }, index) => `${index + 1}. ${text}`),
    ),
    ...section('Timing, within the declared latency:', schedule.latencies?.map(describeLatency) ?? []),
    ...section('Timing that the scenario does not declare:', [
      ...undeclared.slice(0, most(MAX_UNDECLARED)),
      ...(unlisted > 0 ? [`… and ${unlisted} more`] : []),
    ]),
    // A fixed order pins only what `choose` picks, which its steps tell.
    ...section('Random numbers that were steered:', drawLines(schedule.order ? [] : (schedule.draws ?? []))),
    ...(schedule.ties === undefined && schedule.tiesAt
      ? [
          '',
          `What is due at ${some(
            schedule.tiesAt.map(({ at }) => ms(at)),
            4,
          )} comes in another order than it was queued.`,
        ]
      : []),
    ...(schedule.ties === undefined
      ? []
      : ['', 'Things that are due at one instant come in another order than they were queued.']),
  ];
}

/** The frames of a thrown error that lie in the user's own code. */
function throwSite(error: unknown): string[] {
  const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
  const ours = frames.findIndex((frame) => /node_modules|[\\/]harness[\\/]|node:/.test(frame));
  return frames.slice(0, Math.min(3, ours < 0 ? 3 : ours)).map((frame) => `    ${frame.trim()}`);
}

/** A title over lines that have been laid out. */
function titled(title: string, lines: readonly string[], style: Style): string[] {
  return lines.length > 0 ? ['', ...prose([title], style), ...lines] : [];
}

function stepsSection(title: string, telling: Telling, clocks: Clocks): string[] {
  const { trace, relevant, style } = telling;
  const shown = style.full ? [...trace.steps.keys()] : relevant.slice(0, MAX_STEPS);
  const more = relevant.length - shown.length;
  return [
    ...titled(
      `${title} (${shown.length.toLocaleString('en-US')} of ${count(trace.steps.length, 'step')}):`,
      timeline(telling, shown, clocks),
      style,
    ),
    ...(more > 0 ? prose([`  … and ${count(more, 'step')} of less weight. --full tells every step.`], style) : []),
  ];
}

function withLegend(lines: readonly string[], style: Style): string[] {
  const hasDates = !style.full && lines.some((line) => /(?<![\w'"/-])T[+-]\d/.test(line));
  return [...lines, ...(hasDates ? prose(['', DATE_LEGEND], style) : [])];
}

/** A violation in words: the property, the faults, the steps that led to it and the state that broke it. */
export function tellViolation(telling: Telling, violation: Violation, remark: string | undefined): string {
  const { sim, trace, history, style } = telling;
  const clocks = new Clocks(sim, trace);
  const kind = violation.kind === 'error' || violation.kind === 'loop' ? '' : ` ${violation.kind}`;
  const verdict = [
    `Violated${kind} "${violation.property}" at ${ms(violation.at)}.`,
    ...violation.detail.split('\n').map((line) => `  ${line}`),
  ];
  const account = [
    ...stepsSection('What led to it', telling, clocks),
    ...(history
      ? titled(historyTitle(history), historyLines(history, trace, style), style)
      : titled('The state that broke it:', finalState(telling, clocks), style)),
  ];
  return [
    ...prose(verdict, style),
    // A frame stays whole, so that a terminal can make a link of it.
    ...throwSite(violation.error).map(printable),
    ...prose(scheduleLines(telling), style),
    ...withLegend(account, style),
    ...prose(remark ? ['', ...remark.split('\n')] : [], style),
  ].join('\n');
}

/** A run without a violation, in words. */
export function tellRun(telling: Telling): string {
  const { sim, trace, style } = telling;
  const length = `${count(trace.steps.length, 'step')} and ${ms(sim.now)}`;
  const verdict = sim.ending?.kind === 'limit' ? sim.ending.message : `Every property holds in this run of ${length}.`;
  return [
    ...prose([verdict, ...scheduleLines(telling)], style),
    ...withLegend(stepsSection('What happened', telling, new Clocks(sim, trace)), style),
  ].join('\n');
}
