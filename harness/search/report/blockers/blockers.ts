// Says why no run of a check made a property true or set it off. The coverage of all the runs shows which transitions
// were needed, and one more run shows what became of their events.

import type { AnyStateNode } from 'xstate';
import { stateNodesOf } from '../../../actors/chart/walk.ts';
import type { Transition } from '../../../model/outline.ts';
import { PROPERTY_KINDS } from '../../../model/property-kinds.ts';
import type { Schedule } from '../../../model/schedule.ts';
import type { Runner } from '../../../run/runner.ts';
import type { Tally } from '../../trials/tally.ts';
import { Arrivals, type SeenMachine } from './arrivals.ts';
import { Asked } from './asked.ts';
import { Ways } from './ways.ts';
import { END_OF_CHILD, fateText, leavingText, needText } from './words.ts';

const MAX_LINES = 5;

function goalsOf({ chart }: SeenMachine, { paths, tags }: Asked): string[] {
  const isAsked = (node: AnyStateNode): boolean =>
    paths.has(node.path.join('.')) || node.tags.some((tag) => tags.has(tag));
  return stateNodesOf(chart.machine)
    .filter(isAsked)
    .map(({ path }) => path.join('.'));
}

class Blockers {
  private readonly machines: SeenMachine[];
  /** The transitions that have a line. Of machines that are alike, one stands for all. */
  private readonly told = new Set<string>();

  constructor(
    private readonly watcher: Arrivals,
    private readonly coverage: Tally['coverage'],
  ) {
    this.machines = [...watcher.machines.values()].filter(({ chart, name }) => name && coverage[chart.hash]);
  }

  lines(asked: Asked): string[] {
    const read = this.machines.filter(({ node }) => asked.nodes.size === 0 || asked.nodes.has(node));
    const onTheWay = read.flatMap((machine) => this.towards(machine, goalsOf(machine, asked)));
    // What was never sent may have been held up elsewhere, by a failure or by an event that was not taken.
    const failures = this.failures().filter((failure) => !onTheWay.some((line) => line.endsWith(failure)));
    const refused = this.machines.flatMap((machine) => {
      const types = new Set([...machine.arrivals.values()].flatMap(({ type, isTaken }) => (isTaken ? [] : [type])));
      return this.untaken(machine, ({ event }) => types.has(event));
    });
    // A predicate that asks for no state names no way, so any transition of its nodes may be the one.
    const others = (onTheWay.length > 0 ? [] : read).flatMap((machine) =>
      this.untaken(machine, ({ event }) => !event.startsWith('xstate.error.')),
    );
    const guesses = [...refused, ...others];
    return [...onTheWay, ...failures.filter((failure) => !guesses.some((line) => line.endsWith(failure))), ...guesses];
  }

  private waysOf({ chart }: SeenMachine): Ways {
    return new Ways(chart, this.coverage[chart.hash]);
  }

  private tell(transition: Transition, machine: SeenMachine, needs: string): string[] {
    if (this.told.size === this.told.add(`${machine.chart.hash} ${transition.name}`).size) return [];
    return [`${machine.name} ${needs} ${needText(transition, machine)} ${fateText(transition, machine, this.watcher)}`];
  }

  /** The way may lead on through a child machine that has to finish. */
  private towards(machine: SeenMachine, goals: readonly string[]): string[] {
    return this.waysOf(machine)
      .towards(goals)
      .flatMap((transition) => {
        const own = this.tell(transition, machine, 'needs');
        const [, how, id] = END_OF_CHILD.exec(transition.event) ?? [];
        const child = this.machines.find(({ name }) => how === 'done' && name === `${machine.node}/${id}`);
        if (!child || own.length === 0) return own;
        const ends = Object.values(child.chart.machine.states).filter(({ type }) => type === 'final');
        return [
          ...own,
          ...this.towards(
            child,
            ends.map(({ key }) => key),
          ),
        ];
      });
  }

  private untaken(machine: SeenMachine, isWanted: (transition: Transition) => boolean): string[] {
    const transitions = this.waysOf(machine).untaken().filter(isWanted);
    return transitions.flatMap((transition) => this.tell(transition, machine, 'may need'));
  }

  /** Of the children that are not known to have finished in any run. */
  private failures(): string[] {
    return this.machines.flatMap((machine) =>
      [...machine.arrivals.values()]
        .filter(
          ({ type, error }) => error !== undefined && !this.waysOf(machine).hasTaken(type.replace('error', 'done')),
        )
        .filter(({ type }) => this.told.size < this.told.add(`${machine.chart.hash} ${type}`).size)
        .map((arrival) => leavingText(arrival, machine)),
    );
  }
}

/** Lines for the report of a check. It makes a run only if a `reachable` or the `when` of a `progress` was never true. */
export async function blockersOf(runner: Runner, schedule: Schedule, tally: Tally): Promise<string[]> {
  const missed = runner.plans
    .for(schedule.params)
    .properties.filter(
      ({ name, kind }) =>
        tally.exercised[name] === false &&
        PROPERTY_KINDS[kind].ifFalse !== 'violated' &&
        PROPERTY_KINDS[kind].judged === 'after each step',
    );
  if (missed.length === 0) return [];
  let watcher = new Arrivals();
  const watch = (): Arrivals => (watcher = new Arrivals());
  const sim = await runner.execute(schedule, { engine: 'xstate', watch, inspect: (event) => watcher.see(event) });
  const lines = new Blockers(watcher, tally.coverage).lines(new Asked(sim, missed));
  return lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), `… and ${lines.length - MAX_LINES} more.`] : lines;
}
