// The line of a story for each step, fault and missed event.

import { clip } from '../base/columns.ts';
import { eventLabel } from '../base/event-label.ts';
import { count, eventText, ms, some } from '../base/text.ts';
import type { TraceFault, TraceInterlude, TracePromise, TraceStep } from '../model/trace.ts';
import { changeTexts } from './change-text.ts';
import type { Clocks } from './clocks.ts';
import { PAYLOAD_WIDTH, type Phrase, stepPhrases, untoldContents } from './step-text.ts';
import type { Style } from './style.ts';
import type { StoryInput } from './story-input.ts';

const MAX_LOGS = 3;
const LOG_WIDTH = 200;

/** A step, what happens between two, or the heading of a cycle's round. */
export interface Moment extends Omit<TraceInterlude, 'kind'> {
  readonly kind: 'step' | 'cycle' | TraceInterlude['kind'];
}

export interface Line {
  /** Absent for a fault that is of no one node, such as a partition. */
  readonly node: string | undefined;
  readonly phrases: readonly Phrase[];
  /** What changed in the node's data, and its clock. */
  readonly data: readonly string[];
  /** Each takes a line of its own. */
  readonly asides: readonly string[];
}

/** All the moments of a run, in order. */
export function momentsOf({ trace: { steps, interludes }, cycle }: StoryInput): Moment[] {
  const taken = steps.map(({ at, graph }, step): Moment => ({ kind: 'step', subject: step, at, step, graph }));
  const heading = (cycle?.round ?? [])
    .slice(0, 1)
    .map((first): Moment => ({ kind: 'cycle', subject: 0, at: steps[first].at, step: first - 1 }));
  return [...taken, ...interludes, ...heading].sort((a, b) => a.step - b.step);
}

function logTexts(step: TraceStep, { most }: Style): string[] {
  const logs = step.logs?.flatMap((log) => log.split('\n')) ?? [];
  const shown = logs.slice(0, most(MAX_LOGS)).map((log) => `logs: ${clip(log, most(LOG_WIDTH))}`);
  return logs.length > shown.length ? [...shown, `logs ${count(logs.length - shown.length, 'more line')}`] : shown;
}

function timersText(types: readonly string[], { most }: Style): string {
  const names = [...new Set(types)].map((type) => `"${eventLabel(type)}"`);
  return types.length === 0 ? '' : `, losing its timer${types.length > 1 ? 's' : ''} ${some(names, most(3))}`;
}

export class Lines {
  /** The places that the property read. */
  private readonly read: ReadonlySet<string>;
  /** The promise actors that each step started. */
  private readonly started = new Map<number, TracePromise[]>();

  constructor(
    private readonly input: StoryInput,
    private readonly clocks: Clocks,
  ) {
    this.read = new Set([...input.evidence.nodes.values()].flatMap(({ places }) => [...places]));
    for (const promise of input.trace.promises) {
      if (!this.started.has(promise.startedBy)) this.started.set(promise.startedBy, []);
      this.started.get(promise.startedBy)!.push(promise);
    }
  }

  of({ kind, subject }: Moment): Line {
    if (kind === 'step') return this.ofStep(subject);
    if (kind === 'cycle') return this.ofCycle();
    return kind === 'missed' ? this.ofMissed(subject) : this.ofFault(subject, kind);
  }

  private ofStep(index: number): Line {
    const { trace, effects, style } = this.input;
    const step = trace.steps[index];
    const clock = this.clocks.atStep(step);
    return {
      node: step.node,
      phrases: stepPhrases(trace, index, effects[index], this.started.get(index) ?? [], style),
      data: [...changeTexts(effects[index].changes, this.read, style), ...(clock ? [clock] : [])],
      asides: [...logTexts(step, style), ...(style.full ? untoldContents(step, trace) : [])],
    };
  }

  private ofFault(index: number, kind: 'fault' | 'recovery'): Line {
    const { trace, effects, style } = this.input;
    const { fault, episode, at, endedAt, step, lostTimers = [] } = trace.faults[index];
    const { subject: node, begins } = episode!;
    const isCrash = (other: TraceFault): boolean =>
      other.episode?.condition === 'down' && other.episode.nodes.includes(node!) && other.at === endedAt;
    const isCutShort = fault.kind === 'pause' && endedAt! < at + fault.for && trace.faults.some(isCrash);
    const ends = isCutShort ? 'is down, which ends its pause' : episode!.ends;
    const struck: TraceStep | undefined = trace.steps[step];
    const kept = episode!.condition === 'down' && struck?.node === node ? struck?.kept : undefined;
    // What a node has lost matters only if it comes back.
    const what = kind === 'recovery' ? ends : begins + (endedAt === at ? '' : timersText(lostTimers, style));
    const back = kept && kept.state !== struck?.state && `and is back in ${kept.state}, which it last saved`;
    return {
      node,
      phrases: [
        ['fault', `⚡ ${what}`],
        ['fault', `(fault ${index + 1})${back ? ',' : ''}`],
        ...(back ? [['state', back] as const] : []),
      ],
      data: kept ? changeTexts(effects[step].undone, this.read, style) : [],
      asides: [],
    };
  }

  private ofCycle(): Line {
    const { trace, cycle } = this.input;
    const { round, rounds } = cycle!;
    const lead =
      rounds === Infinity
        ? 'a cycle can repeat for ever. Here is one round'
        : `a cycle repeats until the run ends. Here is one of its ${count(rounds, 'round')}`;
    const text = `↻ ${lead}, up to ${ms(trace.steps[round.at(-1)!].at)}:`;
    return { node: undefined, phrases: [['cycle', text]], data: [], asides: [] };
  }

  private ofMissed(index: number): Line {
    const { trace, style } = this.input;
    const { node, event } = trace.missed[index];
    const text = `is down, and misses ${eventText(event, style.most(PAYLOAD_WIDTH))} from the workload`;
    return { node, phrases: [['ignored', text]], data: [], asides: [] };
  }
}
