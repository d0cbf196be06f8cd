// What a state owes: the `progress` and `tolerance` properties that have been triggered and not met since, and the
// `termination` properties that are false. Each case is one bit.

import { InputError } from '../../base/errors.ts';
import { isTrue } from '../../checks/evaluator.ts';
import { Read } from '../../checks/reads.ts';
import type { Predicate, PropertyData } from '../../model/properties.ts';
import { PROPERTY_KINDS } from '../../model/property-kinds.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import type { Refinements } from '../refinements.ts';
import { type Asker, type Case, type Cases, type Scene, THROWN } from './asker.ts';

const MAX_CASES = 30;

export function isObligation({ kind }: PropertyData): boolean {
  const { judged, ifFalse } = PROPERTY_KINDS[kind];
  return ifFalse === 'owed' || judged === 'at the end';
}

/** Only the timed search knows when faults end. */
export function followsFaults({ kind }: PropertyData): boolean {
  return PROPERTY_KINDS[kind].judged === 'when faults end';
}

export function needsTime(property: PropertyData): boolean {
  return property.within !== undefined || followsFaults(property);
}

export class Obligations implements Cases {
  readonly reads: number[] = [];
  readonly readsStep: boolean;
  private readonly afterFaults: number;
  /** By swap and case: the case that takes its place. */
  private readonly images: readonly (readonly number[])[];

  /** `exercised` gets the names of those that are triggered. */
  constructor(
    readonly cases: readonly Case[],
    private readonly asker: Asker,
    private readonly refinements: Refinements,
    private readonly symmetry: Symmetry,
    private readonly exercised: Set<string>,
  ) {
    if (cases.length > MAX_CASES)
      throw new InputError(
        `prove judges at most ${MAX_CASES} progress, tolerance and termination properties, where one with \`each\` counts once for each node. Choose some with --only, or use check.`,
      );
    const bitsOf = (is: (property: PropertyData) => boolean): number =>
      cases.reduce((bits, { property }, index) => bits | (Number(is(property)) << index), 0);
    this.afterFaults = bitsOf(followsFaults);
    this.readsStep = bitsOf(({ name }) => refinements.readsStep.has(name)) !== 0;
    this.images = symmetry.swaps.map((swap) =>
      cases.map(({ property, node }) =>
        cases.findIndex((other) => other.property === property && other.node === (swap[node] ?? -1)),
      ),
    );
    if (this.images.flat().includes(-1)) symmetry.fail('a property has only some of them under `each`');
  }

  /** The name of the first of some. */
  nameOf(owed: number): string {
    return this.cases.find((_, index) => owed & (1 << index))!.property.name;
  }

  imageOf(owed: number, swap: number): number {
    const images = this.images[swap];
    let image = 0;
    for (let index = 0; owed >> index > 0; index++) if (owed & (1 << index)) image |= 1 << images[index];
    return image;
  }

  /** The first of some answers by swap, which have to be its images. */
  firstOf(answers: readonly (number | string)[]): number {
    const first = answers[0] as number;
    if (answers.some((answer, swap) => answer !== this.imageOf(first, swap)))
      this.symmetry.fail('a progress or termination property tells them apart');
    return first;
  }

  /** A fault voids what was owed for the last. If none is active, recovery is owed anew. */
  afterFault(owed: number, faults: 'active' | 'over'): number {
    return faults === 'over' ? owed | this.afterFaults : owed & ~this.afterFaults;
  }

  /** What a scene leaves owed, or the name of a property that throws. `met` has what its step has met on the way. */
  after(scene: Scene, met: number): number | string {
    const { asker } = this;
    let { owed } = scene;
    asker.show(scene, scene.observation.states);
    for (const [index, one] of this.cases.entries()) {
      const { property } = one;
      const { name, when, goal } = property;
      const bit = 1 << index;
      if (PROPERTY_KINDS[property.kind].judged === 'at the end') {
        // It is written for the end, and so may throw before.
        if (!scene.isPassing) owed = this.ask(one, goal, undefined) === true ? owed & ~bit : owed | bit;
        continue;
      }
      if (!(owed & bit)) {
        const isOn = !followsFaults(property) && (!when || this.ask(one, when, scene.step));
        if (isOn === THROWN) return name;
        if (!isTrue(property, isOn)) continue;
      }
      this.exercised.add(name);
      // All that a step passes through is later than a trigger which reads it.
      if (!(owed & bit) && when && asker.reads.has(Read.step) && met & bit) continue;
      const answer = this.ask(one, goal, scene.step);
      if (answer === THROWN) return name;
      owed = isTrue(property, answer) ? owed & ~bit : owed | bit;
    }
    return owed;
  }

  /** Of those that a step may yet turn out to trigger, the ones whose goals are true in the middle of it. */
  metDuring(scene: Scene, stepped: number): number {
    this.asker.show(scene, scene.observation.states);
    return this.cases.reduce((met, one, index) => {
      const { name, when, goal } = one.property;
      const mayTrigger = when && this.refinements.readsStep.has(name) && (one.node < 0 || one.node === stepped);
      return mayTrigger && this.ask(one, goal, undefined) === true ? met | (1 << index) : met;
    }, 0);
  }

  private ask(one: Case, predicate: Predicate, step: Scene['step']): unknown {
    const answer = this.asker.ask(one, predicate, step, false);
    this.asker.learn(this, one.property.name, one.node);
    return answer;
  }
}
