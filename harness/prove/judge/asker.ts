// Runs one function of the scenario, and learns from what it reads.

import { isInputError } from '../../base/errors.ts';
import { realMs } from '../../base/real-time.ts';
import { Audit } from '../../checks/audit.ts';
import { running } from '../../platform/scope.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import type { Observers } from './observers.ts';
import type { View } from './view.ts';

/** So many evaluations are audited for changes to what they read, and then one in so many. */
const AUDIT_FIRST = 200;
const AUDIT_EVERY = 1024;
/** What some code that threw has answered. */
export const THREW = Symbol('threw');

export class Asker {
  /** The name of the function that is running, and when it began, in real time. */
  asking: string | undefined = undefined;
  askedAt = 0;
  /** What the last one threw. */
  thrown: unknown = undefined;
  private evaluations = 0;
  private readonly observedAtFirst: number;

  constructor(
    private readonly view: View,
    private readonly observers: Observers,
    private readonly refinements: Refinements,
  ) {
    this.observedAtFirst = refinements.observed.size;
  }

  show({ nodes, inFlight }: Pick<View, 'nodes' | 'inFlight'>, states: readonly unknown[]): void {
    this.view.nodes = nodes;
    this.view.inFlight = inFlight;
    this.observers.shown = states;
  }

  ask(who: string, question: () => unknown): unknown {
    const { view, observers } = this;
    const isAudited = ++this.evaluations <= AUDIT_FIRST || this.evaluations % AUDIT_EVERY === 0;
    const audit =
      isAudited && view.nodes.length > 0
        ? Object.assign(new Audit(), { reader: who.replace(/^\w/, (first) => first.toLowerCase()) })
        : undefined;
    view.begin();
    observers.wasRead = false;
    observers.refused = undefined;
    this.asking = who;
    this.askedAt = realMs();
    if (audit) this.audit(audit, question);
    const answer = this.evaluate(question);
    this.asking = undefined;
    return answer;
  }

  /** It has an evaluation of its own, because it reads all of a step and of an observer's state. */
  private audit(audit: Audit, question: () => unknown): void {
    const { view, observers } = this;
    if (observers.isUpdating) return;
    view.reads.audit = audit;
    this.evaluate(question);
    view.reads.audit = undefined;
    const mistake = audit.mistake();
    if (mistake) throw mistake;
    view.begin();
  }

  private evaluate(question: () => unknown): unknown {
    running.scope = this.view;
    try {
      return question();
    } catch (error) {
      if (isInputError(error)) throw error;
      this.thrown = error;
      return THREW;
    } finally {
      running.scope = undefined;
    }
  }

  learn(refinement: () => unknown): never {
    refinement();
    throw new StartOver();
  }

  /** Acts on what the last function read. `subject` is the name of its property, or the index of its observer. */
  learnFrom(subject: string | number): void {
    const { view, refinements, observers } = this;
    const { missing = observers.refused, incarnation, inFlight, sent } = view.noted;
    if (missing !== undefined) this.learn(() => refinements.timed.set(subject, missing));
    if (refinements.observed.size > this.observedAtFirst) throw new StartOver();
    if (incarnation && !refinements.countsStarts) this.learn(() => (refinements.countsStarts = true));
    if (inFlight && !refinements.readsInFlight) this.learn(() => (refinements.readsInFlight = true));
    if (sent && !refinements.readsSent) this.learn(() => (refinements.readsSent = true));
  }
}
