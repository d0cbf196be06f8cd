import type { AnyEventObject } from 'xstate';
import type { Outcome, PageData, PageMachine, PageMessage, PageMoment, Span, Update } from '../data.ts';
import { apply } from '../patch.ts';
import { countBefore } from './sorted.ts';

/** An actor's context is kept after every so many of its updates, and patched forward from there. */
const CHECKPOINT = 128;

export interface Moment extends PageMoment {
  /** Its place among all moments. */
  readonly index: number;
}

/** An actor as its last update up to some moment left it, and as it was before that. */
export interface ActorState {
  readonly moment: Moment;
  readonly outcome: Outcome;
  readonly context: unknown;
  readonly before: { readonly outcome: Outcome; readonly context: unknown } | undefined;
}

interface History {
  readonly moments: Moment[];
  readonly updates: Update[];
  readonly checkpoints: unknown[];
}

function push<Key, T>(lists: Map<Key, T[]>, key: Key, item: T): void {
  if (lists.has(key)) lists.get(key)!.push(item);
  else lists.set(key, [item]);
}

/** Looks things up in the run. An actor is known by its index in `actors`. */
export class Run {
  readonly moments: readonly Moment[];
  readonly ofStep: readonly Moment[];
  /** Where each fault is to be seen. */
  readonly ofFault: readonly Moment[];
  private readonly histories: History[];
  private readonly actors = new Map<string, number[]>();
  private readonly sends = new Map<number, PageMessage[]>();

  constructor(readonly data: PageData) {
    this.moments = data.moments.map((moment, index) => Object.assign(moment, { index }));
    this.ofStep = this.moments.filter(({ kind }) => kind === 'step');
    this.ofFault = data.faults.map(({ moment }) => this.moments[moment]);
    const bases = data.bases.map((patch) => apply(undefined, patch));
    this.histories = data.actors.map(({ base }) => ({ moments: [], updates: [], checkpoints: [bases[base ?? -1]] }));
    data.actors.forEach(({ node }, actor) => push(this.actors, node, actor));
    for (const moment of this.moments) {
      for (const update of moment.updates ?? []) {
        this.histories[update[0]].moments.push(moment);
        this.histories[update[0]].updates.push(update);
      }
    }
    for (const message of data.messages) push(this.sends, message.sentBy, message);
  }

  /** What a step sent, the duplicates that the network made of it, and the promise actors that it started. */
  sentBy(step: number): readonly PageMessage[] {
    return this.sends.get(step) ?? [];
  }

  sender({ sentBy }: PageMessage): string {
    return this.data.steps[sentBy].node;
  }

  received(step: number): PageMessage | undefined {
    return this.data.messages[this.data.steps[step].message ?? -1];
  }

  event(step: number): AnyEventObject {
    return apply(undefined, this.data.steps[step].event ?? this.received(step)!.event) as AnyEventObject;
  }

  /** A node's root, and then its other actors. */
  actorsOf(node: string): readonly number[] {
    return this.actors.get(node)!;
  }

  /** An actor's logic. A child that has not started has none. */
  machine(actor: number, outcome: Outcome | undefined): PageMachine | undefined {
    return this.data.machines[outcome?.machine ?? this.data.rootMachines[actor]];
  }

  /** Undefined before the actor starts. */
  outcome(actor: number, moment: Moment): Outcome | undefined {
    return this.data.outcomes[this.histories[actor].updates[this.updatesBy(actor, moment) - 1]?.[1]];
  }

  state(actor: number, moment: Moment): ActorState | undefined {
    const { moments, updates } = this.histories[actor];
    const last = this.updatesBy(actor, moment) - 1;
    if (last < 0) return undefined;
    const [outcome, earlier] = [this.data.outcomes[updates[last][1]], this.context(actor, last)];
    const before = outcome.isNew ? undefined : { outcome: this.data.outcomes[updates[last - 1][1]], context: earlier };
    return { moment: moments[last], outcome, context: apply(earlier, updates[last][2]), before };
  }

  /** The lasting faults that a node is under. */
  troubles(node: string, { index }: Moment): Span[] {
    return this.data.spans.filter(({ nodes, from, to }) => from <= index && index < to && nodes.includes(node));
  }

  private updatesBy(actor: number, { index }: Moment): number {
    return countBefore(this.histories[actor].moments, (own) => own.index <= index);
  }

  /** An actor's context after so many of its updates. */
  private context(actor: number, amount: number): unknown {
    const { updates, checkpoints } = this.histories[actor];
    const nearest = Math.min(Math.floor(amount / CHECKPOINT), checkpoints.length - 1);
    let context = checkpoints[nearest];
    for (let i = nearest * CHECKPOINT; i < amount; i++) {
      context = apply(context, updates[i][2]);
      if (i + 1 === checkpoints.length * CHECKPOINT) checkpoints.push(context);
    }
    return context;
  }
}
