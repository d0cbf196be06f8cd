import { plain } from '../../base/plain.ts';
import { brief, count, printable } from '../../base/text.ts';
import type { Breach } from '../../checks/breach.ts';
import { describeLatency, ms } from '../../faults/describe.ts';
import type { Trace } from '../../model/trace.ts';
import type { Simulation } from '../../world/simulation.ts';
import type { Reads } from './relevance.ts';
import { timeline } from './timeline.ts';

const MAX_NODES = 8;

function section(title: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ['', title, ...lines.map((line) => `  ${line}`)] : [];
}

function scheduleLines({ schedule }: Simulation, { faults }: Trace): string[] {
  const params = Object.entries(schedule.params).map(([name, value]) => `${name}=${brief(value, 100)}`);
  return [
    ...(params.length > 0 ? ['', `Parameters: ${params.join('  ')}`] : []),
    ...(faults.length === 0 ? ['', 'No fault is involved.'] : []),
    ...section(
      'Faults:',
      faults.map(({ text }, index) => `${index + 1}. ${text}`),
    ),
    ...section('Timing, within the declared latency:', schedule.latencies?.map(describeLatency) ?? []),
  ];
}

function stateLines({ nodes }: Simulation, reads: Reads): string[] {
  // A predicate that loops over the nodes stops at the one that is wrong, so the last ones read tell the most.
  const shown = [...reads].slice(-MAX_NODES);
  const width = Math.max(...shown.map(([id]) => id.length));
  const lines = shown.map(([id, keys]) => {
    const { state, context, up, started, paused, status } = nodes[id];
    const whole = (plain(context) ?? {}) as Record<string, unknown>;
    const fields = keys.size === 0 ? Object.entries(whole) : [...keys].map((key) => [key, whole[key]]);
    const condition = !started
      ? 'not started'
      : !up
        ? '(down)'
        : paused
          ? '(paused)'
          : status === 'stopped'
            ? '(stopped)'
            : '';
    const parts = [state?.label, condition, fields.length > 0 && brief(Object.fromEntries(fields), 240)];
    return `${id.padEnd(width)}  ${parts.filter(Boolean).join('  ')}`.trimEnd();
  });
  return reads.size > MAX_NODES ? [...lines, `… ${count(reads.size - MAX_NODES, 'more node')}`] : lines;
}

/** The frames of a thrown error that lie in the user's own code. */
function throwSite(error: unknown): string[] {
  const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
  const ours = frames.findIndex((frame) => /node_modules|[\\/]harness[\\/]|node:/.test(frame));
  return frames.slice(0, Math.min(3, ours < 0 ? 3 : ours)).map((frame) => `    ${frame.trim()}`);
}

/** A violation in words: the property, the faults, the steps that led to it and the state that broke it. */
export function tellViolation(sim: Simulation, breach: Breach, trace: Trace, reads: Reads, relevant: number[]): string {
  const kind = breach.kind === 'error' || breach.kind === 'loop' ? '' : ` ${breach.kind}`;
  return [
    `Violated${kind} "${breach.property}" at ${ms(breach.at)}.`,
    ...breach.detail.split('\n').map((line) => `  ${line}`),
    ...throwSite(breach.error),
    ...scheduleLines(sim, trace),
    ...section(
      `What led to it (${relevant.length} of ${count(trace.steps.length, 'step')}):`,
      timeline(trace, relevant),
    ),
    ...section('The state that broke it:', stateLines(sim, reads)),
  ]
    .map(printable)
    .join('\n');
}

/** A run without a violation, in words. */
export function tellRun(sim: Simulation, trace: Trace, relevant: number[]): string {
  const length = `${count(trace.steps.length, 'step')} and ${ms(sim.now)}`;
  return [
    sim.ending?.kind === 'limit' ? sim.ending.message : `Every property holds in this run of ${length}.`,
    ...scheduleLines(sim, trace),
    ...section('What happened:', timeline(trace, relevant)),
  ]
    .map(printable)
    .join('\n');
}
