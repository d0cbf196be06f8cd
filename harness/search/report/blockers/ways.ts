// Finds where the runs stopped: the transitions from states that some run reached, to states that none did.

import type { Way } from '../../trials/layout.ts';
import type { Machine } from './machine.ts';

/** A transition, and the states that were never reached and lie behind it. */
export interface Need {
  readonly way: Way;
  readonly behind: readonly string[];
}

/** For a state's `onDone` that never came: its final states that were never reached. */
function awaitedBy(way: Way, machine: Machine): string[] {
  return machine.hadTurn(way) ? [] : (way.finals ?? []).filter((path) => !machine.isReached(path));
}

/** Those that start where some run has been, and wait for no final state. */
export function openWays(machine: Machine): Way[] {
  return machine.layout.ways.filter((way) => machine.isReached(way.source) && awaitedBy(way, machine).length === 0);
}

/** The nearest first. */
function statesBehind(first: Way, machine: Machine): string[] {
  const unreachedBy = ({ enters }: Way): string[] => enters.filter((path) => !machine.isReached(path));
  const behind = new Set(unreachedBy(first));
  for (const path of behind) {
    const next = machine.layout.ways.filter((way) => way.source === path || way.finals?.includes(path));
    for (const later of next.flatMap(unreachedBy)) behind.add(later);
  }
  return [...behind];
}

/** Of two transitions that are otherwise as good, there is more to say of one whose event has come. */
export function byTurn(ways: readonly Way[], machine: Machine): Way[] {
  const rank = (way: Way): number =>
    machine.isTaken(way) ? 0 : machine.hadTurn(way) ? 3 : machine.isListed(way.event) ? 2 : 1;
  return ways.toSorted((a, b) => rank(b) - rank(a));
}

/** Few transitions that lead to all the states that can be reached. Each state is behind one: the one that leads furthest. */
export function needsOf(machine: Machine): Need[] {
  const told = new Set<string>();
  return byTurn(openWays(machine), machine)
    .map((way) => ({ way, behind: statesBehind(way, machine) }))
    .sort((a, b) => b.behind.length - a.behind.length)
    .map(({ way, behind }) => ({ way, behind: behind.filter((path) => told.size < told.add(path).size) }))
    .filter(({ behind }) => behind.length > 0);
}

/** The states that no run could reach, whatever its events and its guards did. */
export function cutOff(machine: Machine): string[] {
  const { ways, restorable } = machine.layout;
  const possible = new Set(restorable);
  const isPossible = (path: string): boolean => machine.isReached(path) || possible.has(path);
  for (let size = -1; size < possible.size;) {
    size = possible.size;
    for (const { source, enters } of ways) if (isPossible(source)) for (const path of enters) possible.add(path);
  }
  return machine.unreached.filter((path) => !possible.has(path));
}
