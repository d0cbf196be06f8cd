// What the scenario's properties and observers make of the states of a proof.

import { isTrue } from '../../checks/evaluator.ts';
import { Read } from '../../checks/reads.ts';
import { unreadError } from '../../checks/unread-error.ts';
import { isMethodError } from '../../model/method-error.ts';
import type { Plan } from '../../model/plan.ts';
import type { Predicate, PropertyData } from '../../model/properties.ts';
import { PROPERTY_KINDS } from '../../model/property-kinds.ts';
import { NO_OBSERVER_THROWS } from '../../model/violation.ts';
import type { Outcome } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import { type Refinements, startOver } from '../refinements.ts';
import { Answers } from './answers.ts';
import { Asker, type Case, type Cases, casesOf, type Scene, THROWN } from './asker.ts';
import { isObligation, Obligations } from './obligations.ts';
import { type Observation, Observers } from './observers.ts';
import { HISTORIES, ProofSource } from './source.ts';
import { type SeenStep, Steps } from './steps.ts';

/** What comes of the states that a step passes through. */
export interface Passage {
  readonly observation: Observation;
  /** The obligations that are open after them, and those that were met in one. */
  readonly owed: number;
  readonly met: number;
}

/** It is made once, since its stack would cost more than all else. */
const TOUCHED = new Error('It depends on the state.');

const isOptional = ({ kind }: PropertyData): boolean => PROPERTY_KINDS[kind].ifFalse === 'nothing';

export class Judge {
  /** Those that are judged in each state, and after each step. */
  readonly ofStates: Cases;
  readonly ofSteps: Cases;
  /** The two together, for the middle of a step. Its `reads` include those of the observers and the obligations. */
  readonly ofPassing: Cases;
  /** It has no cases, but what the observers read. */
  readonly ofObservers: Cases = { cases: [], reads: [] };
  readonly obligations: Obligations;
  /** The `reachable` properties that have been true, and the others that have been triggered. */
  readonly exercised = new Set<string>();
  readonly asker: Asker;
  readonly observers: Observers;
  /** By node. */
  readonly idleSteps: readonly SeenStep[];
  private readonly source: ProofSource;
  private readonly steps: Steps;
  private readonly observations = new Answers<Observation>();
  private readonly kept: readonly number[];

  constructor(
    plan: Plan,
    properties: readonly PropertyData[],
    locals: Locals,
    private readonly refinements: Refinements,
    private readonly symmetry: Symmetry,
  ) {
    const { standIn } = locals.describer;
    const { observers = [] } = plan.system;
    this.source = new ProofSource(plan, locals, refinements);
    this.observers = new Observers(plan, properties, refinements, locals);
    const asker = (this.asker = new Asker(this.source, refinements, symmetry));
    this.steps = new Steps(plan, asker.reads, standIn);
    this.idleSteps = plan.nodes.map(({ index }) => this.steps.idle(index));
    this.kept = this.observers.kept;
    const cases = casesOf(plan, properties);
    const groupOf = (readsStep: boolean): Cases => ({
      reads: [],
      cases: cases.filter(
        ({ property }) => !isObligation(property) && refinements.readsStep.has(property.name) === readsStep,
      ),
    });
    this.ofStates = groupOf(false);
    this.ofSteps = groupOf(true);
    this.ofPassing = { reads: [], cases: [...this.ofStates.cases, ...this.ofSteps.cases] };
    const owing = cases.filter(({ property }) => isObligation(property));
    this.obligations = new Obligations(owing, asker, refinements, symmetry, this.exercised);
    const states = observers.map((observer, index) => (this.kept.includes(index) ? observer.start() : undefined));
    const first = this.observers.freeze(states, []);
    symmetry.relate(first, symmetry.imagesOf(first));
  }

  get hasObservers(): boolean {
    return this.kept.length > 0 || this.refinements.methodsFail;
  }

  /** Whether steps count, and not only the states that they lead to. */
  get seesSteps(): boolean {
    return this.hasObservers || this.ofSteps.cases.length > 0 || this.obligations.readsStep;
  }

  /** The step of an outcome that a run reaches, of which `sends` messages leave. */
  stepOf(outcome: Outcome, sends?: number): SeenStep | undefined {
    const { symmetry } = this;
    const [step, ...others] = symmetry.imagesOf(outcome).map((image) => this.steps.of(image, sends));
    if (step && symmetry.isOn && !symmetry.relate(step, [step, ...(others as SeenStep[])]))
      symmetry.fail('they emit different events, or send in another order');
    return step;
  }

  /** A scene as it is, and with the interchangeable nodes in each other's places. */
  imagesOf(scene: Scene): Scene[] {
    const { symmetry, obligations } = this;
    if (!symmetry.isOn) return [scene];
    const nodeImages = scene.nodes.map((local) => symmetry.imagesOf(local));
    const [observations, steps] = [symmetry.imagesOf(scene.observation), scene.step && symmetry.imagesOf(scene.step)];
    return symmetry.swaps.map((swap, index) => {
      const nodes = [...scene.nodes];
      for (const [node, images] of nodeImages.entries()) nodes[swap[node]] = images[index];
      const owed = obligations.imageOf(scene.owed, index);
      return { nodes, observation: observations[index], step: steps?.[index], owed };
    });
  }

  /** The name of the first of some cases that a scene violates. */
  violated(group: Cases, scene: Scene): string | undefined {
    const { asker, exercised } = this;
    asker.show(scene, scene.observation.states);
    for (const one of group.cases) {
      const { property } = one;
      const { name, goal } = property;
      if (exercised.has(name)) continue;
      const answer = asker.ask(one, goal, scene.step, !isOptional(property));
      asker.learn(group, name, one.node);
      if (answer === THROWN) return name;
      const isMet = isTrue(property, answer);
      if (!isMet && !isOptional(property)) return name;
      if (isMet && isOptional(property)) exercised.add(name);
    }
    return undefined;
  }

  /**
   * Judges the states that a step passes through. `scene` has the nodes after the step, and the observers and the
   * obligations before it. Returns the name of what is violated, if anything.
   */
  pass(scene: Scene, outcome: Outcome): Passage | string {
    const { ofPassing, ofObservers, obligations } = this;
    let { observation, owed } = scene;
    let met = 0;
    for (const { local, sends, emits } of outcome.passing) {
      const shown = { nodes: scene.nodes.with(local.node, local), step: undefined, owed, isPassing: true };
      const seen = (step: SeenStep | undefined): Observation | undefined =>
        this.kept.length > 0 ? this.observe({ ...shown, observation, step }, true) : observation;
      const now = seen(undefined);
      // As in a run, properties are shown observers that have heard of the step so far.
      const ahead = now && seen(this.steps.of(outcome, sends, emits));
      if (!ahead) return NO_OBSERVER_THROWS;
      const judged = { ...shown, observation: ahead };
      const after = this.violated(ofPassing, judged) ?? obligations.after(judged, 0);
      if (typeof after === 'string') return after;
      met |= (owed & ~after) | obligations.metDuring(judged, local.node);
      [observation, owed] = [now, after];
    }
    for (const node of [...ofObservers.reads, ...obligations.reads])
      if (!ofPassing.reads.includes(node)) ofPassing.reads.push(node);
    return { observation, owed, met };
  }

  /** What the observers make of a scene. Returns nothing if one throws. Until `isReady`, they are shown no step. */
  observe(scene: Scene, isReady: boolean): Observation | undefined {
    const { observers, asker } = this;
    const { observation, step } = scene;
    if (!isReady) return observers.freeze(observation.states, [...observation.unseen, step!]);
    const question = `${observation.id} ${step?.id} ${scene.isPassing}`;
    const known = this.observations.get(question, scene.nodes);
    if (known) return known;
    const read = new Set<number>();
    const states = observers.thaw(observation);
    asker.show(scene, states);
    const unseen = scene.isPassing && !step ? observation.unseen : [];
    for (const seen of [...observation.unseen.slice(unseen.length), step]) {
      this.source.step = seen?.view;
      if (seen?.view.emitted.some(isMethodError) && this.hasUnreadError(seen, read)) return undefined;
      for (const index of this.kept) {
        const answer = this.update(index, states[index]);
        for (const node of asker.learn(this.ofObservers, index)) read.add(node);
        if (answer === THROWN) return undefined;
      }
    }
    const next = observers.freeze(states, unseen);
    this.observations.set(question, scene.nodes, read, next);
    return next;
  }

  /** Whether a step that changes no node might still change an observer or a property, in some state. */
  isSeen(outcome: Outcome): boolean {
    const step = this.seesSteps && this.steps.of(outcome);
    if (!step) return false;
    if (step.view.emitted.some(isMethodError)) return true;
    const { source, asker, refinements } = this;
    let isTouched = false;
    const touch = (): never => {
      isTouched = true;
      throw TOUCHED;
    };
    // Every trap of this handler is `touch`.
    const state = new Proxy({}, new Proxy({}, { get: () => touch }));
    const dependsOnState = (answer: unknown): boolean =>
      isTouched || answer === THROWN || asker.reads.has(~(Read.step | Read.sent)) || source.missing !== undefined;
    asker.show({ nodes: [] }, []);
    source.step = step.view;
    if (this.kept.some((index) => dependsOnState(this.update(index, state)))) {
      if (refinements.idleSteps === 'seen' || step.view.emitted.length > 0) return true;
      if (refinements.idleSteps === 'unseen') startOver(() => (refinements.idleSteps = 'tested'));
    }
    isTouched = false;
    const mayMatter = (one: Case, predicate: Predicate | undefined, harmless: boolean): boolean => {
      if (!predicate || (one.node >= 0 && one.node !== step.node) || !refinements.readsStep.has(one.property.name))
        return false;
      const answer = asker.ask(one, predicate, step, harmless);
      return dependsOnState(answer) || (answer === true) !== harmless;
    };
    return (
      this.ofSteps.cases.some((one) => mayMatter(one, one.property.goal, !isOptional(one.property))) ||
      this.obligations.cases.some(
        (one) => mayMatter(one, one.property.when, false) || mayMatter(one, one.property.goal, false),
      )
    );
  }

  /** Starts over unless the observers stay as they are in a scene, whichever node ignores a message. */
  testIdleSteps(scene: Scene): void {
    for (const image of this.imagesOf(scene))
      for (const step of this.idleSteps)
        if (this.observe({ ...image, step }, true) !== image.observation)
          startOver(() => (this.refinements.idleSteps = 'seen'));
  }

  /** Adds the nodes that the answer depends on to `read`. A function that needs what a proof lacks reads no further. */
  private hasUnreadError({ view }: SeenStep, read: Set<number>): boolean {
    const { asker } = this;
    const unread = this.source.atAnyTime(() => asker.evaluate(() => unreadError(asker.evaluator, view)));
    this.source.missing = undefined;
    for (const node of asker.learn(this.ofObservers, -1)) read.add(node);
    return unread !== undefined;
  }

  private update(index: number, state: unknown): unknown {
    const { asker, source } = this;
    const updating = (): unknown => asker.evaluate(() => asker.evaluator.update(index, state));
    return HISTORIES.includes(source.plan.system.observers![index]) ? source.atAnyTime(updating) : updating();
  }
}
