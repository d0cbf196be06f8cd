import { randomNormal } from 'd3-random';
import { InputError } from '../../harness/index.ts';
import type { RoundTrips } from '../../machines/overlay/index.ts';
import type { RttMatrix } from './rtt-file.ts';

/** Hosts lie about these centres, on a plane whose distances are round trips in ms. */
export const MAPS = {
  regions: {
    centres: [
      [0, 0],
      [50, 10],
      [-70, 30],
      [130, 70],
    ],
    spread: 15,
  },
  scattered: { centres: [[0, 0]], spread: 50 },
} as const;

export type MapName = keyof typeof MAPS;

function generated(ids: readonly string[], random: () => number, map: MapName): RoundTrips {
  const { centres, spread } = MAPS[map];
  const offset = randomNormal.source(random)(0, spread);
  const positions = ids.map((id) => {
    const [x, y] = centres[Math.floor(random() * centres.length)];
    return [id, { x: x + offset(), y: y + offset(), access: 1 + 9 * random(), peering: random() }] as const;
  });
  return { positions: Object.fromEntries(positions) };
}

/** `count` of the items, in random order. */
export function drawn<Item>(items: readonly Item[], count: number, random: () => number): Item[] {
  const rest = [...items];
  return Array.from({ length: count }, () => rest.splice(Math.floor(random() * rest.length), 1)[0]);
}

/** The round trips between nodes that stand at the given rows of a matrix. */
export function atRows({ ms }: RttMatrix, ids: readonly string[], rows: readonly number[]): RoundTrips {
  return { ms, rows: Object.fromEntries(ids.map((id, index) => [id, rows[index]])) };
}

/** Puts each node at a random host of a matrix, or on a generated map. */
export function geography(
  ids: readonly string[],
  random: () => number,
  hosts: RttMatrix | MapName = 'regions',
): RoundTrips {
  if (typeof hosts === 'string') return generated(ids, random, hosts);
  if (hosts.ms.length < ids.length) {
    throw new InputError(
      `${hosts.file} has ${hosts.ms.length} hosts, too few for a root and ${ids.length - 1} relays. ` +
        `Use at most ${hosts.ms.length - 1} relays, or a larger matrix.`,
    );
  }
  return atRows(hosts, ids, drawn([...hosts.ms.keys()], ids.length, random));
}
