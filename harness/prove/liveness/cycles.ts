// Looks among the visited states for a fair cycle in which some obligation stays open. A cycle has no fault, since those
// are finite. Chance is fair too, so a step counts only if the cycle can go on whatever its node chooses. What is left is
// an end component, as in "Formal Verification of Probabilistic Systems".

import { startOver } from '../refinements.ts';
import type { Result } from '../space/judging.ts';
import type { Move } from '../space/part.ts';
import type { Edge, Space } from '../space/space.ts';
import type { StateStore } from '../space/store.ts';
import { Components } from './components.ts';
import { byChoice, optionsOf, taskOf, tasksDoneBy } from './fairness.ts';

export interface Cycle {
  /** The index of the state in which it begins and ends. */
  readonly start: number;
  readonly edges: readonly Edge[];
  readonly property: string;
  /** Whether a node chooses or draws in it. */
  readonly hasChance: boolean;
  /** Whether it rests on random numbers, of which a value that was not tried might lead out of it. */
  readonly isSampled: boolean;
}

/** The obligations that are still open where the visited states end: since a state with few time-outs, or a later one. */
export interface OwedAtEdge {
  fromNear: number;
  fromFar: number;
}

interface Link {
  readonly edge: Edge;
  readonly to: number;
}

/** The generators yield undefined now and then, so that they can be stopped. */
export class Cycles {
  readonly owedAtEdge: OwedAtEdge = { fromNear: 0, fromFar: 0 };
  private isNear = true;
  private readonly components: Components;
  /** By state: the number of the last part that it has been in. */
  private readonly partOf: Int32Array;
  private parts = 0;
  private readonly row: Int32Array;

  constructor(
    private readonly space: Space,
    private readonly store: StateStore,
    /** The states in which some nodes have yet to start. */
    private readonly early: ReadonlySet<number>,
  ) {
    this.components = new Components(store.size);
    this.partOf = new Int32Array(store.size);
    this.row = space.newRow();
  }

  /** A state is near if it takes no more than `few` time-outs. */
  *find(few: number): Generator<undefined, Cycle | undefined> {
    const { space, store, row, components } = this;
    const { symmetry, judge, costs } = space.model;
    const [near, far]: number[][] = [[], []];
    for (let index = 0; index < store.size; index++) {
      if (index % 4096 === 0) yield;
      if (this.owedIn(index) === 0 || this.early.has(index)) continue;
      (costs.all[row[space.columns.cost]].timeouts <= few ? near : far).push(store.find(row));
    }
    const suspects: number[][] = [];
    for (const roots of [near, far]) {
      this.isNear = roots === near;
      for (const component of components.from(roots, (index) => this.successorsOf(index)))
        if (component) suspects.push(component);
        else yield;
    }
    if (suspects.length > 0 && symmetry.isOn) symmetry.fail('something stays owed all the way round a cycle');
    for (const suspect of suspects.reverse()) {
      for (let bit = 1; bit < 2 ** judge.obligations.cases.length; bit *= 2) {
        const part = suspect.filter((index) => this.owedIn(index) & bit);
        const fair = yield* this.fairPartOf(part, bit);
        if (fair)
          return { ...(yield* this.roundOf(fair.states, fair.tasks, bit)), property: judge.obligations.nameOf(bit) };
      }
    }
    return undefined;
  }

  /** Leaves the state in `row`. */
  private owedIn(index: number): number {
    return this.store.read(index, this.row)[this.space.columns.owed];
  }

  /** A partition that heals loses only so many messages. */
  private mayRecur({ use }: Move): boolean {
    const { plan, timing } = this.space.model;
    return use !== 'partition' || timing !== 'any' || plan.faults.partition!.for === undefined;
  }

  /** Those that any obligation of a state outlasts the way to. */
  private successorsOf(index: number): number[] {
    const { space, store, row } = this;
    const owed = this.owedIn(index);
    const successors: number[] = [];
    const visit = (move: Move, result: Result): void => {
      const kept = owed & space.next[space.columns.owed] & ~space.judging.met;
      if (!kept || !this.mayRecur(move)) return;
      const to = result === 'made' ? store.find(space.representative(space.next)) : -1;
      if (to >= 0) successors.push(to);
      else this.owedAtEdge[this.isNear ? 'fromNear' : 'fromFar'] |= kept;
    };
    for (const timeouts of [0, 1]) space.expand(row, timeouts, 0, visit);
    return successors;
  }

  private edgesFrom(index: number): Edge[] {
    const row = this.store.read(index, this.row);
    return [0, 1]
      .flatMap((timeouts) => this.space.edgesFrom(row, timeouts, 0))
      .filter(({ move }) => this.mayRecur(move));
  }

  /** Those of some edges that stay in the last part with an obligation open, whatever is chosen. */
  private linksAmong(edges: readonly Edge[], bit: number): Link[] {
    return byChoice(edges).flatMap((others) => {
      const links = others.map((edge) => ({ edge, to: edge.failure ? -1 : this.store.find(edge.row) }));
      return links.every(({ edge, to }) => this.partOf[to] === this.parts && !(edge.met & bit)) ? links : [];
    });
  }

  /** A component of some states in which every task that could be done does get done, with those tasks. */
  private *fairPartOf(
    all: number[],
    bit: number,
  ): Generator<undefined, { states: number[]; tasks: Set<string> } | undefined> {
    for (const untried = [all]; untried.length > 0;) {
      const states = untried.pop()!;
      const [waiting, done] = [new Map<string, number[]>(), new Set<string>()];
      this.parts++;
      for (const index of states) this.partOf[index] = this.parts;
      const successorsOf = (index: number): number[] => {
        const edges = this.edgesFrom(index);
        const links = this.linksAmong(edges, bit);
        for (const task of edges.map(taskOf)) (waiting.get(task) ?? waiting.set(task, []).get(task)!).push(index);
        for (const { edge } of links) for (const task of tasksDoneBy(edge)) done.add(task);
        return links.map(({ to }) => to);
      };
      this.components.forget(states);
      for (const component of this.components.from(states, successorsOf)) {
        if (!component) yield;
        else if (component.length < states.length) untried.push(component);
        else {
          const unfair = new Set([...waiting].flatMap(([task, where]) => (done.has(task) ? [] : where)));
          if (unfair.size === 0) return { states, tasks: done };
          untried.push(states.filter((index) => !unfair.has(index)));
        }
      }
    }
    return undefined;
  }

  /** A short way round the last part that gets all of some tasks done, and takes every option of the choices on it. */
  private *roundOf(
    states: readonly number[],
    tasks: Set<string>,
    bit: number,
  ): Generator<undefined, Omit<Cycle, 'property'>> {
    const start = states.reduce((a, b) => Math.min(a, b));
    const round: Link[] = [];
    const options = new Set<string>();
    const doneBy = ({ edge }: Link): string[] => [...tasksDoneBy(edge), ...optionsOf(edge.move.outcome)];
    for (let at = start; tasks.size > 0 || at !== start; at = round.at(-1)!.to) {
      const isGoal = (link: Link): boolean =>
        tasks.size > 0 ? doneBy(link).some((task) => tasks.has(task)) : link.to === start;
      for (const link of yield* this.wayFrom(at, isGoal, bit)) {
        const { from, act } = link.edge.move.outcome ?? {};
        const others = from
          ? this.space.model.locals.outcomes(from, act!.trigger).filter(({ rejects }) => !rejects)
          : [];
        for (const option of others.length > 1 ? others.flatMap(optionsOf) : [])
          if (options.size < options.add(option).size) tasks.add(option);
        round.push(link);
        for (const task of doneBy(link)) tasks.delete(task);
      }
    }
    const { columns, model } = this.space;
    if (round.some(({ edge, to }) => edge.row[columns.zone] !== this.store.read(to, this.row)[columns.zone]))
      startOver(() => (model.refinements.needsExactZones = true));
    let isSampled = false;
    for (const outcome of new Set(round.flatMap(({ edge }) => edge.move.outcome ?? []))) {
      yield;
      isSampled ||= model.locals.mayGoOtherwise(outcome);
    }
    return { start, edges: round.map(({ edge }) => edge), hasChance: options.size > 0, isSampled };
  }

  private *wayFrom(start: number, isGoal: (link: Link) => boolean, bit: number): Generator<undefined, Link[]> {
    const cameBy = new Map<number, readonly [number, Link] | undefined>([[start, undefined]]);
    for (const from of cameBy.keys()) {
      yield;
      for (const link of this.linksAmong(this.edgesFrom(from), bit)) {
        if (isGoal(link)) {
          const way = [link];
          for (let by = cameBy.get(from); by; by = cameBy.get(by[0])) way.push(by[1]);
          return way.reverse();
        }
        if (!cameBy.has(link.to)) cameBy.set(link.to, [from, link]);
      }
    }
    throw new Error('A component is not connected.');
  }
}
