import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { hashText, mix } from '../../base/hash.ts';
import {
  type Arrival,
  type Descendant,
  fits,
  hasState,
  labelOf,
  type Outline,
  pathsOf,
  type State,
  THROW,
  type Transition,
} from '../../model/outline.ts';
import { ownLiteral } from '../../modules/state/literals.ts';
import { activeNodesOf, internalsAreRecognised } from './adapter.ts';
import { makeStrict } from './strict.ts';
import { demanding, requirePattern } from './validate.ts';
import { isTransient, pathOf, rebuild, stateNodesOf, transitionsOf } from './walk.ts';

/** A transition that does nothing keeps its event from the states further out. */
function handlesFrom(node: AnyStateNode | undefined, type: string): boolean {
  if (!node) return false;
  // XState tries the type itself, and then the wildcards, the longest first.
  const wildcards = [...node.transitions.keys()].filter((key) => key !== type && fits(type, key));
  const own = [type, ...wildcards.sort((a, b) => b.length - a.length)].flatMap(
    (key) => node.transitions.get(key) ?? [],
  );
  const first = own.find(({ target, actions, guard }) => target || actions.length > 0 || !guard);
  return first ? first.target !== undefined || first.actions.length > 0 : handlesFrom(node.parent, type);
}

/** Event types can be made up at run time, so a state remembers the arrivals of only this many. */
const MAX_TYPES = 1000;

/** One state value of a chart. */
export class StateInfo implements State {
  readonly value: StateValue;
  readonly paths: readonly string[];
  /** The innermost active states, such as `holding.renewing`. */
  readonly label: string;
  readonly hash: number;
  stamp = 0;
  private readonly example: AnyMachineSnapshot;
  private readonly matched = new Map<string, boolean | null>();
  private readonly handled = new Map<string, boolean>();
  private readonly arrivals = new Map<string, Arrival[]>();

  constructor(
    readonly chart: Chart,
    snapshot: AnyMachineSnapshot,
  ) {
    this.value = snapshot.value as StateValue;
    this.paths = pathsOf(this.value);
    this.label = labelOf(this.paths);
    this.hash = mix(chart.hash, hashText(this.label));
    this.example = { ...snapshot, context: undefined, children: {} };
  }

  matches(state: StateValue): boolean | null {
    if (typeof state !== 'string') {
      requirePattern(state, this.chart.keys);
      return this.example.matches(state) || (hasState(this.chart, state) ? false : null);
    }
    let matched = this.matched.get(state);
    if (matched === undefined) {
      matched = this.example.matches(state) || (hasState(this.chart, state) ? false : null);
      this.matched.set(state, matched);
    }
    return matched;
  }

  hasTag(tag: string): boolean {
    return this.example.tags.has(tag);
  }

  handles(type: string): boolean {
    if (!this.handled.has(type)) {
      const leaves = activeNodesOf(this.example).filter(({ states }) => Object.keys(states).length === 0);
      const isHandled = leaves.some((leaf) => handlesFrom(this.chart.machine.getStateNodeById(leaf.id), type));
      this.handled.set(type, isHandled);
    }
    return this.handled.get(type)!;
  }

  arrival(given: string, after: State): Arrival {
    const known = this.arrivals.get(given) ?? [];
    for (let i = 0; i < known.length; i++) if (known[i].after === after) return known[i];
    const type = this.chart.descriptorOf(given);
    const isFailure = type !== undefined && (type === THROW || type.startsWith('xstate.error.actor.'));
    const arrival = { type, isFailure, before: this, after, heardBy: 0 };
    if (this.arrivals.size < MAX_TYPES) this.arrivals.set(given, [...known, arrival]);
    return arrival;
  }
}

/** State values can be as many as the product of a chart's regions, so only this many are remembered. */
const MAX_STATES = 4096;

/** A user's machine with names for its states and transitions, which both engines report in. */
export class Chart implements Outline {
  readonly isMachine = true;
  /**
   * The user's machine, except that a node may get its own copy of a literal context and no name goes missing quietly.
   * One that `isWrapped` is the user's very own.
   */
  readonly machine: AnyStateMachine;
  /** Whether other code has been put around its methods, which a copy would lose. */
  readonly isWrapped: boolean;
  /** Its context, if that is not a function. */
  readonly literalContext: object | undefined;
  readonly name: string;
  readonly hash: number;
  readonly statePaths: readonly string[];
  readonly shownPaths: readonly string[];
  readonly transient: readonly string[];
  /** The names of its states, each without its path. */
  readonly keys: ReadonlySet<string>;
  readonly tags: ReadonlySet<string>;
  readonly transitions = new Map<AnyTransitionDefinition, Transition>();
  /** Filled in by `outlineOf`, since a machine may be among its own descendants. */
  descendants: readonly Descendant[] = [];
  private readonly states = new Map<string, StateInfo>();
  private descriptors: readonly string[] | undefined = undefined;

  constructor(readonly original: AnyStateMachine) {
    const context: unknown = original.config.context;
    this.isWrapped =
      !Object.hasOwn(Object.getPrototypeOf(original) as object, 'provide') ||
      !original.transition.name.startsWith('bound ');
    this.literalContext = typeof context === 'object' && context !== null ? context : undefined;
    this.machine = this.isWrapped ? original : this.adapt(original);
    const nodes = stateNodesOf(this.machine);
    const states = nodes.filter((node) => node.parent && node.type !== 'history');
    this.statePaths = states.map(pathOf);
    this.shownPaths = states.filter((node) => !isTransient(node)).map(pathOf);
    this.tags = new Set(nodes.flatMap((node) => (node.parent && isTransient(node) ? [] : node.tags)));
    this.transient = states.filter(isTransient).flatMap((node) => [pathOf(node), ...node.tags]);
    this.keys = new Set(nodes.map((node) => node.key));
    this.name = original.id;
    const arrows = nodes
      .flatMap(transitionsOf)
      .flat()
      .map(({ eventType, target }) => [eventType, target?.map(pathOf)]);
    this.hash = hashText(JSON.stringify([original.id, this.statePaths, arrows]));
    for (const node of nodes) {
      for (const alternatives of transitionsOf(node)) {
        alternatives.forEach((transition, index) =>
          this.add(transition, alternatives.length > 1 ? ` [${index + 1}]` : ''),
        );
      }
    }
  }

  get transitionNames(): string[] {
    return [...this.transitions.values()].map(({ name }) => name);
  }

  /** What an `Arrival` knows an event by. */
  descriptorOf(type: string): string | undefined {
    if (type === THROW) return type;
    if (typeof type !== 'string' || type === 'xstate.init' || type === 'xstate.stop') return undefined;
    this.descriptors ??= [...new Set([...this.transitions.values()].map(({ event }) => event))];
    if (this.descriptors.includes(type)) return type;
    const [wildcard] = this.descriptors.filter((event) => fits(type, event)).sort((a, b) => b.length - a.length);
    return wildcard ?? (type.startsWith('xstate.') ? undefined : type);
  }

  private adapt(original: AnyStateMachine): AnyStateMachine {
    const machine = rebuild(original, original.config.context, demanding(original));
    if (internalsAreRecognised()) makeStrict(machine);
    const { literalContext } = this;
    const { getInitialSnapshot } = machine;
    if (literalContext) {
      machine.getInitialSnapshot = (...args) => {
        machine.config.context = ownLiteral(literalContext);
        return getInitialSnapshot(...args);
      };
    }
    return machine;
  }

  private add(transition: AnyTransitionDefinition, position: string): void {
    const source = pathOf(transition.source);
    const event = transition.eventType || 'always';
    const targets = transition.target?.map(pathOf) ?? [];
    const name = `${source || '(root)'}: ${event}${position}${targets.length > 0 ? ` → ${targets.join(', ')}` : ''}`;
    const { path } = transition.source;
    const paths = path.map((_, depth) => path.slice(0, depth + 1).join('.'));
    const hash = mix(this.hash, hashText(name));
    this.transitions.set(transition, { chart: this, name, source, event, targets, paths, hash, stamp: 0 });
  }

  stateOf(snapshot: AnyMachineSnapshot): StateInfo {
    const key = typeof snapshot.value === 'string' ? snapshot.value : JSON.stringify(snapshot.value);
    let state = this.states.get(key);
    if (state) return state;
    if (this.states.size === MAX_STATES) this.states.clear();
    this.states.set(key, (state = new StateInfo(this, snapshot)));
    return state;
  }
}
