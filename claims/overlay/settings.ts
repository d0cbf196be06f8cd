// What `claims overlay` may be given, and the combinations of the constants that the paper leaves out.

import { InputError, type Params, requireOneOf, requireRange } from '../../harness/index.ts';
import { COST } from '../../machines/overlay/index.ts';
import { type MapName, MAPS } from '../../properties/overlay/geography.ts';
import { type RttMatrix, rttParam } from '../../properties/overlay/rtt-file.ts';

export const PARAMS = {
  // The paper's own values, from §VIII. It has 10 to 15 orders.
  relayCounts: [20, 30, 40, 50, 70, 80, 100],
  crashAmong: 50,
  crashCounts: [1, 2, 3, 5, 10, 15],
  linkMbps: 10,
  builds: 25,
  orders: 1,
  // The paper gives none of these, so every combination is measured.
  rootCapacities: [34, 100],
  relayCapacities: [
    [5, 15],
    [10, 30],
  ],
  maps: Object.keys(MAPS),
  batchSeconds: [0.01, 0.1, 30],
  rtt: '',
  rttUnit: '',
};

/** The constants that shape a tree. */
export interface Layout {
  readonly rootCapacity: number;
  readonly relayCapacity: readonly [least: number, most: number];
  readonly hosts: RttMatrix | MapName;
}

export interface Design extends Omit<typeof PARAMS, 'rootCapacities' | 'relayCapacities' | 'maps' | 'rtt' | 'rttUnit'> {
  readonly layouts: readonly Layout[];
}

/** A choice of constants, as the columns of a figure's row. */
export type Setting = Readonly<Record<string, string>>;

export function settingOf({ rootCapacity, relayCapacity, hosts }: Layout, batch?: number): Setting {
  return {
    root: `a root of ${rootCapacity}`,
    relays: `relays of ${relayCapacity.join(' to ')}`,
    map: typeof hosts === 'string' ? `the map "${hosts}"` : 'the measured map',
    ...(batch !== undefined && { batch: `batches of ${batch} s` }),
  };
}

const MOST_RELAYS = 5000;

/** The distinct values, in rising order. */
function numbers(name: string, values: readonly number[], bounds: Parameters<typeof requireRange>[2]): number[] {
  requireRange(`${name}.length`, values.length, { min: 1 });
  for (const value of values) requireRange(name, value, bounds);
  return [...new Set(values)].toSorted((a, b) => a - b);
}

function rangeOf(given: unknown, rootCapacity: number): Layout['relayCapacity'] {
  if (!Array.isArray(given) || given.length !== 2) {
    throw new InputError(`Parameter "relayCapacities" must list pairs such as [10,30], not ${JSON.stringify(given)}.`);
  }
  const [least, most]: unknown[] = given;
  requireRange('relayCapacities', least, { min: 0, integer: true });
  requireRange('relayCapacities', most, { min: least, integer: true });
  if (most > rootCapacity) {
    throw new InputError(
      `No relay may exceed the root: "relayCapacities" has ${most}, "rootCapacities" ${rootCapacity}.`,
    );
  }
  return [least, most];
}

function layoutsOf({ rootCapacities, relayCapacities, maps }: typeof PARAMS, matrix: RttMatrix | undefined): Layout[] {
  requireRange('relayCapacities.length', relayCapacities.length, { min: 1 });
  requireRange('maps.length', maps.length, { min: 1 });
  const generated = [...new Set(maps)].map((map) => {
    requireOneOf('maps', map, Object.keys(MAPS) as MapName[]);
    return map;
  });
  return numbers('rootCapacities', rootCapacities, { min: COST.parent, integer: true }).flatMap((rootCapacity) =>
    relayCapacities.flatMap((range) =>
      (matrix ? [matrix] : generated).map((hosts) => ({
        rootCapacity,
        relayCapacity: rangeOf(range, rootCapacity),
        hosts,
      })),
    ),
  );
}

export function designOf(given: Params): Design {
  const params = { ...PARAMS, ...given };
  const { crashAmong, linkMbps, builds, orders } = params;
  requireRange('builds', builds, { min: 2, integer: true });
  requireRange('orders', orders, { min: 1, integer: true });
  requireRange('linkMbps', linkMbps, { above: 0 });
  requireRange('crashAmong', crashAmong, { min: 2, max: MOST_RELAYS, integer: true });
  const matrix = rttParam(params.rtt, params.rttUnit);
  // With too few hosts even for the crashes, it is left to `geography` to say so.
  const most = Math.max(crashAmong, matrix ? matrix.ms.length - 1 : Infinity);
  const counts = numbers('relayCounts', params.relayCounts, { min: 1, max: MOST_RELAYS, integer: true });
  return {
    relayCounts: [...new Set(counts.map((count) => Math.min(count, most)))],
    crashAmong,
    crashCounts: numbers('crashCounts', params.crashCounts, { min: 1, max: crashAmong - 1, integer: true }),
    batchSeconds: numbers('batchSeconds', params.batchSeconds, { above: 0 }),
    linkMbps,
    builds,
    orders,
    layouts: layoutsOf(params, matrix),
  };
}
