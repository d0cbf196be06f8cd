// What the scenario's properties, observers and `when` make of the states of a proof.

import { InputError, messageOf } from '../../base/errors.ts';
import type { CrashFault } from '../../faults/crash.ts';
import type { Plan } from '../../model/plan.ts';
import { notAnAnswer, type PropertyData } from '../../model/properties.ts';
import type { Refinements } from '../refinements.ts';
import type { Local, Outcome } from '../nodes/local.ts';
import type { Locals } from '../nodes/locals.ts';
import type { Independence } from '../reduce/independence.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import { Answers } from './answers.ts';
import { Asker, THREW } from './asker.ts';
import { type Observation, Observers } from './observers.ts';
import { type SeenStep, Steps } from './steps.ts';
import { View } from './view.ts';

/** A state of the system as the scenario's functions see it, and the step that led to it. */
export interface Scene {
  readonly nodes: readonly Local[];
  readonly observation: Observation;
  readonly step: SeenStep | undefined;
  readonly inFlight: number;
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

export const NO_OBSERVER_THROWS = 'no observer throws';

/** It is made once, since its stack would cost more than all else. */
const TOUCHED = new Error('It depends on the state.');

export class Judge {
  /** Those that are judged in each state, after each step, and where nothing more can happen. */
  readonly ofStates: Cases;
  readonly ofSteps: Cases;
  readonly ofEnds: Cases;
  /** It has no cases, but what the observers read. */
  readonly ofObservers: Cases = { cases: [], reads: [] };
  /** The `reachable` properties that have been true. */
  readonly reached = new Set<string>();
  readonly view: View;
  readonly observers: Observers;
  readonly first: Observation;
  /** By node. */
  readonly idleSteps: readonly SeenStep[];
  readonly asker: Asker;
  private readonly steps: Steps;
  private readonly observations = new Answers<Observation>();
  private readonly kept: readonly number[];

  constructor(
    private readonly plan: Plan,
    locals: Locals,
    private readonly refinements: Refinements,
    private readonly symmetry: Symmetry,
    private readonly independence: Independence,
  ) {
    const { standIn } = locals.describer;
    this.observers = new Observers(plan.system.observers ?? [], refinements, standIn);
    this.view = new View(plan, locals, this.observers);
    this.steps = new Steps(plan, this.view, standIn);
    this.idleSteps = plan.nodes.map(({ index }) => this.steps.idle(index));
    this.kept = this.observers.kept;
    this.asker = new Asker(this.view, this.observers, refinements);
    const casesOf = (isMeant: (property: PropertyData) => boolean): Cases => ({
      reads: [],
      cases: plan.properties
        .filter((property) => !refinements.timed.has(property.name) && isMeant(property))
        .flatMap((property) =>
          (property.each?.map((id) => plan.byId.get(id)!.index) ?? [-1]).map((node) => ({ property, node })),
        ),
    });
    const isAlways = ({ kind }: PropertyData): boolean => kind === 'safety' || kind === 'reachable';
    this.ofStates = casesOf((property) => isAlways(property) && !refinements.readsStep.has(property.name));
    this.ofSteps = casesOf((property) => isAlways(property) && refinements.readsStep.has(property.name));
    this.ofEnds = casesOf(({ kind }) => kind === 'termination');
    const states = this.observers.list.map((observer, index) =>
      this.kept.includes(index) ? observer.start() : undefined,
    );
    this.first = this.observers.freeze(states, [], this.view);
    symmetry.relate(this.first, symmetry.imagesOf(this.first));
  }

  get hasObservers(): boolean {
    return this.kept.length > 0;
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
    const { view, refinements, plan } = this;
    this.asker.show(scene, scene.observation.states);
    for (const { property, node } of group.cases) {
      const { name, kind, goal } = property;
      if (kind === 'reachable' && this.reached.has(name)) continue;
      view.step = node < 0 || node === scene.step?.node ? scene.step?.view : undefined;
      const answer = this.asker.ask(`Property "${name}"`, () => goal(view.world, plan.nodes[node]?.id));
      if (view.noted.step && group === this.ofStates) this.asker.learn(() => refinements.readsStep.add(name));
      this.learnReads(group, name);
      if (answer === THREW) return name;
      if (typeof (kind === 'safety' ? answer : (answer ?? false)) !== 'boolean')
        throw notAnAnswer(`Property "${name}"`, answer);
      if (kind !== 'reachable' && answer !== true) return name;
      if (kind === 'reachable' && answer) this.reached.add(name);
    }
    return undefined;
  }

  /** What the observers make of a scene. Returns nothing if one throws. Until `isReady`, they are shown no step. */
  observe(scene: Scene, isReady: boolean): Observation | undefined {
    const { observers, view } = this;
    const { observation, step } = scene;
    if (!isReady) return observers.freeze(observation.states, [...observation.unseen, step!], view);
    const question = `${observation.id} ${step?.id} ${scene.inFlight}`;
    const known = this.observations.get(question, scene.nodes);
    if (known) return known;
    const read = new Set<number>();
    const states = observers.thaw(observation);
    this.asker.show(scene, states);
    for (const seen of [...observation.unseen, step]) {
      view.step = seen?.view;
      for (const index of this.kept) {
        const answer = this.update(index, states[index]);
        this.learnReads(this.ofObservers, index);
        if (answer === THREW) return undefined;
        for (const node of view.nodesRead) read.add(node);
      }
    }
    const next = observers.freeze(states, [], view);
    this.observations.set(question, scene.nodes, read, next);
    return next;
  }

  private update(index: number, state: unknown): unknown {
    const { observers } = this;
    observers.isUpdating = true;
    try {
      return this.asker.ask('An observer', () => observers.list[index].update(state, this.view.world));
    } finally {
      observers.isUpdating = false;
    }
  }

  /** Whether a step that changes no node might still change an observer or a property, in some state. */
  isSeen(outcome: Outcome): boolean {
    const step = this.seesSteps && this.steps.of(outcome);
    if (!step) return false;
    const { view, observers, plan, refinements } = this;
    let isTouched = false;
    const touch = (): never => {
      isTouched = true;
      throw TOUCHED;
    };
    // Every trap of this handler is `touch`.
    const state = new Proxy({}, new Proxy({}, { get: () => touch }));
    this.asker.show({ nodes: [], inFlight: 0 }, []);
    const dependsOnState = (answer: unknown): boolean => {
      const { inFlight, missing } = view.noted;
      return isTouched || answer === THREW || view.nodesRead.length > 0 || observers.wasRead || inFlight || !!missing;
    };
    view.step = step.view;
    if (this.kept.some((index) => dependsOnState(this.update(index, state)))) {
      if (refinements.idleSteps === 'seen' || step.view.emitted.length > 0) return true;
      if (refinements.idleSteps === 'unseen') this.asker.learn(() => (refinements.idleSteps = 'tested'));
    }
    isTouched = false;
    return this.ofSteps.cases.some(({ property: { name, kind, goal }, node }) => {
      if (node >= 0 && node !== step.node) return false;
      const answer = this.asker.ask(`Property "${name}"`, () => goal(view.world, plan.nodes[node]?.id));
      return dependsOnState(answer) || (kind === 'safety') !== (answer === true);
    });
  }

  /** Starts over unless the observers stay as they are in a scene, whichever node ignores a message. */
  testIdleSteps(scene: Scene): void {
    for (const image of this.imagesOf(scene))
      for (const step of this.idleSteps)
        if (this.observe({ ...image, step }, true) !== image.observation)
          this.asker.learn(() => (this.refinements.idleSteps = 'seen'));
  }

  /** Whether `faults.crash.when` may be true. If it needs what a proof does not have, it is taken to be. */
  allows(fault: CrashFault, scene: Scene): boolean {
    const { view, observers } = this;
    const who = 'faults.crash.when';
    this.asker.show(scene, scene.observation.states);
    view.step = scene.step?.view;
    const answer = this.asker.ask(who, () => this.plan.faults.crash!.when!(view.world, fault));
    if (view.noted.missing ?? observers.refused) return true;
    if (view.noted.step && !this.refinements.crashReadsStep)
      this.asker.learn(() => (this.refinements.crashReadsStep = true));
    this.asker.learnFrom(who);
    if (answer === THREW)
      throw new InputError(`${who} threw: ${messageOf(this.asker.thrown)}`, { cause: this.asker.thrown });
    if (typeof (answer ?? false) !== 'boolean') throw notAnAnswer(who, answer);
    return answer === true;
  }

  /** Acts on what the last function read. `subject` is the name of its property, or the index of its observer. */
  private learnReads(group: Cases, subject: string | number): void {
    const { view, symmetry } = this;
    this.asker.learnFrom(subject);
    const { nodesRead } = view;
    if (nodesRead.some((node) => !group.reads.includes(node)))
      group.reads.push(...symmetry.spread(nodesRead).filter((node) => !group.reads.includes(node)));
    // In a state in which nothing more can happen, the order of the steps before it is of no account.
    if (nodesRead.length > 1 && group !== this.ofEnds)
      for (const swap of symmetry.swaps) this.independence.join(nodesRead.map((node) => swap[node]));
  }
}
