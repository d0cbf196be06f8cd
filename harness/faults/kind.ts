// What a kind of fault has to say for itself. See "Adding a fault kind" in the architecture page.

import { z } from 'zod';
import type { Range } from '../base/range.ts';
import type { FaultKind, FaultKinds, FaultOf, Moment } from '../model/fault.ts';
import type { System } from '../model/system.ts';
import type { Episode } from '../model/trace.ts';
import type { Machines } from '../model/world.ts';
import type { Message } from '../world/due.ts';
import type { Strike } from '../world/fault-log.ts';
import type { SimPromise } from '../world/promise.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import type { Aim, Guess, Place } from './aim.ts';

type SettingOf<Name extends FaultKind> = FaultKinds<Machines>[Name]['setting'];

/** The field of a fault that says how long it lasts, and the range that the scenario gives for it. */
export interface Length {
  readonly field: string;
  readonly range: Range;
}

interface Span {
  readonly node: string;
  readonly peers: readonly string[];
  readonly at: Moment;
  readonly length: number;
}

/** The kinds for which `prove/` has moves. No other can claim to. */
export type KindWithMoves =
  'crash' | 'duplicate' | 'reject' | 'drop' | 'delay' | 'stall' | 'pause' | 'partition' | 'drift' | 'jump';

/**
 * What a kind of fault means to `prove`. One without moves is `refused`: no proof of a scenario that declares it holds,
 * and the report gives the reason after "faults.x is declared, and".
 */
type InProof<Name extends FaultKind> = Name extends KindWithMoves
  ? { readonly is: 'tried' }
  : { readonly is: 'refused'; readonly because: string };

interface Common<Name extends FaultKind, F, Setting> {
  readonly name: Name;

  /** The schema of its entry under a scenario's `faults`, beside `max`, `nodes` and `when`. */
  readonly setting: z.ZodRawShape;
  /** The keys of that entry, beside `nodes`, that may list nodes. */
  readonly nodeLists?: readonly string[];
  /** What else is wrong with a scenario that declares it, if anything. */
  mistakeIn?(system: System): string | undefined;

  /** The schema of a fault in a schedule, beside `kind`. */
  readonly fields: z.ZodRawShape;
  /** The nodes that a fault strikes. */
  victims(fault: F): readonly string[];
  /** Any other nodes that it names. */
  bystanders?(fault: F): readonly string[];
  length?(fault: F, setting: Setting): Length | undefined;
  /** Whether a setting allows a fault, apart from its victims and its length. */
  fits?(fault: F, setting: Setting): boolean;

  /** How often the guided search proposes it, where 1 is ordinary. A kind that can be aimed in more ways gets more. */
  readonly weight: number;
  /** One fault, or a burst of up to `room`; none if the run has no place for it. */
  propose(aim: Aim, setting: Setting, room: number): F[];
  /** A random one, for `scheduleArbitrary`. */
  guess(guess: Guess, setting: Setting): F;
  /** Those that an exhaustive search tries at one place. */
  placements(place: Place, setting: Setting): Iterable<F>;
  /** For shrinking: plainer forms of a fault. Earlier and shorter ones are tried anyway. */
  simpler?(fault: F, setting: Setting): Iterable<F>;
  /** For shrinking: faults that could do the work of several others, which concern a `node` and its `peers` for a time. */
  covering?(span: Span, setting: Setting): F[];

  readonly inProof: InProof<Name>;

  /** The fault in words. `strike` is given if it has struck. */
  describe(fault: F, strike?: Strike): string;
}

/** It is there from the start of the run, and never counts as active. */
interface FromStart<F> {
  readonly strikes: 'from the start';
  /** Why it cannot take effect, if so. */
  obstacle(run: RunState, fault: F): string | undefined;
  start(run: RunState, fault: F): void;
}

/** It starts at a time or at a step. If it has a length it ends that much later, and otherwise at once. */
interface AtMoment<F> {
  readonly strikes: 'at a moment';
  obstacle(run: RunState, fault: F): string | undefined;
  /** `step` is the one that it strikes in, if any. */
  start(run: RunState, fault: F, strike: Strike, step: Step | undefined): void;
  duration?(fault: F): number | undefined;
  /** Undoes it, and sees to it that the strike ends. */
  end?(run: RunState, fault: F, strike: Strike): void;
  /** Its words in a story and in the viewer. */
  episode(fault: F, strike?: Strike): Episode;
}

/** It strikes one message as that leaves. */
interface OnMessage<F> {
  readonly strikes: 'a message';
  /** Whether it can strike a message that another fault has struck. */
  readonly stacks?: boolean;
  /** Whether it is something that only a network does, and a browser never to the messages between its pages. */
  readonly needsNetwork?: boolean;
  strike(run: RunState, fault: F, message: Message): void;
  /** What it does to a message that a script has been holding. */
  strikeHeld(run: RunState, strike: Strike, message: Message): void;
}

/** It strikes one promise actor: as that starts, or when its body has settled. */
interface OnPromise<F> {
  readonly strikes: 'a promise';
  strikesAtStart(fault: F): boolean;
  obstacle(promise: SimPromise): string | undefined;
  /** Returns the strike. If that is still active, it ends when the result is due. */
  strike(run: RunState, fault: F, promise: SimPromise): Strike;
  /** What became of the actor, to follow its name in a story. */
  effect(fault: F): string;
}

export type Kind<Name extends FaultKind = FaultKind, F = FaultOf<Name>> = Common<Name, F, SettingOf<Name>> &
  (FromStart<F> | AtMoment<F> | OnMessage<F> | OnPromise<F>);
