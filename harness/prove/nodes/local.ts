import type { Range } from '../../base/range.ts';
import type { RootActor } from '../../checks/source.ts';
import type { Standing } from '../../checks/stuck/standing.ts';
import type { State, Transition } from '../../model/outline.ts';
import type { Status } from '../../model/process.ts';
import type { Violation } from '../../model/violation.ts';
import type { StepView } from '../../model/world.ts';
import type { Saved } from './stepper.ts';
import type { Act, Mail, StepSoFar, Trigger } from './trigger.ts';

/** What properties see of a node. */
export interface LocalView {
  readonly state: State | undefined;
  readonly context: unknown;
  readonly status: Status;
  readonly exports: unknown;
  readonly actor: RootActor | undefined;
}

/** A node is `down` if it will restart, and `gone` if it will not. */
export type Phase = 'unstarted' | 'up' | 'down' | 'gone';

/** A timer that a node has set, or a result that is on its way to it. */
interface LocalWait {
  readonly trigger: Trigger;
  /** Of those with one name, the oldest is listed first. */
  readonly name: string;
}

/** A wait that a step begins. */
export interface NewWait {
  readonly range: Range;
  readonly mayStall: boolean;
}

/** One state of one node. Equal ones are one object. */
export class Local {
  /** By the trigger, and then by the crash that ends the step, if any. */
  readonly outcomes = new Map<Trigger, Partial<Record<string, Outcome[]>>>();
  /** Its timers, and then its results. */
  waits: readonly LocalWait[] = [];
  /** The timers that may fire and the results that may come. */
  triggers: readonly Trigger[] = [];
  /** Whether the first of those comes before all else. */
  isUrgent = false;
  /** The indexes of the nodes that it has asked the detector to watch. */
  watched: readonly number[] = [];
  /** The keys of its actors, and of what it waits for. */
  actors = '';
  pending = '';
  /** Whether its snapshots or its modules hold something that those keys leave out. */
  isUnseen = false;
  /** For one that is down: the key of all that its restart gets, unless a function makes that. */
  remains: string | undefined = undefined;
  /** How many ids it has made. */
  drawn = '';
  /** The session ids that it has and has given out, when it first came here. */
  sessions = '';
  /** The sites of the sampled numbers that it may be keeping where they cannot be seen. */
  sites: readonly string[] = [];
  saved: Saved | undefined = undefined;
  /** The key of the data in `saved`, by which a change in place is noticed. */
  savedKey: string | undefined = undefined;
  /** The last state on the way here that was saved. */
  base: Local | undefined = undefined;
  view: LocalView | undefined = undefined;
  standing: Standing | undefined = undefined;
  readonly depth: number;

  constructor(
    /** Its number among the states of its node. It is negative for one that a step only passes through. */
    readonly id: number,
    readonly node: number,
    readonly key: string,
    readonly phase: Phase,
    readonly incarnation: number,
    /** How the node first came here. */
    readonly parent?: Local,
    readonly act?: Act,
  ) {
    this.depth = parent ? parent.depth + 1 : 0;
  }
}

/** What one act does to a node in one state. */
export interface Outcome {
  readonly from: Local;
  readonly act: Act;
  readonly next: Local;
  readonly sent: readonly Mail[];
  /** For each wait of `next`: its index among those of `from`, unless it is new. */
  readonly waits: readonly (number | NewWait)[];
  /** The states that the node passes through on the way. They are judged, but nothing else happens in them. */
  readonly passing: readonly (StepSoFar & { readonly local: Local })[];
  /** Undefined if no code ran. */
  readonly step: Omit<StepView, 'sent'> | undefined;
  /** If the node's code threw, or never returned. */
  readonly failure: Violation | undefined;
  /** What each `choose` picked. */
  readonly chosen: readonly unknown[];
  /** Whether it drew a random number, of which only some values are tried. */
  readonly isSampled: boolean;
  readonly rejects: number;
  /** Whether its machine had no transition for the event, or none whose guard passed. */
  readonly isRefused: boolean;
  /** The nodes whose watch it gave up, and those whose watch it began. */
  readonly unwatched: readonly number[];
  readonly watched: readonly number[];
  readonly covered: readonly (State | Transition)[];
  /** The names of the promise actors that it started. */
  readonly promises: readonly string[];
}

export function changesNothing({ from, next, sent, passing, failure, rejects, unwatched }: Outcome): boolean {
  return next === from && sent.length + passing.length + rejects + unwatched.length === 0 && !failure;
}
