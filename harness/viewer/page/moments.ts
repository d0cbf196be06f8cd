import type { Fault } from '../../model/fault.ts';
import type { PageData } from '../data.ts';
import { countBefore } from './sorted.ts';

/** A row of the diagram: a step, the start or the end of a fault that lasts, or the end of the run. */
export interface Moment {
  readonly kind: 'step' | 'fault' | 'recovery' | 'end';
  /** The index of the step or of the fault. */
  readonly subject: number;
  readonly at: number;
  /** The last step that has been taken by then; -1 if none has. */
  readonly step: number;
  readonly node?: string;
  /** Its place among all moments. */
  index: number;
}

/** The moments for which a fault lasts, from `from` up to but not including `to`. */
export interface Span {
  readonly number: number;
  readonly fault: Fault;
  readonly nodes: readonly string[];
  /** What its nodes are meanwhile. */
  readonly condition: string;
  readonly from: number;
  readonly to: number;
}

export interface Timeline {
  readonly moments: readonly Moment[];
  readonly ofStep: readonly Moment[];
  /** Where each fault is to be seen. */
  readonly ofFault: readonly Moment[];
  readonly spans: readonly Span[];
}

function lastingFaults({ faults, steps, messages }: PageData): Moment[] {
  return faults.flatMap(({ episode, at, endedAt, step }, subject): Moment[] => {
    if (!episode) return [];
    const start: Moment = { kind: 'fault', subject, at, step, node: episode.subject, index: 0 };
    if (endedAt === undefined || !episode.ends) return [start];
    // Steps at the very time of its end come after it, unless it still cut their messages.
    const lastCut = messages.findLast((message) => message.faults?.includes(subject))?.sentBy ?? step;
    const last = Math.max(step, lastCut, countBefore(steps, (other) => other.at < endedAt) - 1);
    return [start, { ...start, kind: 'recovery', at: endedAt, step: last }];
  });
}

export function timelineOf(data: PageData): Timeline {
  const { steps, faults, violation, endedAt } = data;
  const ofStep = steps.map(({ at, node }, step): Moment => ({ kind: 'step', subject: step, at, step, node, index: 0 }));
  const lasting = lastingFaults(data);
  const moments = [...ofStep, ...lasting].sort((a, b) => a.step - b.step || a.at - b.at);
  const at = Math.max(violation?.at ?? endedAt, moments.at(-1)?.at ?? 0);
  moments.push({ kind: 'end', subject: 0, at, step: steps.length - 1, index: 0 });
  moments.forEach((moment, index) => (moment.index = index));

  const own = (kind: Moment['kind'], subject: number): Moment | undefined =>
    lasting.find((moment) => moment.kind === kind && moment.subject === subject);
  const ofFault = faults.map(({ step }, index) => own('fault', index) ?? ofStep[step] ?? moments[0]);
  const spans = faults.flatMap(({ fault, episode, step }, index): Span[] => {
    if (!episode?.condition) return [];
    const { nodes, subject, condition, ends } = episode;
    const end = ends
      ? own('recovery', index)
      : ofStep[steps.findIndex(({ node, kind }, i) => i > step && kind === 'restart' && node === subject)];
    return [
      { number: index + 1, fault, nodes, condition, from: ofFault[index].index, to: end?.index ?? moments.length },
    ];
  });
  return { moments, ofStep, ofFault, spans };
}
