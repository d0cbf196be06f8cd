import { FAULT_KINDS } from '../../faults/kinds.ts';
import type { Coverage } from '../../model/coverage.ts';
import type { FaultKind } from '../../model/fault.ts';
import { addNames, type NameList } from '../../run/names.ts';
import { type Evidence, joinEvidence } from './evidence.ts';

/**
 * For each state or transition of a machine: whether some run exercised it.
 *
 * @example
 * for (const { machine, states } of Object.values((await check(scenario)).coverage))
 *   console.log(machine, states);
 */
export interface MachineCoverage {
  readonly machine: string;
  readonly states: Record<string, boolean>;
  readonly transitions: Record<string, boolean>;
}

/** What some runs exercised. It is JSON data, and tallies from batches, threads and shards add up. */
export interface Tally {
  runs: number;
  steps: number;
  /** How many runs were repeated on stock actors, with the same result. */
  confirmed: number;
  faults: Partial<Record<FaultKind, number>>;
  /** By the hash of the machine's chart. */
  coverage: Record<string, MachineCoverage>;
  /** For each property that a run has to make true or trigger: whether one did. */
  exercised: Record<string, boolean>;
  /** For each milestone: how many runs reached it. */
  milestones: Record<string, number>;
  names: NameList;
  /** What `blockers` follow from. A result keeps it only if it is a shard's. */
  evidence?: Evidence | undefined;
  /** For each kind of fault: why one that was tried did not strike. */
  refusals: Partial<Record<FaultKind, string>>;
  /** For each machine that could not use the tables: why. */
  onStockActors: Record<string, string>;
  /** One message for each run that a limit cut short. */
  cuts: string[];
  /** Why else the runs do not earn the verdict `holds`. */
  unearned: string[];
  notes: string[];
}

export function emptyTally(): Tally {
  return {
    runs: 0,
    steps: 0,
    confirmed: 0,
    faults: {},
    coverage: {},
    exercised: {},
    milestones: {},
    names: { met: {}, existing: {} },
    refusals: {},
    onStockActors: {},
    cuts: [],
    unearned: [],
    notes: [],
  };
}

const MAX_NOTES = 10;

function either(into: Record<string, boolean>, from: Record<string, boolean>): void {
  for (const [name, done] of Object.entries(from)) into[name] = into[name] === true || done;
}

export function addTally(total: Tally, part: Tally): void {
  total.runs += part.runs;
  total.steps += part.steps;
  total.confirmed += part.confirmed;
  for (const [kind, count] of Object.entries(part.faults) as [FaultKind, number][]) {
    total.faults[kind] = (total.faults[kind] ?? 0) + count;
  }
  for (const [key, { machine, states, transitions }] of Object.entries(part.coverage)) {
    const sum = (total.coverage[key] ??= { machine, states: {}, transitions: {} });
    either(sum.states, states);
    either(sum.transitions, transitions);
  }
  either(total.exercised, part.exercised);
  for (const [name, runs] of Object.entries(part.milestones))
    total.milestones[name] = (total.milestones[name] ?? 0) + runs;
  addNames(total.names, part.names);
  if (part.evidence) total.evidence = joinEvidence(total.evidence, part.evidence);
  total.refusals = { ...part.refusals, ...total.refusals };
  Object.assign(total.onStockActors, part.onStockActors);
  total.cuts.push(...part.cuts);
  total.unearned = [...total.unearned, ...part.unearned].slice(0, 1);
  total.notes = [...new Set([...total.notes, ...part.notes])].toSorted().slice(0, MAX_NOTES);
}

export function describeCoverage({ charts }: Coverage): Tally['coverage'] {
  const marks = (names: readonly string[], done: ReadonlySet<string>): Record<string, boolean> =>
    Object.fromEntries(names.map((name) => [name, done.has(name)]));
  const described: Tally['coverage'] = {};
  for (const [hash, { outline, paths, transitions }] of charts) {
    if (!outline.isMachine) continue;
    const { name: machine, statePaths, transitionNames } = outline;
    described[hash] = { machine, states: marks(statePaths, paths), transitions: marks(transitionNames, transitions) };
  }
  return described;
}

/** One of `count` parts of a check, numbered from 1. */
export type Shard = readonly [index: number, count: number];

/** The kinds of fault that are declared, and have not struck in any run. */
export function unstruckKinds({ faults }: Tally): FaultKind[] {
  return FAULT_KINDS.filter((kind) => faults[kind] === 0);
}
