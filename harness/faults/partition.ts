// Some nodes are cut off from others for a while or for good, possibly one way only. A message is lost if its link is
// cut when it leaves or when it is due, unless it is part of a stream, which waits for the partition to heal.

import { z } from 'zod';
import type { RandomSource } from '../base/random-source.ts';
import { clamp, endsOf, type Range } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms, some } from '../base/text.ts';
import { without } from '../base/without.ts';
import type { Moment } from '../model/fault.ts';
import type { Machines } from '../model/world.ts';
import type { Aim, Target } from './aim.ts';
import { describeMoment, momentSchema, placeOnNode } from './at-moment.ts';
import type { Kind } from './kind.ts';
import { type CountedScope, mayStrikeNode, nodesInScope } from './scope.ts';

interface PartitionFault {
  readonly kind: 'partition';
  readonly nodes: readonly string[];
  /** The other side. Default: all other nodes. */
  readonly others?: readonly string[];
  /** Cuts only what `nodes` send (`out`) or receive (`in`). Default: both. */
  readonly oneWay?: 'out' | 'in';
  readonly at: Moment;
  /** Without it the partition never heals. */
  readonly for?: number;
}

/** Its `nodes` are those that may be cut off. A message is lost if its link is cut as it leaves or when it is due. */
interface PartitionSetting<M = Machines> extends CountedScope<M> {
  /** How long until it heals. Without it, it never does. */
  readonly for?: Range;
  /** False rules out partitions that cut one direction only. */
  readonly oneWay?: boolean;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    partition: { fault: PartitionFault; setting: PartitionSetting<M> };
  }
}

const kind = 'partition';
const DIRECTIONS = ['out', 'in'] as const;

/** Who is cut off from whom. */
export type Sides = Pick<PartitionFault, 'nodes' | 'others' | 'oneWay'>;

export function severs({ nodes, others, oneWay }: Sides, from: string, to: string): boolean {
  const crosses = (inside: string, outside: string): boolean =>
    nodes.includes(inside) && (others?.includes(outside) ?? !nodes.includes(outside));
  return (oneWay !== 'in' && crosses(from, to)) || (oneWay !== 'out' && crosses(to, from));
}

/** Both directions, and then each alone if the setting allows that. */
export function directionsOf(setting: PartitionSetting): Pick<PartitionFault, 'oneWay'>[] {
  return [{}, ...(setting.oneWay === false ? [] : DIRECTIONS.map((oneWay) => ({ oneWay })))];
}

function someDirection(random: RandomSource, setting: PartitionSetting): Pick<PartitionFault, 'oneWay'> {
  return setting.oneWay !== false && random.chance(0.3) ? { oneWay: random.pick(DIRECTIONS) } : {};
}

/** How long a partition lasts, as `pick` chooses, unless the setting is for those that never heal. */
export function healing(setting: PartitionSetting, pick: (range: Range) => number): Pick<PartitionFault, 'for'> {
  return setting.for === undefined ? {} : { for: pick(setting.for) };
}

/** The victim alone, or with some of those it talks to, or cut off from only some of them. */
function sidesFor(aim: Aim, target: Target, setting: PartitionSetting): Pick<PartitionFault, 'nodes' | 'others'> {
  const chosen = [aim.bystander(target), ...(aim.random.chance(0.5) ? [aim.bystander(target)] : [])];
  const peers = [...new Set(chosen)].filter((id) => id !== target.node);
  const shape = peers.length === 0 ? 1 : aim.random.fraction();
  return {
    nodes: [target.node, ...(shape < 0.25 ? peers.filter((id) => mayStrikeNode(setting, id)) : [])],
    ...(shape >= 0.25 && shape < 0.5 && { others: peers }),
  };
}

export const partition: Kind<typeof kind> = {
  name: kind,
  setting: { for: is.range.optional(), oneWay: z.boolean().optional() },
  fields: {
    nodes: is.names.min(1),
    others: is.names.optional(),
    oneWay: z.enum(DIRECTIONS).optional(),
    at: momentSchema,
    for: is.time.optional(),
  },
  victims: ({ nodes }) => nodes,
  bystanders: ({ others = [] }) => others,
  length: (fault, { for: range }) =>
    fault.for === undefined || range === undefined ? undefined : { field: 'for', range },
  fits: (fault, setting) =>
    (!fault.oneWay || setting.oneWay !== false) && (fault.for === undefined) === (setting.for === undefined),

  strikes: 'at a moment',
  obstacle: () => undefined,
  start({ bus, devices }, fault, strike) {
    bus.barriers.push({ strike, fate: 'partitioned', blocks: (from, to) => severs(fault, from, to) });
    for (const device of devices.values()) device.linksChanged();
  },
  duration: (fault) => fault.for,
  end({ bus: { barriers }, faultLog, devices }, _, strike) {
    faultLog.end(strike);
    const index = barriers.findIndex((barrier) => barrier.strike === strike);
    barriers.splice(index, 1);
    for (const device of devices.values()) device.linksChanged();
  },

  weight: 1,
  propose(aim, setting) {
    const target = aim.target(setting);
    if (!target) return [];
    const length = healing(setting, (range) => aim.length(range, target.time, target.node));
    return [
      { kind, ...sidesFor(aim, target, setting), ...someDirection(aim.random, setting), at: target.at, ...length },
    ];
  },
  guess({ plan, random, node, at }, setting) {
    const direction = someDirection(random, setting);
    const side = new Set([node, random.pick(random.chance(0.3) ? nodesInScope(plan, setting) : [node])]);
    return { kind, nodes: [...side], ...direction, at, ...healing(setting, (range) => random.evenly(range)) };
  },
  *placements(place, setting) {
    const lengths = setting.for === undefined ? [{}] : endsOf(setting.for).map((end) => ({ for: end }));
    for (const { node, at } of placeOnNode(place, setting))
      for (const length of lengths)
        for (const direction of directionsOf(setting)) yield { kind, nodes: [node], ...direction, at, ...length };
  },
  *simpler(fault) {
    if (fault.oneWay) yield without(fault, 'oneWay');
    if (fault.others) yield without(fault, 'others');
    for (const id of fault.nodes.length > 1 ? fault.nodes : [])
      yield { ...fault, nodes: fault.nodes.filter((other) => other !== id) };
  },
  covering({ node, peers, at, length }, setting) {
    const sides = [
      { nodes: [node] },
      ...(peers.length > 0 ? [{ nodes: [node], others: peers }, { nodes: [node, ...peers] }] : []),
    ];
    const lasts = healing(setting, (range) => clamp(range, length));
    return sides.flatMap((side) =>
      directionsOf(setting).map((direction) => ({ kind, ...side, ...direction, at, ...lasts })),
    );
  },

  inProof: { is: 'tried' },

  describe({ nodes, others, oneWay, at, for: length }) {
    const sides = [nodes.join(', '), others?.join(', ') ?? 'the rest'];
    const [from, to] = oneWay === 'in' ? sides.toReversed() : sides;
    const cut = oneWay ? `one way, from ${from} to ${to},` : `${from} from ${to}`;
    return `partition ${cut} for ${length === undefined ? 'good' : ms(length)} ${describeMoment(at, undefined, nodes[0])}`;
  },
  episode({ nodes, others, oneWay, for: length }) {
    const [inside, outside] = [some(nodes, 4), others ? some(others, 4) : 'the rest'];
    const begins = oneWay
      ? `${inside} can no longer ${oneWay === 'out' ? 'reach' : 'hear'} ${outside}`
      : `a partition cuts ${inside} off from ${outside}`;
    if (length === undefined) return { nodes, begins: `${begins}, for good`, condition: 'cut off' };
    return { nodes, begins, ends: 'the partition heals', condition: 'cut off' };
  },
};
