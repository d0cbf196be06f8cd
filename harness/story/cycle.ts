// Finds what a run was doing over and over while it waited in vain, and picks one round of that. Latencies vary and
// counters grow, so no state need ever recur. It is the kinds of step that do.

import type { Trace, TraceStep } from '../model/trace.ts';
import type { Violation } from '../model/violation.ts';
import type { RunState } from '../world/state.ts';
import type { Effect } from './effects.ts';
import type { Evidence } from './evidence.ts';

/** A kind of step repeats once it has come this often. */
const MIN_ROUNDS = 3;
/** Its period is taken from this many of its last turns. */
const TURNS = 8;
/** Periods that differ by less than this factor count as one. */
const ALIKE = 0.8;
/** The nodes up to this many messages away from a violator set the length of a round. */
const NEAR = 2;
const MAX_STEPS = 24;

export interface Cycle {
  /** The indexes of the steps that tell one of its last rounds, in order. */
  readonly round: readonly number[];
  /** How many rounds there were, or Infinity if it is known to have no end. */
  readonly rounds: number;
  /** The steps that do what a step of that round does, and change the same keys in the same way. */
  readonly repeats: ReadonlySet<number>;
}

/** The steps of one kind. */
interface Series {
  readonly step: TraceStep;
  readonly indexes: number[];
}

/** The steps from `first` on, by their node, the nodes that they talk to, and their outline. */
function seriesOf({ steps, messages }: Trace, effects: readonly Effect[], first: number): Series[] {
  const all = new Map<string, Series>();
  for (let index = first; index < steps.length; index++) {
    const step = steps[index];
    const peers = [messages[step.message ?? -1]?.from, ...step.sent.map((sent) => messages[sent].to)];
    const key = [step.node, ...peers, effects[index].outline].join('\n');
    if (!all.has(key)) all.set(key, { step, indexes: [] });
    all.get(key)!.indexes.push(index);
  }
  return [...all.values()];
}

/** Whether it was still coming round at the end. Where time stands still, only the count of steps can tell. */
function goesOn({ indexes }: Series, { steps, endedAt }: Trace): boolean {
  const turns = indexes.slice(-TURNS);
  const isDue = (marks: number[], end: number): boolean =>
    end - marks.at(-1)! <= 2 * Math.max(...marks.slice(1).map((mark, i) => mark - marks[i]));
  const times = turns.map((index) => steps[index].at);
  return turns.length >= MIN_ROUNDS && isDue(times, endedAt) && (times[0] < endedAt || isDue(turns, steps.length));
}

function periodOf({ indexes }: Series): number {
  const turns = indexes.slice(-TURNS);
  return (turns.at(-1)! - turns[0]) / (turns.length - 1);
}

/** How many messages lie between each node and a violator. Pages that use locks or storage are neighbours too. */
function distancesFrom(violators: readonly string[], { steps, messages }: Trace): Map<string, number> {
  const neighbours = new Map<string, Set<string>>();
  const link = (a: string, b: string): unknown => neighbours.set(a, (neighbours.get(a) ?? new Set<string>()).add(b));
  for (const { from, to } of messages) {
    link(from, to);
    link(to, from);
  }
  const sharing = new Set(steps.flatMap(({ node, notes, kind }) => (notes || kind === 'platform' ? [node] : [])));
  const sharer = violators.find((node) => sharing.has(node));
  if (sharer !== undefined) for (const node of sharing) link(sharer, node);
  const distances = new Map(violators.map((node) => [node, 0]));
  for (const [node, distance] of distances)
    for (const next of neighbours.get(node) ?? []) if (!distances.has(next)) distances.set(next, distance + 1);
  return distances;
}

/**
 * Leaves out the heartbeats of others. A chain of messages is kept if it changes something, if a violator sets it off,
 * or if it keeps itself going.
 */
function withoutHeartbeats(
  series: readonly Series[],
  { steps }: Trace,
  effects: readonly Effect[],
  distances: ReadonlyMap<string, number>,
): Series[] {
  const roots = new Map<number, number>();
  const [repeating, kept] = [new Set(series.flatMap(({ indexes }) => indexes)), new Set<number>()];
  steps.forEach(({ kind, cause }, index) => {
    const root = kind === 'timer' || cause === undefined ? index : roots.get(cause)!;
    roots.set(index, root);
    const counts = !effects[index].isIdle || distances.get(steps[root].node) === 0 || !repeating.has(root);
    if (counts && repeating.has(index)) kept.add(root);
  });
  return series.filter(({ indexes }) => kept.has(roots.get(indexes.at(-2)!)!));
}

/** Of a round that is too long, the first step of each kind, at the nodes nearest to the violators. */
function shortened(round: readonly (readonly number[])[]): number[] {
  const all = round.flat();
  return all.length <= MAX_STEPS ? all : round.flatMap((turns) => turns.slice(0, 1)).slice(0, MAX_STEPS);
}

/** That of a proof, whose rounds begin at these steps. */
function knownCycle(firstSteps: readonly number[], { steps }: Trace): Cycle {
  const from = (first: number): number[] => [...steps.keys()].slice(first);
  return { round: from(firstSteps.at(-1)!), rounds: Infinity, repeats: new Set(from(firstSteps[0])) };
}

/** Undefined unless the violators, or the nodes that they deal with, were going round when the run ended. */
export function cycleOf(
  { queue }: RunState,
  trace: Trace,
  effects: readonly Effect[],
  evidence: Evidence,
  { kind, since = 0, cycle }: Violation,
): Cycle | undefined {
  if (cycle) return knownCycle(cycle, trace);
  if (!evidence.isOmission || kind === 'error') return undefined;
  // A property that reads only an observer blames no node.
  const violators = evidence.violators > 0 ? [...evidence.nodes.keys()].slice(0, evidence.violators) : trace.nodes;
  const distances = distancesFrom(violators, trace);
  const distance = ({ step }: Series): number => distances.get(step.node) ?? Infinity;
  const first = trace.steps.findLastIndex(({ at }) => at < since) + 1;
  const all = seriesOf(trace, effects, first).filter((one) => distance(one) < Infinity);
  const going = all.filter((one) => goesOn(one, trace));
  const series = withoutHeartbeats(going, trace, effects, distances).toSorted((a, b) => distance(a) - distance(b));
  const near = series.filter((one) => distance(one) <= NEAR);

  // A round lasts from one turn of the slowest kind to its next. It reads best from a timer.
  const longest = near.reduce((most, one) => Math.max(most, periodOf(one)), 0);
  const slowest = near.filter((one) => periodOf(one) >= ALIKE * longest);
  const anchor = slowest.find(({ step }) => step.kind === 'timer') ?? slowest.at(0);
  if (!anchor) return undefined;
  const [from, to] = anchor.indexes.slice(-2);

  // What has given up, or has been broken off, is no cycle.
  const nodes = new Set<unknown>(near.map(({ step }) => step.node));
  const hasNews = all.some(({ step, indexes }) => nodes.has(step.node) && indexes[0] > to);
  const isPending = queue.entries.some((entry) => 'target' in entry && nodes.has(entry.target?.id));
  if (hasNews || !(isPending || kind === 'loop')) return undefined;

  // What is due at one instant may come in another order in each round.
  const place = (index: number): number => (trace.steps[from].at < trace.steps[to].at ? trace.steps[index].at : index);
  const isInRound = (index: number): boolean => place(from) <= place(index) && place(index) < place(to);
  const round = shortened(series.map(({ indexes }) => indexes.filter(isInRound)));
  const kindOf = (index: number): string => `${trace.steps[index].node}\n${effects[index].kind}`;
  const told = new Set(round.map(kindOf));
  return {
    round: round.toSorted((a, b) => a - b),
    rounds: anchor.indexes.length,
    repeats: new Set(series.flatMap(({ indexes }) => indexes.filter((index) => told.has(kindOf(index))))),
  };
}
