// Picks the steps that led to a violation. In a system with heartbeats nearly every step happens before every later
// one, so the causal past alone would hide nothing. Each step is ranked instead, from the last to the first.

import { isDeepStrictEqual } from 'node:util';
import type { Trace, TraceMessage, TraceStep } from '../model/trace.ts';
import type { Cycle } from './cycle.ts';
import { type Effect, isIgnored, STATE } from './effects.ts';
import type { Evidence, ObserverReads } from './evidence.ts';

const Rank = {
  /** The violation cannot be told without it. */
  decisive: 0,
  /** It changed what the property read, or led straight to a decisive step. */
  direct: 1,
  /** It was news at a node that is involved. */
  involved: 2,
  /** It is told only if the story is short. */
  background: 3,
  none: 4,
} as const;

/** Background fills a story up to this many steps. */
const SHORT = 16;
/** Besides the violators, so many of the nodes that were read have their steps told. */
const WITNESSES = 2;
/** Up to this many of them give background. */
const ONLOOKERS = 8;
/** How many of the last rounds of a routine are told, if it writes what was read. */
const ROUNDS = 2;
/** How many of the last like events of the workload are told. */
const INPUTS = 5;
/** Of a history that an observer keeps, so many of the last steps are told, routine or not. With gaps it would be another. */
const HISTORY = 30;

class Ranking {
  readonly ranks: number[];
  /** The steps that an observer chose to record. */
  private readonly recorded = new Set<number>();
  /** The nodes whose earlier steps led to one that is told, and all from which anything at all reached those. */
  private readonly involved: Set<string>;
  private readonly upstream: Set<string>;
  /** For each node, the places that were read and whose last change has yet to be found. */
  private readonly unexplained: Map<string, Set<string>>;
  /** What was read of any node. Its peers' copies of that matter too. */
  private readonly placesRead: Set<string>;
  private readonly main: Set<string>;
  private readonly counts = new Map<string, number>();
  /** For each step, the next in which its node changed. */
  private readonly nextChange: number[] = [];
  /** The workload events that some node acted on. */
  private readonly handled = new Set<string>();

  constructor(
    private readonly trace: Trace,
    private readonly effects: readonly Effect[],
    private readonly evidence: Evidence,
    private readonly cycle: Cycle | undefined,
  ) {
    const { nodes, violators, observers, culprit } = evidence;
    this.ranks = trace.steps.map(() => Rank.none);
    this.main = new Set([...nodes.keys()].slice(0, violators + WITNESSES));
    this.involved = new Set([...this.main, ...(cycle?.round ?? []).map((index) => trace.steps[index].node)]);
    this.upstream = new Set([...this.involved, ...[...nodes.keys()].slice(0, ONLOOKERS)]);
    this.unexplained = new Map([...nodes].map(([id, { places }]) => [id, new Set(places)]));
    this.placesRead = new Set([...nodes.values()].flatMap(({ places }) => [...places]));
    this.placesRead.delete(STATE);
    for (const step of trace.steps) if (step.kind === 'workload' && !isIgnored(step)) this.handled.add(inputKey(step));
    for (const index of [culprit, ...(evidence.decisive ?? [])]) this.raise(index, Rank.decisive);
    this.rankFaults();
    for (const observer of observers) this.rankObserved(observer);
    const changedAt = new Map<string, number>();
    for (let index = trace.steps.length - 1; index >= 0; index--) {
      const { node } = trace.steps[index];
      this.nextChange[index] = changedAt.get(node) ?? Infinity;
      if (!effects[index].isIdle) changedAt.set(node, index);
    }
    if (evidence.isOmission && !cycle)
      for (const id of [...nodes.keys()].slice(0, Math.min(violators, ONLOOKERS))) this.rankLastSteps(id);
    for (let index = trace.steps.length - 1; index >= 0; index--) {
      const rank = Math.min(this.rankAsWriter(index), this.rankAsNews(index));
      if (!this.isRepeat(index)) this.raise(index, rank);
      this.followCauses(index);
    }
  }

  private raise(index: number | undefined, rank: number): void {
    if (index !== undefined && index >= 0) this.ranks[index] = Math.min(this.ranks[index], rank);
  }

  private isHeartbeat(index: number): boolean {
    return this.effects[index].isIdle && this.effects[index].isRoutine;
  }

  /** One round tells all the others. */
  private isRepeat(index: number): boolean {
    return this.cycle?.repeats.has(index) === true;
  }

  private mayHaveActed(index: number): boolean {
    return !this.effects[index].isIdle || (this.trace.steps[index].actsUnseen === true && !this.isHeartbeat(index));
  }

  /** How many times it has been asked about these things, this time included. */
  private count(...things: unknown[]): number {
    const key = things.join('\n');
    return this.counts.set(key, (this.counts.get(key) ?? 0) + 1).get(key)!;
  }

  /** Whether a routine message says something else than the last of its type on its link. */
  private carriesNews({ from, to, event, sentBy }: TraceMessage): boolean {
    const last = this.trace.messages.findLast(
      (other) => other.sentBy < sentBy && other.from === from && other.to === to && other.event.type === event.type,
    );
    return !isDeepStrictEqual(last?.event, event) && Object.keys(event).length > 1;
  }

  /** Of a node that has got no further: the last step that changed it, and its very last if that is news. */
  private rankLastSteps(id: string): void {
    const { steps } = this.trace;
    const isOwn = ({ node, kind }: TraceStep): boolean => node === id && kind !== 'start';
    const last = steps.findLastIndex(isOwn);
    this.raise(
      steps.findLastIndex((step, index) => isOwn(step) && !this.effects[index].isIdle),
      Rank.involved,
    );
    if (last >= 0 && !this.effects[last].isRoutine) this.raise(last, Rank.involved);
  }

  private rankFaults(): void {
    const { faults, messages, promises, steps } = this.trace;
    for (const { fault, step } of faults) {
      const isSetOff = 'at' in fault && typeof fault.at !== 'number' && step >= 0;
      if (isSetOff && !this.effects[step].isIdle) this.raise(step, Rank.direct);
      else if (isSetOff && !this.isHeartbeat(step)) this.raise(step, Rank.involved);
    }
    for (const message of messages) {
      const { fault, delayedBy, sentBy, receivedBy, fate, from, event } = message;
      // It came before its receiver had started.
      if (fault === undefined && fate === 'lost' && this.count('early', from, event.type) === 1)
        this.raise(sentBy, Rank.involved);
      if (fault === undefined) continue;
      if ('nth' in faults[delayedBy ?? fault].fault || fate === 'unsent') {
        this.raise(sentBy, Rank.decisive);
        this.raise(receivedBy, Rank.decisive);
      } else if (this.count('lost', fault, from, event.type) === 1) {
        // Of the like messages that a partition or a node that is down loses, the first tells all.
        const { isRoutine, isIdle } = this.effects[sentBy];
        if (!isRoutine) this.raise(sentBy, isIdle && !this.evidence.isOmission ? Rank.background : Rank.involved);
        else if (this.carriesNews(message)) this.raise(sentBy, Rank.background);
      }
    }
    for (const { faults: struck, startedBy, receivedBy } of promises)
      if (struck.length > 0) for (const index of [startedBy, receivedBy]) this.raise(index, Rank.decisive);
    steps.forEach(({ kind, fault, node }, index) => {
      if (kind === 'restart' || (fault !== undefined && this.count('news', fault, node) === 1))
        this.raise(index, Rank.decisive);
    });
  }

  /** The keys that were not read count too: a verdict such as `isLinearizable` is worked out from them. */
  private rankObserved({ keys, writes, isVerdict }: ObserverReads): void {
    const { steps } = this.trace;
    const senders = steps.filter(({ sent }) => sent.length > 0).length;
    for (const [key, { steps: all, growths }] of writes) {
      // A record of all the traffic, such as `messageHistory`, says nothing of which steps matter.
      const sending = all.filter((index) => steps[index].sent.length > 0);
      const isChoosy = sending.length < 0.9 * senders || !sending.some((index) => this.effects[index].isRoutine);
      const isRead = keys.size === 0 || keys.has(key);
      const isHistory = isChoosy && (isRead || isVerdict) && 3 * growths >= all.length;
      const lastFirst = all.filter((index) => steps[index].kind !== 'start' && !this.isRepeat(index)).toReversed();
      if (isRead && isChoosy) this.raise(lastFirst[0], Rank.decisive);
      lastFirst.forEach((index, age) => {
        const { isRoutine, isIdle } = this.effects[index];
        const { node, event } = steps[index];
        if ((isHistory && age < HISTORY) || (isChoosy && !isRoutine)) {
          this.raise(index, Rank.direct);
          this.recorded.add(index);
        } else if (!isRoutine) this.raise(index, isIdle ? Rank.background : Rank.involved);
        else if (isChoosy && this.count('observed', key, node, event.type) === 1)
          this.raise(index, isRead || this.main.has(node) || age < ROUNDS ? Rank.involved : Rank.background);
      });
    }
  }

  /** By what it wrote of what the property read. */
  private rankAsWriter(index: number): number {
    const { node, kind, event } = this.trace.steps[index];
    const { writes, isRoutine } = this.effects[index];
    if (kind === 'start') return Rank.none;
    const isMain = this.main.has(node);
    const wroteLast = writes.filter((place) => this.unexplained.get(node)?.delete(place)).length > 0;
    if (wroteLast && this.upstream.has(node)) return isMain ? Rank.decisive : Rank.background;
    if (!this.upstream.has(node) || !writes.some((place) => this.placesRead.has(place))) return Rank.none;
    if (!isRoutine) return this.involved.has(node) ? Rank.direct : Rank.background;
    return isMain && this.count('wrote', node, event.type) <= ROUNDS ? Rank.involved : Rank.none;
  }

  /** By how far it stands out from what its node does all the time. */
  private rankAsNews(index: number): number {
    const step = this.trace.steps[index];
    const { isIdle, isRoutine, writes, kind } = this.effects[index];
    const { isOmission } = this.evidence;
    // What a page does to storage, cookies or locks may matter to any other.
    if (step.notes && !isRoutine) return Rank.involved;
    if (!this.upstream.has(step.node) || (step.kind === 'start' && !step.emitted)) return Rank.none;
    const rank = this.involved.has(step.node) ? Rank.involved : Rank.background;
    if (step.kind === 'workload') {
      if (!isIgnored(step)) return isRoutine && this.count('input', step.node, kind) > INPUTS ? rank + 1 : rank;
      // However many there are, the last event of each type that no node acted on may be the one that was needed.
      return !this.handled.has(inputKey(step)) && this.count('ignored', step.node, kind) === 1 ? rank : Rank.none;
    }
    if (isRoutine) return step.actsUnseen && writes.length === 0 ? this.rankAsUnseenRound(step, rank) : Rank.none;
    if (!isIdle || step.actsUnseen) return rank;
    // A transition that has no effect in sight may have one out of sight, as through an `enqueueActions`.
    if (step.transitions.length > 0 && step.sent.length === 0) return rank + 1;
    // What a node did not do can matter as much as what it did.
    const isNews = step.cause === undefined || !this.isHeartbeat(step.cause);
    return isIgnored(step) && isNews ? rank + (isOmission ? 0 : 1) : Rank.none;
  }

  /** Any of the like events that go into a closure or a library may be the one that matters, so the last few are told. */
  private rankAsUnseenRound({ node, kind, event }: TraceStep, rank: number): number {
    if (kind === 'timer' || this.count('same', node, JSON.stringify(event)) > ROUNDS) return Rank.none;
    return this.count('input', node, event.type) > INPUTS ? rank + 1 : rank;
  }

  private followCauses(index: number): void {
    const { steps, promises } = this.trace;
    const { node, cause, promise, results = [], kind, event } = steps[index];
    const rank = this.ranks[index];
    if (rank < Rank.background) this.involved.add(node);
    if (rank < Rank.none) this.upstream.add(node);
    if (rank < Rank.none) {
      for (const { startedBy } of results.map((result) => promises[result.promise]))
        this.raise(startedBy, this.effects[startedBy].isRoutine ? rank + 1 : Math.max(rank, Rank.direct));
    }
    if (cause === undefined) return;
    if (this.upstream.has(node)) this.upstream.add(steps[cause].node);
    if (rank === Rank.none) return;
    if (rank < Rank.background && this.mayHaveActed(index)) this.involved.add(steps[cause].node);
    const next = Math.max(rank, Rank.direct);
    if (promise !== undefined) this.raise(promises[promise].settledBy, next);
    if (kind === 'timer') {
      // A time-out is told with what last set it. One round of a routine is told without the rounds before it.
      const isTimeOut = !this.effects[index].isRoutine && !this.effects[index].isIdle;
      const isRound = this.effects[cause].isRoutine && (!isTimeOut || steps[cause].event.type === event.type);
      if (steps[cause].kind !== 'start' && !isRound)
        this.raise(cause, this.mayHaveActed(cause) ? next : Math.max(next, Rank.background));
    } else if (!this.isHeartbeat(cause)) {
      const isChain = this.effects[index].isRoutine && this.effects[cause].isRoutine;
      this.raise(cause, isChain && !this.recorded.has(index) ? rank + 1 : next);
    } else if (steps[cause].kind !== 'timer' && (this.recorded.has(index) || index === this.evidence.culprit)) {
      // When an answer was given matters, however often such answers are.
      this.raise(cause, next);
    } else if (this.nextChange[cause] < index && !this.effects[index].isIdle) {
      // A message shows what it carries, so the heartbeat that sent it matters only if that was out of date on arrival.
      this.raise(cause, next + 1);
    }
  }
}

function inputKey({ at, event }: TraceStep): string {
  return `${at} ${event.type}`;
}

/** The indexes of the steps that matter, those that matter most first. */
export function relevantSteps(
  trace: Trace,
  effects: readonly Effect[],
  evidence: Evidence,
  cycle: Cycle | undefined,
): number[] {
  const { ranks } = new Ranking(trace, effects, evidence, cycle);
  const round = cycle?.round ?? [];
  const showsNothing = (index: number): boolean => {
    const { isMinor, sent, results } = trace.steps[index];
    return isMinor === true && effects[index].isIdle && sent.length === 0 && !results && index !== evidence.culprit;
  };
  const ranked = [...ranks.keys()].filter(
    (index) => ranks[index] < Rank.none && !round.includes(index) && !showsNothing(index),
  );
  // Within a rank, the nearer a step is to a fault or to the end, the more it matters.
  const anchors = trace.faults.map(({ step }) => ranked.findLastIndex((index) => index <= step));
  const distances = ranked.map((_, place) =>
    anchors.reduce((least, anchor) => Math.min(least, Math.abs(anchor - place)), (ranked.length - 1 - place) / 2),
  );
  const others = [...ranked.keys()]
    .toSorted((a, b) => ranks[ranked[a]] - ranks[ranked[b]] || distances[a] - distances[b])
    .map((place) => ranked[place])
    .filter((index, place) => ranks[index] < Rank.background || round.length + place < SHORT);
  return [...round, ...others];
}
