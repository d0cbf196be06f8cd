// What the scenario's properties, observers and `when` make of the states of a proof.

import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { Audit } from '../../checks/audit.ts';
import { Evaluator, isTrue } from '../../checks/evaluator.ts';
import { Read, type Reader, Reads } from '../../checks/reads.ts';
import { unreadError } from '../../checks/unread-error.ts';
import type { CrashFault } from '../../faults/crash.ts';
import { isMethodError } from '../../model/method-error.ts';
import type { Plan } from '../../model/plan.ts';
import { notAnAnswer, type PropertyData } from '../../model/properties.ts';
import { type KindRules, PROPERTY_KINDS } from '../../model/property-kinds.ts';
import { NO_OBSERVER_THROWS } from '../../model/violation.ts';
import { neverAnswers, timed } from '../../run/watchdog.ts';
import type { Local, Outcome } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Independence } from '../reduce/independence.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { Answers } from './answers.ts';
import { type Observation, Observers } from './observers.ts';
import { ProofSource } from './source.ts';
import { type SeenStep, Steps } from './steps.ts';

/** A state of the system as the scenario's functions see it, and the step that led to it. */
export interface Scene {
  readonly nodes: readonly Local[];
  readonly observation: Observation;
  readonly step: SeenStep | undefined;
  readonly inFlight: number;
  /** Whether it is in the middle of a step. */
  readonly isPassing?: boolean;
}

/** A property, for one node if it has `each`. */
interface Case {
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
class Thrown {
  constructor(readonly error: unknown) {}
}

/** It is made once, since its stack would cost more than all else. */
const TOUCHED = new Error('It depends on the state.');

function startOver(refine: () => unknown): never {
  refine();
  throw new StartOver();
}

export class Judge {
  /** Those that are judged in each state, after each step, and where nothing more can happen. */
  readonly ofStates: Cases;
  readonly ofSteps: Cases;
  readonly ofEnds: Cases;
  /** Those of states and steps together, for the middle of a step. Its `reads` include the observers'. */
  readonly ofPassing: Cases;
  /** It has no cases, but what the observers read. */
  readonly ofObservers: Cases = { cases: [], reads: [] };
  /** The `reachable` properties that have been true. */
  readonly reached = new Set<string>();
  readonly evaluator: Evaluator;
  readonly observers: Observers;
  readonly first: Observation;
  /** By node. */
  readonly idleSteps: readonly SeenStep[];
  private readonly source: ProofSource;
  private readonly reads = new Reads(true);
  private readonly steps: Steps;
  private readonly observations = new Answers<Observation>();
  private readonly kept: readonly number[];
  private readonly observedAtFirst: number;
  private evaluations = 0;
  private isPassing = false;

  constructor(
    private readonly plan: Plan,
    locals: Locals,
    private readonly refinements: Refinements,
    private readonly symmetry: Symmetry,
    private readonly independence: Independence,
  ) {
    const { standIn } = locals.describer;
    const { observers = [] } = plan.system;
    this.source = new ProofSource(plan, locals, refinements);
    this.evaluator = new Evaluator(this.source, this.reads);
    this.observers = new Observers(this.source, observers, refinements, standIn);
    this.steps = new Steps(plan, this.reads, standIn);
    this.idleSteps = plan.nodes.map(({ index }) => this.steps.idle(index));
    this.kept = this.observers.kept;
    this.observedAtFirst = refinements.observed.size;
    const casesOf = (states: KindRules['inProof'], readsStep = false): Cases => ({
      reads: [],
      cases: plan.properties
        .filter(({ kind, name }) => PROPERTY_KINDS[kind].inProof === states && !refinements.timed.has(name))
        .filter(({ name }) => refinements.readsStep.has(name) === readsStep)
        .flatMap((property) =>
          (property.each?.map((id) => plan.byId.get(id)!.index) ?? [-1]).map((node) => ({ property, node })),
        ),
    });
    this.ofStates = casesOf('every state');
    this.ofSteps = casesOf('every state', true);
    this.ofEnds = casesOf('end states');
    this.ofPassing = { reads: [], cases: [...this.ofStates.cases, ...this.ofSteps.cases] };
    const states = observers.map((observer, index) => (this.kept.includes(index) ? observer.start() : undefined));
    this.first = this.observers.freeze(states, []);
    symmetry.relate(this.first, symmetry.imagesOf(this.first));
  }

  get hasObservers(): boolean {
    return this.kept.length > 0 || this.refinements.methodsFail;
  }

  /** Whether steps count, and not only the states that they lead to. */
  get seesSteps(): boolean {
    return this.hasObservers || this.ofSteps.cases.length > 0;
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
    const { symmetry } = this;
    if (!symmetry.isOn) return [scene];
    const nodeImages = scene.nodes.map((local) => symmetry.imagesOf(local));
    const [observations, steps] = [symmetry.imagesOf(scene.observation), scene.step && symmetry.imagesOf(scene.step)];
    return symmetry.swaps.map((swap, index) => {
      const nodes = [...scene.nodes];
      for (const [node, images] of nodeImages.entries()) nodes[swap[node]] = images[index];
      return { nodes, observation: observations[index], step: steps?.[index], inFlight: scene.inFlight };
    });
  }

  /** The name of the first of some cases that a scene violates. */
  violated(group: Cases, scene: Scene): string | undefined {
    this.show(scene, scene.observation.states);
    for (const { property, node } of group.cases) {
      const { name, kind } = property;
      const isOptional = PROPERTY_KINDS[kind].ifFalse === 'nothing';
      if (this.reached.has(name)) continue;
      this.source.step = node < 0 || node === scene.step?.node ? scene.step?.view : undefined;
      const answer = this.ask(property, node, () => this.evaluator.callPassing(property.goal, !isOptional));
      if (this.reads.has(Read.step) && group === this.ofStates) startOver(() => this.refinements.readsStep.add(name));
      this.learnReads(group, name, node);
      if (answer instanceof Thrown) return name;
      const isMet = isTrue(property, answer);
      if (!isMet && !isOptional) return name;
      if (isMet && isOptional) this.reached.add(name);
    }
    return undefined;
  }

  /**
   * Judges the states that a step passes through. `scene` has the nodes after the step, and the observers and the
   * messages in flight before it sends. Returns what the observers have made of them, or the name of what is violated.
   */
  pass(scene: Scene, outcome: Outcome): Observation | string {
    const { ofPassing, ofObservers } = this;
    let { observation } = scene;
    for (const { local, sends, emits } of outcome.passing) {
      const nodes = scene.nodes.with(local.node, local);
      const inFlight = this.refinements.readsInFlight ? scene.inFlight + sends : 0;
      const shown = { nodes, inFlight, step: undefined, isPassing: true };
      const seen = (step: SeenStep | undefined): Observation | undefined =>
        this.kept.length > 0 ? this.observe({ ...shown, observation, step }, true) : observation;
      const now = seen(undefined);
      // As in a run, properties are shown observers that have heard of the step so far.
      const ahead = now && seen(this.steps.of(outcome, sends, emits));
      const property = ahead ? this.violated(ofPassing, { ...shown, observation: ahead }) : NO_OBSERVER_THROWS;
      if (property !== undefined) return property;
      observation = now!;
    }
    ofPassing.reads.push(...ofObservers.reads.filter((node) => !ofPassing.reads.includes(node)));
    return observation;
  }

  /** What the observers make of a scene. Returns nothing if one throws. Until `isReady`, they are shown no step. */
  observe(scene: Scene, isReady: boolean): Observation | undefined {
    const { observers } = this;
    const { observation, step } = scene;
    if (!isReady) return observers.freeze(observation.states, [...observation.unseen, step!]);
    const question = `${observation.id} ${step?.id} ${scene.inFlight} ${scene.isPassing}`;
    const known = this.observations.get(question, scene.nodes);
    if (known) return known;
    const read = new Set<number>();
    const states = observers.thaw(observation);
    this.show(scene, states);
    const unseen = scene.isPassing && !step ? observation.unseen : [];
    for (const seen of [...observation.unseen.slice(unseen.length), step]) {
      this.source.step = seen?.view;
      if (seen?.view.emitted.some(isMethodError) && this.hasUnreadError(seen, read)) return undefined;
      for (const index of this.kept) {
        const answer = this.update(index, states[index]);
        for (const node of this.learnReads(this.ofObservers, index, -1)) read.add(node);
        if (answer instanceof Thrown) return undefined;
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
    const { source, reads, refinements } = this;
    let isTouched = false;
    const touch = (): never => {
      isTouched = true;
      throw TOUCHED;
    };
    // Every trap of this handler is `touch`.
    const state = new Proxy({}, new Proxy({}, { get: () => touch }));
    const dependsOnState = (answer: unknown): boolean =>
      isTouched || answer instanceof Thrown || reads.has(~(Read.step | Read.sent)) || source.missing !== undefined;
    this.show({ nodes: [], inFlight: 0 }, []);
    source.step = step.view;
    if (this.kept.some((index) => dependsOnState(this.update(index, state)))) {
      if (refinements.idleSteps === 'seen' || step.view.emitted.length > 0) return true;
      if (refinements.idleSteps === 'unseen') startOver(() => (refinements.idleSteps = 'tested'));
    }
    isTouched = false;
    return this.ofSteps.cases.some(({ property, node }) => {
      if (node >= 0 && node !== step.node) return false;
      const answer = this.ask(property, node, () => this.evaluator.call(property.goal));
      return dependsOnState(answer) || (PROPERTY_KINDS[property.kind].ifFalse === 'nothing') === (answer === true);
    });
  }

  /** Starts over unless the observers stay as they are in a scene, whichever node ignores a message. */
  testIdleSteps(scene: Scene): void {
    for (const image of this.imagesOf(scene))
      for (const step of this.idleSteps)
        if (this.observe({ ...image, step }, true) !== image.observation)
          startOver(() => (this.refinements.idleSteps = 'seen'));
  }

  /** Whether `faults.crash.when` may be true. If it needs what a proof does not have, it is taken to be. */
  allows(fault: CrashFault, scene: Scene): boolean {
    const { source, refinements } = this;
    const who = 'faults.crash.when';
    this.show(scene, scene.observation.states);
    source.step = scene.step?.view;
    const answer = this.ask(who, -1, () => this.plan.faults.crash!.when!(this.evaluator.world, fault));
    if (source.missing !== undefined) return true;
    if (this.reads.has(Read.step) && !refinements.crashReadsStep) startOver(() => (refinements.crashReadsStep = true));
    this.refine(who);
    if (answer instanceof Thrown)
      throw new InputError(`${who} threw: ${messageOf(answer.error)}`, { cause: answer.error });
    if (typeof (answer ?? false) !== 'boolean') throw notAnAnswer(who, answer);
    return answer === true;
  }

  private show(
    { nodes, inFlight, isPassing = false }: Omit<Scene, 'observation' | 'step'>,
    states: readonly unknown[],
  ): void {
    this.isPassing = isPassing;
    this.source.shown = nodes;
    this.source.inFlight = inFlight;
    this.source.observerStates = states;
  }

  /** Adds the nodes that the answer depends on to `read`. A function that needs what a proof lacks reads no further. */
  private hasUnreadError({ view }: SeenStep, read: Set<number>): boolean {
    const unread = this.source.updating(() => this.evaluate(undefined, () => unreadError(this.evaluator, view)));
    this.source.missing = undefined;
    for (const node of this.learnReads(this.ofObservers, -1, -1)) read.add(node);
    return unread !== undefined;
  }

  private update(index: number, state: unknown): unknown {
    return this.source.updating(() => this.evaluate(undefined, () => this.evaluator.update(index, state)));
  }

  /** An audit has an evaluation of its own, because it reads all of a step. */
  private ask(reader: Reader, node: number, question: () => unknown): unknown {
    const asking = (): unknown => {
      this.reads.begin(reader, node);
      return question();
    };
    const isAudited = ++this.evaluations <= AUDIT_FIRST || this.evaluations % AUDIT_EVERY === 0;
    if (isAudited && this.source.shown.length > 0) this.evaluate(new Audit(), asking);
    return this.evaluate(undefined, asking);
  }

  private evaluate(audit: Audit | undefined, question: () => unknown): unknown {
    const { evaluator } = this;
    const evaluating = (): unknown => {
      let answer: unknown;
      evaluator.enter(audit);
      this.reads.isPassing = this.isPassing;
      try {
        answer = question();
      } catch (error) {
        answer = new Thrown(error);
      }
      const mistake = evaluator.leave() ?? (answer instanceof Thrown && answer.error);
      if (isInputError(mistake)) throw mistake;
      return answer;
    };
    this.source.missing = undefined;
    return timed(evaluating, () => {
      throw neverAnswers(evaluator.asking!, this.plan.limits.stepMs);
    });
  }

  /** Starts over if the last function read what was assumed not to matter. `subject` is as in `Refinements.timed`. */
  private refine(subject: string | number): void {
    const { reads, refinements } = this;
    const { missing } = this.source;
    if (missing !== undefined) startOver(() => refinements.timed.set(subject, missing));
    if (refinements.observed.size > this.observedAtFirst) throw new StartOver();
    if (
      reads.has(Read.hidden) &&
      !refinements.postponesStarts &&
      this.source.shown.some(({ phase }) => phase === 'unstarted')
    )
      startOver(() => (refinements.postponesStarts = true));
    if (this.evaluator.asked.readsChildren && !refinements.readsChildren)
      startOver(() => (refinements.readsChildren = true));
    if (reads.has(Read.incarnation) && !refinements.countsStarts) startOver(() => (refinements.countsStarts = true));
    if (reads.has(Read.inFlight) && !refinements.readsInFlight) startOver(() => (refinements.readsInFlight = true));
    if (reads.has(Read.sent) && !refinements.readsSent) startOver(() => (refinements.readsSent = true));
  }

  /** Acts on what the last function read, and returns the nodes among that. It was judged for the node `own`. */
  private learnReads(group: Cases, subject: string | number, own: number): number[] {
    const { reads, symmetry } = this;
    this.refine(subject);
    const nodes = [...new Set(reads.has(Read.ownNode) ? [own, ...reads.others] : reads.others)];
    if (nodes.some((node) => !group.reads.includes(node)))
      group.reads.push(...symmetry.spread(nodes).filter((node) => !group.reads.includes(node)));
    // In a state in which nothing more can happen, the order of the steps before it is of no account.
    if (nodes.length > 1 && group !== this.ofEnds)
      for (const swap of symmetry.swaps) this.independence.join(nodes.map((node) => swap[node]));
    return nodes;
  }
}
