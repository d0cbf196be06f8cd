import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { copyInput } from '../../base/copy.ts';
import { hashText, mix } from '../../base/hash.ts';
import type { Outline, State, Transition } from '../../model/outline.ts';
import { internalsAreRecognised } from './adapter.ts';
import { makeStrict } from './strict.ts';
import { demanding, validateMachine } from './validate.ts';
import { rebuild, stateNodesOf, transitionsOf } from './walk.ts';

const pathOf = (node: AnyStateNode): string => node.path.join('.');

function pathsOf(value: StateValue, prefix = ''): string[] {
  if (typeof value === 'string') return [prefix + value];
  return Object.entries(value).flatMap(([key, inner]) => [prefix + key, ...pathsOf(inner!, `${prefix}${key}.`)]);
}

/** One state value of a chart. There is one object for each, so they compare by identity. */
export class StateInfo implements State {
  readonly value: StateValue;
  readonly paths: readonly string[];
  /** The innermost active states, such as `holding.renewing`. */
  readonly label: string;
  readonly hash: number;
  stamp = 0;
  private readonly example: AnyMachineSnapshot;
  private readonly matched = new Map<string, boolean | null>();

  constructor(
    readonly chart: Chart,
    snapshot: AnyMachineSnapshot,
  ) {
    this.value = snapshot.value as StateValue;
    this.paths = pathsOf(this.value);
    this.label = this.paths.filter((path) => !this.paths.some((other) => other.startsWith(`${path}.`))).join(' + ');
    this.hash = mix(chart.hash, hashText(this.label));
    this.example = { ...snapshot, context: undefined, children: {} };
  }

  /** Null, rather than false, for a path that the chart does not have. */
  matches(state: StateValue): boolean | null {
    if (typeof state !== 'string') return this.example.matches(state);
    let matched = this.matched.get(state);
    if (matched === undefined) {
      matched = this.example.matches(state) || (this.chart.statePaths.includes(state) ? false : null);
      this.matched.set(state, matched);
    }
    return matched;
  }

  hasTag(tag: string): boolean {
    return this.example.tags.has(tag);
  }
}

/** A user's machine with names for its states and transitions, which both engines report in. */
export class Chart implements Outline {
  /** The user's machine, except that each actor gets its own copy of a literal context and no name goes missing quietly. */
  readonly machine: AnyStateMachine;
  readonly name: string;
  /** The same for machines that differ only in their implementations. */
  readonly hash: number;
  readonly statePaths: readonly string[];
  readonly tags: ReadonlySet<string>;
  readonly transitions = new Map<AnyTransitionDefinition, Transition>();
  private readonly states = new Map<string, StateInfo>();

  constructor(original: AnyStateMachine) {
    const context: unknown = original.config.context;
    const literal = typeof context === 'object' && context !== null;
    this.machine = rebuild(original, literal ? () => copyInput(context) : context, demanding(original));
    if (internalsAreRecognised()) makeStrict(this.machine);
    const nodes = stateNodesOf(this.machine);
    this.tags = new Set(nodes.flatMap((node) => node.tags));
    this.statePaths = nodes.filter((node) => node.parent && node.type !== 'history').map(pathOf);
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
    if (!state) this.states.set(key, (state = new StateInfo(this, snapshot)));
    return state;
  }
}

const charts = new WeakMap<AnyStateMachine, Chart>();

/** The chart of a node's machine. Throws an `InputError` if it is not a complete XState 5 machine. */
export function chartOf(machine: AnyStateMachine, nodeId: string): Chart {
  let chart = charts.get(machine);
  if (!chart) {
    validateMachine(machine, nodeId);
    charts.set(machine, (chart = new Chart(machine)));
  }
  return chart;
}
