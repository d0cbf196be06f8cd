// Calls the scenario's functions on the states of a proof, and learns from what they read.

import { isInputError } from '../../base/errors.ts';
import { Audit } from '../../checks/audit.ts';
import { Evaluator } from '../../checks/evaluator.ts';
import { Read, Reads } from '../../checks/reads.ts';
import type { Plan } from '../../model/plan.ts';
import type { Predicate, PropertyData } from '../../model/properties.ts';
import { neverAnswers, timed } from '../../run/watchdog.ts';
import type { Local } from '../nodes/local.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import { type Refinements, StartOver, startOver } from '../refinements.ts';
import type { Observation } from './observers.ts';
import type { ProofSource } from './source.ts';
import type { SeenStep } from './steps.ts';

/** A state of the system as the scenario's functions see it, and the step that led to it. */
export interface Scene {
  readonly nodes: readonly Local[];
  readonly observation: Observation;
  readonly step: SeenStep | undefined;
  /** The obligations that are open, a bit each. */
  readonly owed: number;
  /** Whether it is in the middle of a step. */
  readonly isPassing?: boolean;
}

/** A property, for one node if it has `each`, and else for -1. */
export interface Case {
  readonly property: PropertyData;
  readonly node: number;
}

/** Cases that are judged together, and the nodes that they have been seen to read. */
export interface Cases {
  readonly cases: readonly Case[];
  readonly reads: number[];
}

/** So many evaluations are audited for changes to what they read, and then one in so many. */
const AUDIT_FIRST = 200;
const AUDIT_EVERY = 1024;

/** What some code that threw has answered. */
export const THROWN = Symbol('thrown');

export function casesOf({ byId }: Plan, properties: readonly PropertyData[]): Case[] {
  return properties.flatMap((property) =>
    (property.each?.map((id) => byId.get(id)!.index) ?? [-1]).map((node) => ({ property, node })),
  );
}

export class Asker {
  readonly reads = new Reads(true);
  readonly evaluator: Evaluator;
  private readonly observedAtFirst: number;
  private evaluations = 0;
  private isPassing = false;

  constructor(
    readonly source: ProofSource,
    private readonly refinements: Refinements,
    private readonly symmetry: Symmetry,
  ) {
    this.evaluator = new Evaluator(source, this.reads);
    this.observedAtFirst = refinements.observed.size;
  }

  show({ nodes, isPassing = false }: Pick<Scene, 'nodes' | 'isPassing'>, states: readonly unknown[]): void {
    this.isPassing = isPassing;
    this.source.shown = nodes;
    this.source.observerStates = states;
  }

  /** Asks one predicate of a case, which is shown only its own node's steps. `harmless` is the answer without consequences. */
  ask({ property, node }: Case, predicate: Predicate, step: SeenStep | undefined, harmless: boolean): unknown {
    const asking = (): unknown => {
      this.reads.begin(property, node);
      return this.evaluator.callPassing(predicate, harmless);
    };
    this.source.step = node < 0 || node === step?.node ? step?.view : undefined;
    // An audit has an evaluation of its own, because it reads all of a step.
    const isAudited = ++this.evaluations <= AUDIT_FIRST || this.evaluations % AUDIT_EVERY === 0;
    if (isAudited && this.source.shown.length > 0) this.evaluate(asking, new Audit());
    return this.evaluate(asking);
  }

  evaluate(question: () => unknown, audit?: Audit): unknown {
    const { evaluator } = this;
    const evaluating = (): unknown => {
      let [answer, thrown]: unknown[] = [];
      evaluator.enter(audit);
      this.reads.isPassing = this.isPassing;
      try {
        answer = question();
      } catch (error) {
        [answer, thrown] = [THROWN, error];
      }
      const mistake = evaluator.leave() ?? thrown;
      if (isInputError(mistake)) throw mistake;
      return answer;
    };
    this.source.missing = undefined;
    return timed(evaluating, () => {
      throw neverAnswers(evaluator.asking!, this.source.plan.limits.stepMs);
    });
  }

  /**
   * Acts on what the last function read, and returns the nodes among that. It starts over if that was assumed not to
   * matter. `subject` is as in `Refinements.unjudged`, and `own` is the node that it was judged for.
   */
  learn(group: Cases, subject: string | number, own = -1): number[] {
    const { reads, refinements, symmetry } = this;
    const { missing, shown } = this.source;
    if (missing !== undefined) startOver(() => refinements.unjudged.set(subject, missing));
    if (refinements.observed.size > this.observedAtFirst) throw new StartOver();
    if (reads.has(Read.hidden) && !refinements.postponesStarts && shown.some(({ phase }) => phase === 'unstarted'))
      startOver(() => (refinements.postponesStarts = true));
    if (this.evaluator.asked.readsChildren && !refinements.readsChildren)
      startOver(() => (refinements.readsChildren = true));
    if (reads.has(Read.incarnation) && !refinements.countsStarts) startOver(() => (refinements.countsStarts = true));
    if (reads.has(Read.sent) && !refinements.readsSent) startOver(() => (refinements.readsSent = true));
    if (reads.has(Read.step) && typeof subject === 'string' && !refinements.readsStep.has(subject))
      startOver(() => refinements.readsStep.add(subject));
    const nodes = [...new Set(reads.has(Read.ownNode) ? [own, ...reads.others] : reads.others)];
    if (nodes.some((node) => !group.reads.includes(node)))
      group.reads.push(...symmetry.spread(nodes).filter((node) => !group.reads.includes(node)));
    return nodes;
  }
}
