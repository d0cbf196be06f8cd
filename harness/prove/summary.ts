// What is left of a search once its states are let go: how far it got, and what it has not exercised.

import { count } from '../base/text.ts';
import type { Plan } from '../model/plan.ts';
import { needsExercise, PROPERTY_KINDS } from '../model/property-kinds.ts';
import {
  addAsked,
  addExisting,
  addNodeOutline,
  addOutline,
  keyOf,
  keyOfEvent,
  type NameList,
  namesInSettings,
  unmetNames,
} from '../run/names.ts';
import { FEW_PAYLOADS } from '../run/scenario/payloads.ts';
import { describeCoverage, type Tally } from '../search/trials/tally.ts';
import { type Bound, boundsOf } from './layers.ts';
import type { Limit } from './limits.ts';
import type { Locals } from './nodes/locals.ts';
import type { Proof } from './proof.ts';
import { type Costs, COUNTED, type Counted } from './space/costs.ts';
import { untriedFaults } from './space/faults.ts';

export interface Summary {
  readonly isTimed: boolean;
  readonly states: number;
  readonly steps: number;
  /** The largest that are done, each with words such as " with up to 3 time-outs and 1 crash". */
  readonly bounds: readonly (Bound & { readonly text: string })[];
  /** Whether there are timers, and more time-outs would reach no other state. */
  readonly hasSpentTimers: boolean;
  readonly stoppedBy: Limit | undefined;
  readonly hasGivenWay: boolean;
  /** Whether something is still owed where its states end. */
  readonly isOwing: boolean;
  /** Why it has not got far enough for a verdict, if so. */
  readonly shortfall: string | undefined;
  /** What the scenario declares and it has not exercised, in words. */
  readonly gaps: readonly string[];
  readonly coverage: Tally['coverage'];
  /** By node id: what it has had whose state cannot be seen. */
  readonly hidden: ReadonlyMap<string, string>;
  readonly isSampled: boolean;
  readonly hasMadeIds: boolean;
}

const NOUNS: Partial<Record<Counted, readonly [one: string, more: string]>> = {
  crash: ['crash', 'crashes'],
  reject: ['rejected promise', 'rejected promises'],
};

function boundText({ budgets, mostFaults }: Costs, { timeouts, faults }: Bound): string {
  const kinds = COUNTED.filter((kind) => budgets[kind] > 0);
  const amount = (kind: Counted, most: number): string =>
    NOUNS[kind] ? `${most} ${NOUNS[kind][most === 1 ? 0 : 1]}` : count(most, kind);
  const ofFaults =
    faults === mostFaults
      ? kinds.map((kind) => amount(kind, budgets[kind]))
      : [kinds.length === 1 ? amount(kinds[0], faults) : count(faults, 'fault')];
  const parts = [...(timeouts === Infinity ? [] : [count(timeouts, 'time-out')]), ...ofFaults];
  return parts.length === 0 ? '' : ` with up to ${new Intl.ListFormat('en-GB').format(parts)}`;
}

/** The names that the scenario relies on, and those that exist. */
export function namesOf({ usage, model }: Proof): NameList {
  const { plan } = model;
  const list: NameList = { met: {}, existing: {} };
  const { asked } = model.judge.asker.evaluator;
  const existing = {
    'message type': [...usage.mail].map(({ event }) => event.type),
    'promise actor': [...usage.promises.values()].flatMap((names) => [...names]),
  };
  addAsked(list, asked);
  for (const used of namesInSettings(plan))
    list.met[keyOf(used)] = existing[used.sort as keyof typeof existing].includes(used.name);
  for (const { to, sources } of plan.generated)
    for (const type of sources.keys()) list.met[keyOfEvent(plan, to, type)] = false;
  for (const { to, event } of usage.chosen) list.met[keyOfEvent(plan, to, event!.type)] = true;
  for (const { chart } of plan.nodes) {
    addNodeOutline(list, chart);
    usage.coverage.meet(chart);
  }
  for (const outline of [...asked.outlines, ...[...usage.coverage.charts.values()].map((chart) => chart.outline)])
    addOutline(list, outline);
  addExisting(list, 'message type', existing['message type']);
  addExisting(list, 'promise actor', existing['promise actor']);
  return list;
}

function shortfallOf({ model, limits, stoppedBy, done, leastTimeouts, owedAtEdge }: Proof): string | undefined {
  const wanted = { timeouts: leastTimeouts, faults: model.costs.mostFaults };
  const stop = stoppedBy ? limits.describe(stoppedBy) : 'It stopped';
  if (stoppedBy === 'interrupt') return `${stop}.`;
  if (!(done[wanted.faults] >= wanted.timeouts))
    return `${stop}, before it had visited every order${boundText(model.costs, wanted)}.`;
  if (!owedAtEdge) return undefined;
  const name = model.judge.obligations.nameOf(owedAtEdge);
  const cure = limits.options.anyTiming
    ? 'Give the count or the retries a limit.'
    : 'Give the count a limit, or the property a short `within`.';
  return (
    `"${name}" is still owed in the last states that it visited, so it cannot tell whether that is ever met. ` +
    `A count that only grows, or messages that pile up, make every round a new state. ${cure}`
  );
}

function untriedPayloads({ generated }: Plan): string[] {
  const types = generated.flatMap(({ sources }) => [...sources.values()].filter((source) => !source.few().isAll));
  return [...new Set(types.map(({ type }) => type))].map(
    (type) =>
      `The workload's ${type} has over ${FEW_PAYLOADS} payloads, or ones that cannot be listed, so only some were tried. List a few with fc.constantFrom, or use check.`,
  );
}

function untriedDraws({ undersampled }: Locals): string[] {
  if (undersampled === undefined) return [];
  return [
    `Node "${undersampled}" picks at random among more options than prove's values of Math.random take. Pick with choose(), or use check.`,
  ];
}

export function summaryOf(proof: Proof): Summary {
  const { model, search, usage, done, states, stoppedBy, hasGivenWay } = proof;
  const { plan, costs, judge } = model;
  const isTimed = model.timing !== 'any';
  const unexercised = model.properties.filter(({ kind, name }) => needsExercise(kind) && !judge.exercised.has(name));
  return {
    isTimed,
    states,
    steps: search.moves,
    bounds: boundsOf(done).map((bound) => ({ ...bound, text: boundText(costs, bound) })),
    hasSpentTimers: done.at(-1) === Infinity && search.space.firstTimer < Infinity,
    stoppedBy,
    hasGivenWay,
    isOwing: proof.owedAtEdge !== 0,
    shortfall: shortfallOf(proof),
    gaps: [
      ...untriedPayloads(plan),
      ...untriedDraws(model.locals),
      ...unmetNames(namesOf(proof)).map(({ problem }) => problem),
      ...untriedFaults(plan, usage, isTimed ? costs : undefined),
      ...unexercised.map(({ kind, name }) =>
        PROPERTY_KINDS[kind].ifFalse === 'nothing'
          ? `No state that it visited makes "${name}" true.`
          : `No state that it visited triggers "${name}".`,
      ),
    ],
    coverage: describeCoverage(usage.coverage),
    hidden: model.locals.hidden,
    isSampled: usage.isSampled,
    hasMadeIds: model.locals.hasMadeIds,
  };
}
