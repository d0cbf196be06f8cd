// Evaluates a broken property once more, to learn in detail what it reads.

import { resolve } from 'node:path';
import { traced } from '../base/plain.ts';
import { hasFields, hasParts } from '../base/stand-ins.ts';
import { Evaluator } from '../checks/evaluator.ts';
import { type ActorDetails, Details, Reads } from '../checks/reads.ts';
import { shown } from '../devices/disk/files.ts';
import type { ToldOperation } from '../model/history.ts';
import type { Trace } from '../model/trace.ts';
import { breaksInvariant, type Violation } from '../model/violation.ts';
import type { ActorView, NodeView } from '../model/world.ts';
import { inScope } from '../platform/in-scope.ts';
import type { RunState } from '../world/state.ts';
import { CONTEXT, placeIn, placeOfFile, STATE, STORAGE } from './effects.ts';
import type { ObserverLog, Writes } from './observer-log.ts';
import { violatorsAmong } from './violators.ts';

/** What was read of one node. */
export interface NodeReads {
  /** Of its own context. */
  readonly keys: Set<string>;
  readonly places: Set<string>;
  /** Each child that was asked for, by its path. */
  readonly children: Map<string, { readonly view: ActorView | undefined; readonly keys: Set<string> }>;
  readonly readsClock?: boolean;
  readonly readsExports?: boolean;
  /** The paths of its disk, as a story tells them. */
  readonly files?: readonly string[];
}

export interface ObserverReads {
  /** Its place in the scenario's `observers`. */
  readonly index: number;
  readonly state: unknown;
  /** The keys of its state that were read. Empty if it was taken whole. */
  readonly keys: ReadonlySet<string>;
  /** Whether those are only flags or counts. They say that something is wrong, and the rest of the state says what. */
  readonly isVerdict: boolean;
  readonly writes: ReadonlyMap<string, Writes>;
}

export interface Evidence {
  /** Those that violate the property come first. */
  readonly nodes: ReadonlyMap<string, NodeReads>;
  /** How many of them violate it. */
  readonly violators: number;
  /** Set if nothing shows which do, so that the likeliest nodes stand in. */
  readonly isGuessed?: boolean;
  readonly observers: readonly ObserverReads[];
  /** The step after which the violation showed, if any. */
  readonly culprit?: number;
  /** Other steps that it cannot be told without. */
  readonly decisive?: readonly number[];
  /** Whether the violation is that something did not happen. */
  readonly isOmission: boolean;
}

const noReads = (): NodeReads => ({ keys: new Set(), places: new Set(), children: new Map() });

const PLACES: Partial<Record<keyof NodeView, string>> = {
  matches: STATE,
  hasTag: STATE,
  value: STATE,
  status: STATE,
  output: STATE,
  error: STATE,
  exports: STATE,
  localStorage: STORAGE,
  sessionStorage: STORAGE,
  indexedDB: STORAGE,
};

/** Puts what was read of a node, and of the children below it, in terms of the places that steps write. */
function nodeReads(id: string, details: ActorDetails): NodeReads {
  const files = [...details.files].map((path) => shown(resolve(path)));
  const reads = {
    ...noReads(),
    keys: details.keys,
    readsClock: details.members.has('localNow'),
    readsExports: details.members.has('exports'),
    files,
  };
  for (const path of files) reads.places.add(placeOfFile(path));
  const add = (
    path: string,
    child: string | undefined,
    { members, keys, isReadWhole, children }: ActorDetails,
  ): void => {
    const places = [...(isReadWhole ? [CONTEXT] : keys), ...[...members].flatMap((member) => PLACES[member] ?? [])];
    for (const place of child === undefined ? places : [STATE, ...places]) reads.places.add(placeIn(child, place));
    for (const [name, { view, details: below }] of children) {
      reads.children.set(`${path}/${name}`, { view, keys: below.keys });
      add(`${path}/${name}`, view?.id ?? name, below);
    }
  };
  add(id, undefined, details);
  return reads;
}

/** The words of a violation's detail that may be ids. A single letter counts only as the subject of the explanation. */
function namesIn(detail: string): string[] {
  const subject = /^[^:]*: (?!a )(\p{L}) /u.exec(detail)?.[1];
  return [...(subject ? [subject] : []), ...(detail.match(/[\p{L}\p{N}_-]{2,}/gu) ?? [])];
}

/** `evaluator` is the run's own. */
export function evidenceOf(sim: RunState, evaluator: Evaluator, violation: Violation, log: ObserverLog): Evidence {
  const { plan, world, step } = sim;
  const { observers = [] } = plan.system;
  log.note(world, sim.steps - 1);
  const details = new Details();
  const detailed = new Evaluator(evaluator.source, new Reads(true, details));
  // A throw may be the violation, and what was read until then still counts.
  const attempt = (code: () => unknown): void => {
    try {
      inScope(detailed, code);
    } catch {}
  };
  const idOf = (node: number): string => plan.nodes[node].id;
  const property = plan.properties.find(({ name }) => name === violation.property);
  attempt(() => property?.goal(detailed.world, violation.node!));
  const judged = [...details.nodes.keys()].map(idOf);
  attempt(() => property?.when?.(detailed.world, violation.node!));
  const keysRead = structuredClone(details.observers);
  // What an observer reads, of nodes and of other observers, the property has read through it.
  for (const index of details.observers.keys())
    attempt(() => detailed.update(index, structuredClone(world.read(observers[index]))));
  const reads = new Map([...details.nodes].map(([node, read]) => [idOf(node), nodeReads(idOf(node), read)]));
  // What a property explains it often knows from an observer or from another node's context.
  const named = namesIn(violation.detail).filter((id) => sim.nodeById(id));
  const proven = property ? violatorsAmong(judged, evaluator, (other) => property.goal(other, violation.node!)) : [];
  const stepped = step ? [step.node] : [];
  const isUp = (id: string): boolean => sim.nodeById(id)!.up;
  // A predicate stops at what is wrong, so the last node that it read is the likeliest.
  const likely = [...stepped.filter((id) => judged.includes(id)), ...judged.filter(isUp).slice(-1), ...stepped];
  const known = [
    ...(violation.node === undefined ? [] : [violation.node]),
    ...likely.filter((id) => proven.includes(id)),
    ...proven,
    ...named,
  ];
  const violators = new Set(known.length > 0 ? known : likely);
  const looked = [...reads].filter(([, { places }]) => places.size > 0).map(([id]) => id);
  const order = new Set([...violators, ...likely, ...looked, ...reads.keys()]);
  return {
    nodes: new Map([...order].map((id) => [id, reads.get(id) ?? noReads()])),
    violators: violators.size,
    isGuessed: known.length === 0,
    observers: [...details.observers].map(([index, all]) => {
      const [state, keys] = [traced(world.read(observers[index])), keysRead.get(index) ?? all];
      const isVerdict = hasFields(state) && [...keys].every((key) => !hasParts(state[key]));
      return { index, state, keys, isVerdict, writes: log.writesOf(observers[index]) };
    }),
    culprit: step?.index,
    isOmission: !breaksInvariant(violation),
  };
}

/** For a history that is not linearizable, the evidence is in its operations and not in any state. */
export function evidenceIn(history: readonly ToldOperation[], { step }: RunState): Evidence {
  const witnesses = history.filter(({ isWitness }) => isWitness).toReversed();
  const nodes = new Map([step!.node, ...witnesses.map(({ client }) => client)].map((id) => [id, noReads()]));
  const decisive = witnesses.flatMap(({ calledIn, endedIn }) => [calledIn, endedIn ?? calledIn]);
  return {
    nodes,
    violators: nodes.size,
    observers: [],
    culprit: step!.index,
    decisive,
    isOmission: false,
  };
}

/** For a run without a violation, in which every node matters alike. */
export function everything({ nodes }: Trace): Evidence {
  return {
    nodes: new Map(nodes.map((id) => [id, noReads()])),
    violators: nodes.length,
    observers: [],
    isOmission: true,
  };
}
