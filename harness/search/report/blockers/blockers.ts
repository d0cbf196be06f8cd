// Says what kept the runs of a check from the states that none of them reached, from the events of a workload that none
// took, and from the properties that none made true. It goes by the evidence of all the runs, and makes none.

import { some } from '../../../base/text.ts';
import { fits } from '../../../model/outline.ts';
import type { Way } from '../../trials/layout.ts';
import type { Tally } from '../../trials/tally.ts';
import { doneOf, failureOf, isWithin, type Machine, machinesOf } from './machine.ts';
import { byTurn, cutOff, type Need, needsOf, openWays } from './ways.ts';
import { childText, fateText, needText, unsentText } from './words.ts';

const MAX_STATES = 4;

interface Line {
  readonly text: string;
  /** Whether it explains a doubt. */
  readonly isUrgent: boolean;
}

/** A state stands for those within it. */
function statesText(paths: readonly string[]): string {
  const outermost = paths.filter((path) => !paths.some((outer) => outer !== path && isWithin(path, outer)));
  return some(outermost, MAX_STATES);
}

function needLine({ way, behind }: Need, machine: Machine, needs = 'needs'): string {
  const goal = behind.length > 0 ? `, to reach ${statesText(behind)}` : '';
  return `${machine.name} ${needs} ${needText(way, machine)}${goal}. ${fateText(way, machine)}`;
}

class Blockers {
  private readonly needs: Need[];
  /** The listed events that no run took, each with the transitions that would do something with it. */
  private readonly unsent: { type: string; ways: Way[] }[];
  /** The states that a doubt waits for. */
  private readonly goals: string[];

  constructor(
    private readonly machine: Machine,
    { names }: Tally,
    private readonly lacksProperty: boolean,
  ) {
    const waysFor = (type: string): Way[] =>
      machine.layout.ways.filter(({ event, doesNothing }) => fits(type, event) && !doesNothing);
    this.needs = machine.hasRun ? needsOf(machine) : [];
    this.unsent = machine
      .known('listed')
      .flatMap(({ type, key }) => (names.met[key] === false ? [{ type, ways: waysFor(type) }] : []));
    this.goals = [
      ...(lacksProperty ? machine.known('asked').map(({ path }) => path) : []),
      ...this.unsent.flatMap(({ ways }) => ways.map(({ source }) => source)),
    ].filter((path) => !machine.isReached(path));
  }

  private hasGoal(paths: readonly string[]): boolean {
    return paths.some((path) => this.goals.includes(path));
  }

  lines(): Line[] {
    const { machine, needs, unsent } = this;
    if (!machine.hasRun) return this.neverRan();
    const dead = cutOff(machine);
    const deadText = `${machine.name} has no way to ${statesText(dead)}: no transition leads there from a state that can be reached.`;
    return [
      ...needs.map((need) => ({
        text: needLine(need, machine),
        isUrgent: this.hasGoal(need.behind) || unsent.some(({ ways }) => ways.includes(need.way)),
      })),
      ...(dead.length > 0 ? [{ text: deadText, isUrgent: this.hasGoal(dead) }] : []),
      ...this.unsentLines().map((text) => ({ text, isUrgent: true })),
    ];
  }

  /** A state that invokes it and was never reached has a line of its own. */
  private neverRan(): Line[] {
    const { machine } = this;
    if (machine.layout.first.length === 0) return [];
    const states = machine.all.flatMap((parent) =>
      parent.layout.invoked
        .filter(({ chart, state }) => chart === machine.hash && state && !(parent.hasRun && parent.isReached(state)))
        .map(({ state }) => `${state} of ${parent.name}`),
    );
    const why =
      states.length > 0
        ? `It is invoked in ${some(states, 2)}, which no run reached.`
        : 'Nothing started it, or it failed at once.';
    return [{ text: `${machine.name} never ran. ${why}`, isUrgent: this.goals.length > 0 }];
  }

  /** For the events that have no line yet. Those that wait for the same states share one. */
  private unsentLines(): string[] {
    const { machine, needs } = this;
    const lines: string[] = [];
    const waiting = new Map<string, string[]>();
    for (const { type, ways } of this.unsent) {
      if (needs.some(({ way }) => ways.includes(way))) continue;
      const [way] = byTurn(
        ways.filter(({ source }) => machine.isReached(source)),
        machine,
      );
      const sources = some([...new Set(ways.map(({ source }) => source))], MAX_STATES);
      if (!way) waiting.set(sources, [...(waiting.get(sources) ?? []), type]);
      else if (!machine.isTaken(way)) lines.push(needLine({ way, behind: [] }, machine));
      else {
        const listed = { ...way, event: type };
        lines.push(
          `${machine.name} needs ${needText(listed, machine)} from the workload. ${unsentText(listed, machine)}`,
        );
      }
    }
    for (const [sources, types] of waiting) {
      const where = sources ? `only in ${sources}, which no run reached` : 'in no state';
      lines.push(`${machine.name} takes ${some(types, MAX_STATES)} ${where}.`);
    }
    return lines;
  }

  /** What never came may have been held up by a child that fails without any fault, and never finishes. */
  failures(told: readonly string[]): string[] {
    const { machine } = this;
    return machine.layout.invoked.flatMap((child) => {
      const error = machine.errorOf(failureOf(child.id), false);
      const isNews = error !== undefined && !told.some((line) => line.includes(error));
      const mayFinish = child.kind === 'other' || machine.layout.ways.some(({ event }) => event === doneOf(child.id));
      return isNews && mayFinish && machine.cameIn(doneOf(child.id)).length === 0
        ? [`In ${machine.name}, ${childText(child)} failed without any fault, with ${error}.`]
        : [];
    });
  }

  /** A predicate that asks for no state that is lacking names no way, so any transition of its machines may be the one. */
  guesses(): string[] {
    const { machine } = this;
    if (!this.lacksProperty || machine.known('asked').length === 0) return [];
    return this.otherWays
      .filter(({ event }) => !event.startsWith('xstate.error.'))
      .map((way) => needLine({ way, behind: [] }, machine, 'may need'));
  }

  /** A generated workload is meant to take every transition, also those that lead to no new state. */
  untaken(): string[] {
    const { machine, unsent } = this;
    return this.otherWays
      .filter((way) => !unsent.some(({ ways }) => ways.includes(way)))
      .map((way) => needLine({ way, behind: [] }, machine, 'has a transition that no run took. It needs'));
  }

  /** Those that no run took, although it was in their state, and that are not among the needs. */
  private get otherWays(): Way[] {
    const { machine, needs } = this;
    const isNew = (way: Way): boolean => !machine.isTaken(way) && !needs.some((need) => need.way === way);
    return machine.hasRun ? byTurn(openWays(machine), machine).filter((way) => isNew(way) && !way.doesNothing) : [];
  }

  get knowsGoal(): boolean {
    return this.lacksProperty && this.machine.known('asked').some(({ path }) => this.goals.includes(path));
  }
}

/**
 * Lines for the report of a check, with those that explain a doubt first. The parameters of a scenario leave states out
 * on purpose, so one that has any gets lines only for a doubt, or if it generates its workload.
 */
export function blockersOf(tally: Tally): string[] {
  const machines = machinesOf(tally);
  const has = (is: 'asked' | 'listed' | 'has parameters'): boolean => machines.some((one) => one.known(is).length > 0);
  const lacksProperty = has('asked') && Object.values(tally.exercised).includes(false);
  if (has('has parameters') && !has('listed') && !lacksProperty) return [];
  const all = machines.map((machine) => new Blockers(machine, tally, lacksProperty));
  const lines = all.flatMap((blockers) => blockers.lines());
  const [urgent, others] = [true, false].map((wanted) =>
    lines.filter(({ isUrgent }) => isUrgent === wanted).map(({ text }) => text),
  );
  const guesses = all.some(({ knowsGoal }) => knowsGoal) ? [] : all.flatMap((blockers) => blockers.guesses());
  const untaken = has('listed') && guesses.length === 0 ? all.flatMap((blockers) => blockers.untaken()) : [];
  const told = [...urgent, ...others, ...guesses, ...untaken];
  const failures = told.length > 0 ? all.flatMap((blockers) => blockers.failures(told)) : [];
  return [...new Set([...urgent, ...failures, ...others, ...guesses, ...untaken])];
}
