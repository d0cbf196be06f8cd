// Runs the scenario's predicates and observers on one view of the world. A run, a proof and a story each have one.

import { type InputError, isInputError } from '../base/errors.ts';
import { type Host, type Scope, START_DATE } from '../model/host.ts';
import { notAnAnswer, type PropertyData } from '../model/properties.ts';
import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { World } from '../model/world.ts';
import { running } from '../platform/scope.ts';
import type { Audit } from './audit.ts';
import { nameOf, OBSERVER, Read, Reads } from './reads.ts';
import type { WorldSource } from './source.ts';
import { AskedNames } from './child-view.ts';
import { LiveWorld } from './view.ts';

/** Whether a property's predicate has answered true. An answer that its kind does not allow is a mistake. */
export function isTrue(property: PropertyData, answer: unknown): boolean {
  if (typeof answer === 'boolean') return answer;
  if ((answer ?? undefined) === undefined && !PROPERTY_KINDS[property.kind].isInvariant) return false;
  throw notAnAnswer(nameOf(property), answer);
}

/** As a `Scope`, it is where those functions get the time and random numbers from. */
export class Evaluator<Source extends WorldSource = WorldSource> implements Scope {
  readonly host = undefined;
  readonly world: World;
  readonly asked = new AskedNames();
  private outer: Scope | undefined = undefined;

  constructor(
    readonly source: Source,
    readonly reads = new Reads(),
  ) {
    this.world = new LiveWorld(source, this.asked, reads);
  }

  /** The name of the function that is running, if any. */
  get asking(): string | undefined {
    const { reader } = this.reads;
    return reader && nameOf(reader);
  }

  /** Makes itself the scope of all that runs until `leave`. With an audit, it watches the data that is read till then. */
  enter(audit: Audit | undefined): void {
    this.outer = running.scope;
    running.scope = this;
    this.reads.audit = audit;
  }

  /** Returns the mistake, if the audit shows that the world was changed. */
  leave(): InputError | undefined {
    const { reads } = this;
    const mistake = reads.audit?.mistake();
    reads.audit = undefined;
    reads.isPassing = false;
    reads.end();
    running.scope = this.outer;
    return mistake;
  }

  /** Calls a predicate of the property that `reads` has begun, for that property's node. */
  call<T>(predicate: (world: World, id: string) => T): T {
    const { own } = this.reads;
    return predicate(this.world, (own < 0 ? undefined : this.source.plan.nodes[own].id)!);
  }

  /**
   * The same, in the middle of a step. One that asks for what is not shown then is taken to answer `harmless`, and so is
   * one that throws for lack of a `step`.
   */
  callPassing(predicate: (world: World, id: string) => unknown, harmless: boolean): unknown {
    const { reads } = this;
    reads.flags &= ~Read.hidden;
    try {
      const answer = this.call(predicate);
      return reads.has(Read.hidden) ? harmless : answer;
    } catch (error) {
      const lacksStep = reads.isPassing && reads.has(Read.step) && !this.source.step && !isInputError(error);
      if (lacksStep || reads.has(Read.hidden)) return harmless;
      throw error;
    }
  }

  /** Shows the world to the observer with some index. */
  update(index: number, state: unknown): void {
    const observer = this.source.plan.system.observers![index];
    this.reads.begin(OBSERVER, -1);
    if (this.reads.isPassing) this.callPassing((world) => observer.update(state, world), true);
    else observer.update(state, this.world);
  }

  // A predicate that asks `Date` or `performance` gets the time of a node whose clock is true.

  wallNow(): number {
    return START_DATE + Math.floor(this.world.now);
  }

  monotonicNow(): number {
    return Number(this.world.now);
  }

  timeOrigin(): number {
    return START_DATE;
  }

  random(): number {
    return this.source.random();
  }

  hosts(): Host[] {
    return this.source.hosts();
  }

  noteChildRead(): void {
    this.asked.readsChildren = true;
  }

  noteAsked(...question: Parameters<AskedNames['noteChild']>): void {
    this.asked.noteChild(...question);
  }
}
