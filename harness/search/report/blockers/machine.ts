// One machine, and what all the runs of a check have shown of it.

import { fits } from '../../../model/outline.ts';
import { type Chance, CHANCES, errorKey, type Evidence, type Fact } from '../../trials/evidence.ts';
import type { Invoked, Layout, Way } from '../../trials/layout.ts';
import type { MachineCoverage, Tally } from '../../trials/tally.ts';

export const isWithin = (path: string, outer: string): boolean =>
  outer === '' || path === outer || path.startsWith(`${outer}.`);

type FactOf<Is> = Fact extends infer One
  ? One extends { is: infer All }
    ? Is extends All
      ? One
      : never
    : never
  : never;

export class Machine {
  readonly layout: Layout;
  private readonly facts: readonly Fact[];

  constructor(
    readonly hash: number,
    private readonly coverage: MachineCoverage,
    private readonly evidence: Evidence,
    facts: readonly Fact[],
    /** All those of the check. */
    readonly all: readonly Machine[],
  ) {
    this.layout = evidence.layouts[hash];
    this.facts = facts.filter((fact) => !('chart' in fact) || fact.chart === hash);
  }

  /** Those about it, and those about the whole scenario. */
  known<Is extends Fact['is']>(is: Is): FactOf<Is>[] {
    return this.facts.filter((fact): fact is FactOf<Is> => fact.is === is);
  }

  /** One that has no id goes by its node's, or by what its parent calls it. */
  get name(): string {
    const { machine } = this.coverage;
    const [user] = [...this.known('node'), ...this.known('child')];
    return machine === '(machine)' && user ? user.name : machine;
  }

  get hasRun(): boolean {
    const { states, transitions } = this.coverage;
    return this.known('node').length > 0 || [...Object.values(states), ...Object.values(transitions)].includes(true);
  }

  /** The coverage misses a first state that is left before the machine has started. */
  isReached(path: string): boolean {
    return this.coverage.states[path] !== false || this.layout.first.includes(path);
  }

  get unreached(): string[] {
    return Object.keys(this.coverage.states).filter((path) => !this.isReached(path));
  }

  isTaken({ name }: Way): boolean {
    return this.coverage.transitions[name];
  }

  /** The states in which it was given an event that a transition is for. */
  cameIn(event: string): string[] {
    return [...new Set(this.known('came').flatMap(({ type, path }) => (fits(type, event) ? [path] : [])))];
  }

  /** Whether the guard of a transition, or of one that comes before it, was asked. */
  hadTurn(way: Way): boolean {
    const { event, source } = way;
    return event === 'always' || this.cameIn(event).includes(source) || this.rivalsOf(way).length > 0;
  }

  /** The transitions that were taken, and that XState tries before this one. */
  rivalsOf(way: Way): Way[] {
    const { ways } = this.layout;
    const shares = (other: Way): boolean =>
      other.event === way.event || (other.event !== 'always' && fits(other.event, way.event));
    const isEarlier = (other: Way): boolean =>
      other.source === way.source
        ? other.event !== way.event || ways.indexOf(other) < ways.indexOf(way)
        : isWithin(other.source, way.source);
    return ways.filter((other) => this.isTaken(other) && shares(other) && isEarlier(other));
  }

  /** The types of the events that have taken it out of a state. */
  leftOn(path: string): string[] {
    return this.known('left').flatMap((fact) => (fact.path === path ? [fact.type] : []));
  }

  isListed(event: string): boolean {
    return this.known('listed').some(({ type }) => fits(type, event));
  }

  /** The best that a generated workload has had to send the event of a transition. */
  chanceOf({ event, source }: Way): Chance | undefined {
    return CHANCES.findLast((is) => this.known(is).some(({ type, path }) => path === source && fits(type, event)));
  }

  errorOf(type: string, isAfterFault: boolean): string | undefined {
    return this.evidence.errors[errorKey(this.hash, type, isAfterFault)];
  }

  /** The invoked actor whose end an event is. */
  childOf(event: string): Invoked | undefined {
    return this.layout.invoked.find(({ id }) => event === doneOf(id) || event === failureOf(id));
  }

  /** The declarations of a kind of fault that cover an actor. */
  faultsFor(kind: 'reject' | 'stall', { names }: Invoked): FactOf<'stall'>[] {
    return this.known(kind).filter(({ actors }) => actors?.some((actor) => names.includes(actor)) ?? true);
  }
}

export const doneOf = (id: string): string => `xstate.done.actor.${id}`;
export const failureOf = (id: string): string => `xstate.error.actor.${id}`;

export function machinesOf({ coverage, evidence }: Tally): Machine[] {
  const facts = (evidence?.facts ?? []).toSorted().map((fact) => JSON.parse(fact) as Fact);
  const machines: Machine[] = [];
  for (const [hash, covered] of Object.entries(coverage))
    if (evidence?.layouts[hash]) machines.push(new Machine(Number(hash), covered, evidence, facts, machines));
  const isNode = (machine: Machine): number => Math.sign(machine.known('node').length);
  return machines.sort((a, b) => isNode(b) - isNode(a) || a.name.localeCompare(b.name, 'en') || a.hash - b.hash);
}
