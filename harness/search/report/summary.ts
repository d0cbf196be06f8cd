import { count, some } from '../../base/text.ts';
import { FAULT_KINDS } from '../../faults/kinds.ts';
import type { Tally } from '../trials/tally.ts';

const MAX_BLOCKERS = 7;

export function missing(marks: Readonly<Record<string, boolean>>): string[] {
  return Object.keys(marks).filter((name) => !marks[name]);
}

function share(marks: readonly Record<string, boolean>[], noun: string): string {
  const all = marks.flatMap((mark) => Object.values(mark));
  return `${all.filter(Boolean).length} of ${count(all.length, noun)}`;
}

/** Which states and transitions of the machines were exercised. */
export function coverageLines(coverage: Tally['coverage']): string[] {
  const machines = Object.values(coverage).toSorted((a, b) => a.machine.localeCompare(b.machine, 'en'));
  const states = share(
    machines.map((machine) => machine.states),
    'state',
  );
  const transitions = share(
    machines.map((machine) => machine.transitions),
    'transition',
  );
  return [
    `Exercised: ${states} and ${transitions}.`,
    ...machines
      .filter((machine) => missing(machine.states).length > 0)
      .map((machine) => `States never reached in ${machine.machine}: ${some(missing(machine.states), 12)}.`),
  ];
}

function blockerLines(blockers: readonly string[]): string[] {
  const more = blockers.length - MAX_BLOCKERS;
  const shown =
    more > 1
      ? [...blockers.slice(0, MAX_BLOCKERS), `… and ${more} more, which --json lists as \`blockers\`.`]
      : blockers;
  return shown.length > 0 ? ['What blocked the way:', ...shown.map((line) => `  ${line}`)] : [];
}

/** What the runs exercised, a line each. */
export function summaryLines(tally: Tally, blockers: readonly string[] = []): string[] {
  const { faults, coverage, confirmed, onStockActors, milestones } = tally;
  const struck = FAULT_KINDS.filter((kind) => faults[kind]).map(
    (kind) => `${faults[kind]!.toLocaleString('en-US')} ${kind}`,
  );
  return [
    `Faults: ${struck.join(', ') || 'none'}.`,
    ...coverageLines(coverage),
    ...blockerLines(blockers),
    ...Object.entries(milestones).map(([name, runs]) => `Milestone "${name}": reached in ${count(runs, 'run')}.`),
    ...Object.entries(onStockActors).map(
      ([machine, why]) => `Machine ${machine} ran on stock XState actors, because ${why}.`,
    ),
    ...(confirmed > 0 ? [`Repeated on stock XState actors, with the same result: ${count(confirmed, 'run')}.`] : []),
  ];
}
