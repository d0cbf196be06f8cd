// A scenario while it is being worked out.

import type { AnyStateMachine } from 'xstate';
import type { ImplementationKind } from '../actors/chart/validate.ts';
import { stateNodesOf } from '../actors/chart/walk.ts';
import { CAUTION, Guesser } from './guess.ts';
import { Hints } from './hints.ts';
import { type Guess, Shape } from './shape.ts';

/** A value that only the user can know. */
export class Unknown {
  readonly shape: Shape;
  /** Undefined until a round of runs is over. */
  guess: Guess | undefined = undefined;
  flag = true;
  /** By the key of a failure that it may have caused: how far it has been taken back, and that failure in words. */
  readonly setbacks = new Map<string, { readonly caution: number; readonly text: string }>();

  constructor(
    name: string,
    private readonly guessBy: (guesser: Guesser, shape: Shape) => Guess,
    /** Whether a scenario can do without it. */
    readonly isOptional = true,
  ) {
    this.shape = new Shape(name);
  }

  get caution(): number {
    return Math.max(CAUTION.none, ...[...this.setbacks.values()].map(({ caution }) => caution));
  }

  /** The failure for which it has been withdrawn, if it has. */
  get withdrawal(): string | undefined {
    return [...this.setbacks.values()].find(({ caution }) => caution === CAUTION.withdrawn)?.text;
  }

  guessWith(hints: Hints, caution = this.caution): Guess {
    return this.guessBy(new Guesser(hints, caution, this.flag), this.shape);
  }
}

export const hasFields = ({ guess }: Unknown): boolean => guess?.kind === 'record' && guess.fields.size > 0;

export interface DraftEvent {
  readonly payload: Unknown;
  /**
   * Who sends it. What is `sent within` has come from a node in some run, and for what is `meant to be` only the code says
   * so. An event of `both` comes from the machine itself, and is guessed to come from a user too.
   */
  sender: 'user' | 'sent within' | 'meant to be' | 'both';
  /** Whether the node has refused it in every run. */
  isRefused?: boolean;
}

/** An implementation that the scenario provides. */
export interface Stub {
  /** The names of the actors that lead to its machine. */
  readonly path: readonly string[];
  readonly kind: ImplementationKind;
  readonly name: string;
  /** What it gives. Undefined for an action, and for an actor that is not waited for. */
  readonly result: Unknown | undefined;
  /** What went wrong with the real one, if there is one. */
  readonly why: string | undefined;
}

/** The way from a module's exports to a machine. */
export interface Source {
  readonly path: readonly string[];
  /** If that leads to a function: its arguments, and the way on from its result. */
  readonly call?: { readonly args: readonly Unknown[]; readonly path: readonly string[] };
  /** Whether it ends at an actor, which has the machine. */
  readonly isActor?: boolean;
}

export interface DraftNode {
  id: string;
  readonly source: Source;
  /** Undefined while it is only there to have its source looked at. */
  machine: AnyStateMachine | undefined;
  readonly input: Unknown;
  readonly events: Map<string, DraftEvent>;
  readonly stubs: Stub[];
  /** Whether it has called `process.exit`. */
  hasExited?: boolean;
}

export function nodeFor(id: string, source: Source, machine?: AnyStateMachine): DraftNode {
  const input = new Unknown('input', (guesser, shape) => guesser.guess(shape), false);
  return { id, source, machine, input, events: new Map(), stubs: [] };
}

export interface Server {
  readonly id: string;
  readonly origin: string;
  /** By a method and the start of a path. */
  readonly answers: Map<string, Unknown>;
  hasSockets: boolean;
  /** Whether no run reaches it any more. */
  isUnused?: boolean;
}

/** The next number that is 1, 2, 3 or 5 followed by zeros. */
function rounded(least: number): number {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 3, 5, 10].map((digit) => digit * power).find((round) => round >= least)!;
}

export class Draft {
  nodes: DraftNode[] = [];
  readonly servers: Server[] = [];
  /** The ids of actors that the machines send to, and that the module does not have. */
  readonly strangers: string[] = [];
  /** Undefined until a run has had a promise actor or a request. */
  faults: readonly ('reject' | 'stall')[] | undefined = undefined;
  /** The further fields of the error with which a stub fails. */
  readonly error = new Unknown('error', (guesser, shape) => guesser.error(shape));
  /** By what they are for. */
  readonly delays = new Map<string, number>();
  /** Longer delays are not waited for, since runs would take too many steps. */
  longestDelay = 2 ** 31;
  isPage = false;
  isImported = false;
  /** Whether its code may fail for want of an element or of a variable of the environment. */
  needsSetting = false;
  hints = new Hints([]);
  /** In words: the machines that have been left out, and why. */
  readonly omissions: string[] = [];
  /** Why it cannot run before the user has filled it in, if it cannot. */
  obstacle: string | undefined = undefined;

  constructor(
    readonly name: string,
    /** The real paths of the module, and of the scenario's file. */
    readonly module: string,
    readonly file: string,
    readonly hasFastCheck: boolean,
  ) {}

  get unknowns(): Unknown[] {
    const ofNodes = this.nodes.flatMap(({ source, input, events, stubs }) => [
      ...(source.call?.args ?? []),
      input,
      ...[...events.values()].map(({ payload }) => payload),
      ...stubs.flatMap(({ result }) => result ?? []),
    ]);
    return [...ofNodes, ...this.servers.flatMap(({ answers }) => [...answers.values()]), this.error];
  }

  freeId(wanted: string): string {
    const ids = [...[...this.nodes, ...this.servers].map(({ id }) => id), ...this.strangers];
    let id = wanted;
    for (let nth = 2; ids.includes(id); nth++) id = wanted + nth;
    return id;
  }

  /** Takes in what the last runs have shown. */
  guessAgain(): void {
    for (const unknown of this.unknowns) unknown.guess = unknown.guessWith(this.hints);
  }

  /** Events come for long enough to follow every delay twice, and a stall can outlast the longest. */
  get times(): { at: number; stall: number; horizon: number } {
    const delays = [...this.delays.values()].filter((delay) => delay <= this.longestDelay);
    const at = rounded(Math.max(1000, 2 * delays.reduce((sum, delay) => sum + delay, 0)));
    const stall = rounded(Math.max(500, ...delays.map((delay) => 1.2 * delay)));
    return { at, stall, horizon: at + 2 * stall };
  }
}

/** Enough to go down the longest way through a chart, and to take some turns on it. */
export function mostEvents({ machine }: DraftNode): number {
  const states = stateNodesOf(machine!).filter(({ type }) => type === 'atomic').length;
  return Math.min(30, Math.max(8, states + 4));
}
