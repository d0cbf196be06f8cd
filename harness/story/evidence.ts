// Evaluates a broken property once more, through proxies, to learn what it looks at.

import { isRecord, plain } from '../base/plain.ts';
import type { ToldOperation } from '../model/history.ts';
import type { Scope } from '../model/host.ts';
import type { Observer } from '../model/observer.ts';
import type { Trace } from '../model/trace.ts';
import { breaksInvariant, type Violation } from '../model/violation.ts';
import type { ActorView, World } from '../model/world.ts';
import { inScope } from '../platform/in-scope.ts';
import type { RunState } from '../world/state.ts';
import { CONTEXT, placeIn, STATE, STORAGE } from './effects.ts';
import { guiltyNodes } from './guilt.ts';
import type { ObserverLog, Writes } from './observer-log.ts';
import { spy } from './spy.ts';

/** What was read of one node. */
export interface NodeReads {
  /** Of its own context. */
  readonly keys: Set<string>;
  readonly places: Set<string>;
  /** Each child that was asked for, by its path. */
  readonly children: Map<string, { readonly view: ActorView | undefined; readonly keys: Set<string> }>;
  readsClock?: true;
}

export interface ObserverReads {
  /** Its place in the scenario's `observers`. */
  readonly index: number;
  readonly state: unknown;
  /** The keys of its state that were read. Empty if it was taken whole. */
  readonly keys: ReadonlySet<string>;
  readonly writes: ReadonlyMap<string, Writes>;
}

export interface Evidence {
  /** The guilty come first. */
  readonly nodes: ReadonlyMap<string, NodeReads>;
  /** How many of them are guilty. */
  readonly guilty: number;
  /** Set if nothing shows who is guilty, so that the likeliest nodes stand in. */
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

const PLACES: Partial<Record<string, string>> = {
  matches: STATE,
  hasTag: STATE,
  value: STATE,
  status: STATE,
  output: STATE,
  error: STATE,
  context: CONTEXT,
  exports: STATE,
  localStorage: STORAGE,
  sessionStorage: STORAGE,
};

/** A world that notes what is read of it. */
class Reading {
  readonly nodes = new Map<string, NodeReads>();
  readonly observers = new Map<Observer<unknown>, Set<string>>();
  readonly world: World;

  constructor(sim: RunState) {
    const { world } = sim;
    const nodes = spy(world.nodes, (id, node) => (sim.nodeById(id) ? this.actor(id, node as ActorView) : node));
    const read = (observer: Observer<unknown>): unknown => {
      const state = world.read(observer);
      const keys = this.observers.get(observer) ?? new Set();
      this.observers.set(observer, keys);
      return isRecord(state) ? spy(state, (key, part) => (keys.add(key), part)) : state;
    };
    this.world = spy(world, (key, value) => (key === 'nodes' ? nodes : key === 'read' ? read : value));
  }

  of(id: string): NodeReads {
    return this.nodes.get(id) ?? this.nodes.set(id, noReads()).get(id)!;
  }

  private actor(node: string, view: ActorView, path?: string): object {
    const child = path && view.id;
    return spy(view, (member, value) => {
      const reads = this.of(node);
      if (member === 'child') {
        return (id: string) => {
          const [below, found] = [`${path ?? node}/${id}`, view.child(id)];
          if (!reads.children.has(below)) reads.children.set(below, { view: found, keys: new Set() });
          reads.places.add(placeIn(found?.id ?? id, STATE));
          return found && this.actor(node, found, below);
        };
      }
      if (member === 'context' && isRecord(value)) {
        const { keys } = path ? reads.children.get(path)! : reads;
        return spy(value, (key, part) => (keys.add(key), reads.places.add(placeIn(child, key)), part));
      }
      if (member === 'localNow') reads.readsClock = true;
      if (PLACES[member]) reads.places.add(placeIn(child, PLACES[member]));
      return typeof value === 'function' ? (value.bind(view) as unknown) : value;
    });
  }
}

/** Runs some of the scenario's code. A throw may be the violation, and what was read until then still counts. */
function attempt(scope: Scope, code: () => unknown): void {
  try {
    inScope(scope, code);
  } catch {}
}

/** The words of a violation's detail that may be ids. A single letter counts only as the subject of the explanation. */
function namesIn(detail: string): string[] {
  const subject = /^[^:]*: (?!a )(\p{L}) /u.exec(detail)?.[1];
  return [...(subject ? [subject] : []), ...(detail.match(/[\p{L}\p{N}_-]{2,}/gu) ?? [])];
}

export function evidenceOf(sim: RunState, scope: Scope, violation: Violation, log: ObserverLog): Evidence {
  const { plan, world, step } = sim;
  log.note(world, sim.steps - 1);
  const reading = new Reading(sim);
  const property = plan.properties.find(({ name }) => name === violation.property);
  attempt(scope, () => property?.goal(reading.world, violation.node!));
  const judged = [...reading.nodes.keys()];
  attempt(scope, () => property?.when?.(reading.world, violation.node!));
  const keysRead = new Map([...reading.observers].map(([observer, keys]) => [observer, new Set(keys)]));
  // What an observer reads, of nodes and of other observers, the property has read through it.
  for (const observer of reading.observers.keys())
    attempt(scope, () => observer.update(structuredClone(world.read(observer)), reading.world));
  // What a property explains it often knows from an observer or from another node's context.
  const named = namesIn(violation.detail).filter((id) => sim.nodeById(id));
  const proven = property ? guiltyNodes(sim, scope, judged, (other) => property.goal(other, violation.node!)) : [];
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
  const guilty = new Set(known.length > 0 ? known : likely);
  const looked = [...reading.nodes].filter(([, { places }]) => places.size > 0).map(([id]) => id);
  const order = new Set([...guilty, ...likely, ...looked, ...reading.nodes.keys()]);
  return {
    nodes: new Map([...order].map((id) => [id, reading.of(id)])),
    guilty: guilty.size,
    isGuessed: known.length === 0,
    observers: [...reading.observers].map(([observer, keys]) => ({
      index: plan.system.observers!.indexOf(observer),
      state: plain(world.read(observer)),
      keys: keysRead.get(observer) ?? keys,
      writes: log.writesOf(observer),
    })),
    culprit: step?.index,
    isOmission: !breaksInvariant(violation),
  };
}

/** For a history that is not linearizable, the evidence is in its operations and not in any state. */
export function evidenceIn(history: readonly ToldOperation[], { step }: RunState): Evidence {
  const witnesses = history.filter(({ isWitness }) => isWitness).toReversed();
  const nodes = new Map([step!.node, ...witnesses.map(({ client }) => client)].map((id) => [id, noReads()]));
  const decisive = witnesses.flatMap(({ calledIn, endedIn }) => [calledIn, endedIn ?? calledIn]);
  return { nodes, guilty: nodes.size, observers: [], culprit: step!.index, decisive, isOmission: false };
}

/** For a run without a violation, in which every node matters alike. */
export function everything({ nodes }: Trace): Evidence {
  return { nodes: new Map(nodes.map((id) => [id, noReads()])), guilty: nodes.length, observers: [], isOmission: true };
}
