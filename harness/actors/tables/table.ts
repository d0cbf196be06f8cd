import type { AnyActorLogic, AnyMachineSnapshot, AnyStateNode, AnyTransitionDefinition, StateValue } from 'xstate';
import { messageOf } from '../../base/errors.ts';
import type { Transition } from '../../model/outline.ts';
import { internalsAreRecognised, logicNamed } from '../chart/adapter.ts';
import type { Chart, StateInfo } from '../chart/chart.ts';
import { StateMachine } from '../chart/xstate.ts';
import { Collector } from './enqueue.ts';
import { type ActiveStates, type Guard, type GuardArgs, type Op, Unsupported } from './ops.ts';
import { Probe, type Recording } from './probe.ts';
import { compile, compileGeneral, type Linker, type Program } from './program.ts';
import { compileAction, compileGuard } from './translate.ts';

/** One microstep, ready to run. */
export interface Move {
  /** Undefined if it has no actions. */
  readonly program: Program | undefined;
  readonly next: Configuration;
  readonly transitions: readonly Transition[];
  /** Whether XState would make a new snapshot even if no action assigns. */
  readonly changes: boolean;
}

/** The transitions chosen so far for one event, as a node of a trie. The move is worked out when first needed. */
class Choice {
  move: Move | undefined = undefined;
  private readonly longer = new Map<AnyTransitionDefinition, Choice>();

  constructor(readonly transitions: readonly AnyTransitionDefinition[]) {}

  plus(transition: AnyTransitionDefinition): Choice {
    if (this.transitions.includes(transition)) return this;
    let choice = this.longer.get(transition);
    if (!choice) this.longer.set(transition, (choice = new Choice([...this.transitions, transition])));
    return choice;
  }
}

interface Candidate {
  readonly transition: AnyTransitionDefinition;
  readonly guard: Guard | undefined;
  /** The choice of this transition and no other. */
  readonly alone: Choice;
}

/** What to try for an event: each parallel region, and then, if none took it, the candidates in order. */
interface Row {
  readonly regions: readonly Row[];
  readonly candidates: readonly Candidate[];
}

type SnapshotData = Partial<Record<'status' | 'context' | 'output' | 'children', unknown>>;

/** Event types can be made up at run time, so only this many rows are kept for one configuration. */
const MAX_ROWS = 1000;
/** Parallel regions multiply the moves of a chart. One that needs more than this is better off on stock actors. */
const MAX_MOVES = 8000;
const MAX_SLOTS = 32;

/** A table follows from its chart alone, so checks share it. What a check learns about a machine is in `Engines`. */
const tables = new WeakMap<Chart, Table | string>();

/** A set of active states with its history: one line of the table, filled in as events arrive. */
export class Configuration implements ActiveStates {
  readonly state: StateInfo;
  readonly done: boolean;
  /** A snapshot of the real machine in these states, with no data. */
  private readonly blank: AnyMachineSnapshot;
  readonly always: Row | undefined;
  private readonly nodes: readonly AnyStateNode[];
  private readonly none = new Choice([]);
  private readonly rows = new Map<string, Row>();

  constructor(
    private readonly table: Table,
    readonly snapshot: AnyMachineSnapshot,
  ) {
    this.state = table.chart.stateOf(snapshot);
    this.done = snapshot.status === 'done';
    this.blank = table.probe.realSnapshot(snapshot);
    this.nodes = table.probe.activeNodes(snapshot);
    const upwards = (node?: AnyStateNode): AnyTransitionDefinition[] =>
      node ? [...(node.always ?? []), ...upwards(node.parent)] : [];
    const leaves = this.nodes.filter(({ type }) => type === 'atomic' || type === 'final');
    const always = this.row(
      leaves.map((leaf) => this.row([], upwards(leaf))),
      [],
    );
    this.always = isEmpty(always) ? undefined : always;
  }

  isIn(state: unknown): boolean {
    if (typeof state !== 'string' || !state.startsWith('#')) return this.state.matches(state as StateValue) === true;
    return this.nodes.includes(this.table.chart.machine.getStateNodeById(state));
  }

  /** Subscribers compare fields by identity. XState makes `value` and `tags` anew each time, and keeps `children`. */
  snapshotWith({ status, context, output, children }: SnapshotData): AnyMachineSnapshot {
    const { blank } = this;
    const [value, tags] = [copyOf(blank.value as StateValue), new Set(blank.tags)];
    return { ...blank, value, tags, status, context, output, children } as AnyMachineSnapshot;
  }

  rowFor(type: string): Row {
    let row = this.rows.get(type);
    if (!row) {
      if (typeof type !== 'string' || /^(\*|xstate\.(stop|init))$/.test(type))
        throw new Unsupported(`it receives ${type}`);
      row = this.rowBelow(this.table.chart.machine.root, this.state.value, type);
      if (this.rows.size < MAX_ROWS) this.rows.set(type, row);
    }
    return row;
  }

  /** Runs the row's guards, and returns the microstep that they select. */
  select(row: Row, args: GuardArgs): Move | undefined {
    const choice = this.choose(row, args, undefined);
    if (!choice) return undefined;
    if (!choice.move) {
      const recording = this.table.probe.microstep(this.snapshot, choice.transitions);
      // XState reports pre-empted transitions for an event, but not for `always`.
      const reported = row === this.always ? recording.taken : choice.transitions;
      choice.move = this.table.move(recording, reported, recording.snapshot !== this.snapshot);
    }
    return choice.move;
  }

  private choose(row: Row, args: GuardArgs, before: Choice | undefined): Choice | undefined {
    let choice = before;
    for (let i = 0; i < row.regions.length; i++) choice = this.choose(row.regions[i], args, choice);
    if (choice !== before) return choice;
    for (let i = 0; i < row.candidates.length; i++) {
      const { guard, transition, alone } = row.candidates[i];
      if (guard === undefined || guard(args, undefined, this)) return before ? before.plus(transition) : alone;
    }
    return before;
  }

  private rowBelow(node: AnyStateNode, value: StateValue, type: string): Row {
    const children = Object.entries(typeof value === 'string' ? { [value]: {} } : value);
    return this.row(
      children.map(([key, inner]) => this.rowBelow(node.states[key], inner!, type)),
      this.table.probe.candidates(node, this.snapshot, type),
    );
  }

  private row(below: readonly Row[], transitions: readonly AnyTransitionDefinition[]): Row {
    const regions = below.filter((row) => !isEmpty(row));
    const candidates = transitions.map((transition) => ({
      transition,
      guard: transition.guard ? this.table.guard(transition.guard) : undefined,
      alone: this.none.plus(transition),
    }));
    if (regions.length !== 1) return { regions, candidates };
    return { regions: regions[0].regions, candidates: [...regions[0].candidates, ...candidates] };
  }
}

function copyOf(value: StateValue): StateValue {
  if (typeof value === 'string') return value;
  const copy = { ...value };
  for (const key in copy) copy[key] = copyOf(copy[key]!);
  return copy;
}

function isEmpty(row: Row): boolean {
  return row.regions.length === 0 && row.candidates.length === 0;
}

/** The transitions of one machine, each resolved once. */
export class Table implements Linker {
  readonly probe: Probe;
  readonly initial: Move;
  /** Whether its machine was made by another copy of XState, which may be of another version. */
  readonly isForeign: boolean;
  readonly collector: Collector = new Collector(this);
  private readonly configurations = new Map<string, Configuration>();
  private readonly namedActions = new Map<string, Op>();
  private readonly namedActors = new Map<string, AnyActorLogic | undefined>();
  private moves = 0;
  private readonly general: Program[] = [];
  private readonly slots = new Map<string, number>();
  private readonly namedGuards = new Map<string, Guard>();

  constructor(readonly chart: Chart) {
    this.isForeign = !(chart.machine instanceof StateMachine);
    this.probe = new Probe(chart.machine);
    this.initial = this.move(this.probe.initial(), [], true);
  }

  configuration(snapshot: AnyMachineSnapshot): Configuration {
    const key = this.probe.keyOf(snapshot);
    let configuration = this.configurations.get(key);
    if (!configuration) {
      configuration = new Configuration(this, { ...snapshot, context: {}, output: undefined });
      this.configurations.set(key, configuration);
    }
    return configuration;
  }

  move({ ops, snapshot }: Recording, reported: readonly AnyTransitionDefinition[], changes: boolean): Move {
    if (++this.moves > MAX_MOVES) {
      tables.delete(this.chart);
      throw new Unsupported(`its states combine in more than ${MAX_MOVES} ways`);
    }
    const transitions = reported.map((transition) => this.chart.transitions.get(transition)!);
    return {
      program: ops.length > 0 ? compile(ops, this) : undefined,
      next: this.configuration(snapshot),
      transitions,
      changes,
    };
  }

  delay(name: string): unknown {
    return this.chart.machine.implementations.delays[name];
  }

  logic(name: string): AnyActorLogic | undefined {
    let logic = this.namedActors.get(name);
    if (!logic) this.namedActors.set(name, (logic = logicNamed(this.chart.machine, name)));
    return logic;
  }

  /** -1 if the id has no slot. Ids can be made up at run time, so only the first few get one. */
  slot(id: string | undefined): number {
    if (id === undefined) return -1;
    if (this.slots.size < MAX_SLOTS && !this.slots.has(id)) this.slots.set(id, this.slots.size);
    return this.slots.get(id) ?? -1;
  }

  /** The program for an instruction that `enqueueActions` has made. */
  programFor({ kind }: Op): Program {
    return (this.general[kind] ??= compileGeneral(kind, this));
  }

  /** An action given to `enqueue`. */
  action(action: unknown): Op {
    const known = typeof action === 'string' ? this.namedActions.get(action) : undefined;
    if (known) return known;
    const op = compileAction(this.chart.machine, action);
    if (typeof action === 'string') this.namedActions.set(action, op);
    return op;
  }

  guard(guard: unknown): Guard {
    if (typeof guard !== 'string') return compileGuard(this.chart.machine, guard);
    let compiled = this.namedGuards.get(guard);
    if (!compiled) this.namedGuards.set(guard, (compiled = compileGuard(this.chart.machine, guard)));
    return compiled;
  }
}

export const UNRECOGNISED = 'the tables do not recognise this version of XState';

function makeTable(chart: Chart): Table | string {
  if (!internalsAreRecognised()) return UNRECOGNISED;
  if (chart.isWrapped) return 'other code is wrapped around it';
  const { options } = chart.machine as { options?: { maxIterations?: number } };
  if (Number.isFinite(options?.maxIterations)) return 'it sets maxIterations';
  try {
    return new Table(chart);
  } catch (error) {
    return error instanceof Unsupported ? error.message : `${UNRECOGNISED} (${messageOf(error)})`;
  }
}

/** The table of a chart, or the reason why it runs on stock actors. */
export function tableOf(chart: Chart): Table | string {
  let table = tables.get(chart);
  if (!table) tables.set(chart, (table = makeTable(chart)));
  return table;
}
