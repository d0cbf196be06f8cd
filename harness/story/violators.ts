// Tells the nodes that break a property from those that it only looked at, by asking whether it would hold if one
// node were in the state of another of its kind.

import type { Evaluator } from '../checks/evaluator.ts';
import type { World } from '../model/world.ts';
import { inScope } from '../platform/in-scope.ts';

/** How many nodes are tried as the stand-in for another. */
const MAX_STAND_INS = 4;
/** Up to this many peers are each tried alone, which takes as many evaluations. */
const MAX_PEERS = 100;
/** With more nodes than this, none is tried. */
const MAX_NODES = 10_000;
/** A story lists no more than this. */
const ENOUGH = 8;

/** Those of `ids` that are shown to violate a goal. It may be none. */
export function violatorsAmong(
  ids: readonly string[],
  evaluator: Evaluator,
  goal: (world: World) => unknown,
): string[] {
  if (ids.length > MAX_NODES) return [];
  const { world, source } = evaluator;
  const { now, inFlight, step, faults, read } = world;
  const nodes = { ...world.nodes };
  const holds = (isReplaced: (id: string) => boolean, standIn: string): boolean => {
    for (const id of ids) nodes[id] = world.nodes[isReplaced(id) ? standIn : id];
    try {
      return inScope(evaluator, () => goal({ now, inFlight, step, faults, read, nodes })) === true;
    } catch {
      return false;
    }
  };
  const groups = new Map<string, string[]>();
  for (const id of ids) {
    const { chart } = source.plan.byId.get(id)!;
    const kind = JSON.stringify([chart.statePaths, Object.keys(world.nodes[id].context ?? {}).toSorted()]);
    if (!groups.has(kind)) groups.set(kind, []);
    groups.get(kind)!.push(id);
  }
  return [...groups.values()].flatMap((peers) => {
    if (peers.length < 2) return [];
    const standIns = peers.length > MAX_STAND_INS ? [...peers.slice(0, MAX_STAND_INS - 1), peers.at(-1)!] : peers;
    const isAlone = (id: string): boolean => standIns.some((standIn) => holds((other) => other === id, standIn));
    const alone = peers.length > MAX_PEERS ? [] : peers.filter(isAlone);
    if (alone.length > 0) return alone;
    // Each that is wrong breaks the property even where all the others are like a good one. Halving finds them.
    const all = new Set(peers);
    const good = standIns.find((standIn) => holds((id) => all.has(id), standIn));
    const found: string[] = [];
    const search = (part: readonly string[]): void => {
      const kept = new Set(part);
      if (good === undefined || found.length >= ENOUGH || holds((id) => all.has(id) && !kept.has(id), good)) return;
      if (part.length === 1) found.push(part[0]);
      else for (const half of [part.slice(0, part.length >> 1), part.slice(part.length >> 1)]) search(half);
    };
    search(peers);
    return found;
  });
}
