import { randomNormal } from 'd3-random';
import { InputError } from '../../harness/index.ts';
import type { OverlayConfig } from '../../machines/overlay/index.ts';
import type { RttMatrix } from './rtt-file.ts';

export type Rtt = OverlayConfig['rtt'];

/** The centres of regions on a plane whose distances are round trips in ms. Half of all hosts are in the first two. */
const REGIONS = [
  [0, 0],
  [50, 10],
  [-70, 30],
  [130, 70],
] as const;
const SPREAD = 15;

/** Hosts scattered about a few regions. Each pair's route is up to half as long again, so some detours are shorter. */
function generated(ids: readonly string[], random: () => number): Rtt {
  const offset = randomNormal.source(random)(0, SPREAD);
  const hosts = new Map(
    ids.map((id) => {
      const [x, y] = REGIONS[Math.floor(random() * REGIONS.length)];
      return [id, { x: x + offset(), y: y + offset(), access: 1 + 9 * random(), peering: random() }];
    }),
  );
  return (from, to) => {
    const [a, b] = [hosts.get(from)!, hosts.get(to)!];
    const stretch = 1 + ((a.peering + b.peering) % 1) / 2;
    return a === b ? 0 : a.access + b.access + stretch * Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2);
  };
}

/** `count` of the items, in random order. */
export function drawn<Item>(items: readonly Item[], count: number, random: () => number): Item[] {
  const rest = [...items];
  return Array.from({ length: count }, () => rest.splice(Math.floor(random() * rest.length), 1)[0]);
}

/** The round trips between nodes that stand at the given rows of a matrix. */
export function atRows({ ms }: RttMatrix, ids: readonly string[], rows: readonly number[]): Rtt {
  const rowOf = new Map(ids.map((id, index) => [id, rows[index]]));
  return (from, to) => ms[rowOf.get(from)!][rowOf.get(to)!];
}

/** Puts each node at a random host of the matrix, or without one in a generated geography. */
export function geography(ids: readonly string[], random: () => number, matrix?: RttMatrix): Rtt {
  if (!matrix) return generated(ids, random);
  if (matrix.ms.length < ids.length) {
    throw new InputError(
      `${matrix.file} has ${matrix.ms.length} hosts, too few for a root and ${ids.length - 1} relays. ` +
        `Use at most ${matrix.ms.length - 1} relays, or a larger matrix.`,
    );
  }
  return atRows(matrix, ids, drawn([...matrix.ms.keys()], ids.length, random));
}
