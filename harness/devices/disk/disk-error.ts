// One write or sync of a node fails, with EIO or ENOSPC. A write may have got part of the way. Under `shortWrites`
// it then returns that count instead, and a write of the rest fails. The bytes that a failed sync was to save can still
// be read, but as on Linux, a later sync saves them only if their pages have changed again.

import { z } from 'zod';
import { is } from '../../base/schema.ts';
import { count } from '../../base/text.ts';
import { without } from '../../base/without.ts';
import { describeMoment, momentSchema, onNode } from '../../faults/at-moment.ts';
import type { Kind } from '../../faults/kind.ts';
import { type CountedScope, mayStrikeNode } from '../../faults/scope.ts';
import type { Moment } from '../../model/fault.ts';
import type { Effect } from '../../world/step.ts';
import { Disks } from './disks.ts';
import type { DiskEffect } from './node-files.ts';

const CODES = ['EIO', 'ENOSPC'] as const;
type Code = (typeof CODES)[number];

interface DiskErrorFault {
  readonly kind: 'diskError';
  readonly node: string;
  /** The node's next write or sync from then on is the one that fails. */
  readonly at: Moment;
  readonly code: Code;
  /** For a write: how many of its bytes get through first. Default: none. */
  readonly writes?: number;
}

interface DiskErrorSetting<M> extends CountedScope<M> {
  /** The errors that it may give. Default: both. */
  readonly codes?: readonly Code[];
  /** A write that gets part of the way does not fail, but returns how far it got, as on a disk that is filling up. */
  readonly shortWrites?: boolean;
}

declare module '../../model/fault.ts' {
  interface FaultKinds<M> {
    diskError: { fault: DiskErrorFault; setting: DiskErrorSetting<M> };
  }
}

const kind = 'diskError';

const mayFail = ({ name }: Effect): boolean => name === 'write' || name === 'sync';

export const diskError: Kind<typeof kind> = {
  ...onNode,
  name: kind,
  setting: { codes: z.array(z.enum(CODES)).min(1).optional(), shortWrites: z.boolean().optional() },
  fields: { node: is.name, at: momentSchema, code: z.enum(CODES), writes: z.int().positive().optional() },
  fits: ({ code }, { codes = CODES }) => codes.includes(code),

  strikes: 'at a moment',
  start(run, fault) {
    run.device(Disks).recordOf(fault.node).error = { ...fault, isShort: run.plan.faults.diskError?.shortWrites };
  },

  weight: 1.2,
  propose(aim, setting, room) {
    const { random } = aim;
    const found = aim.effect(setting, mayFail);
    if (!found) return [];
    const { name, nth, bytes } = found.effect as DiskEffect;
    const fault = { kind, node: found.node, code: random.pick(setting.codes ?? CODES) } as const;
    const torn = bytes > 1 && random.chance(0.5) && { writes: random.evenly([1, bytes - 1]) };
    // Retries hide single faults.
    const retries = Array.from({ length: room > 1 && random.chance(0.3) ? 1 + random.below(room - 1) : 0 });
    return [
      { ...fault, at: { before: name, nth }, ...torn },
      ...retries.map((_, index) => ({ ...fault, at: { before: name, nth: nth + index + 1 } })),
    ];
  },
  guess: ({ random, node, promise: { nth } }, { codes = CODES }) => ({
    kind,
    node,
    at: { before: random.pick(['write', 'sync']), nth },
    code: random.pick(codes),
    ...(random.chance(0.5) && { writes: random.bySize([1, 64]) }),
  }),
  *placements({ run, step }, setting) {
    if (step < 0 || !mayStrikeNode(setting, run.nodeOf(step))) return;
    for (const { name, nth, bytes } of run.effectsOf(step).filter(mayFail) as DiskEffect[]) {
      for (const code of setting.codes ?? CODES) {
        const fault = { kind, node: run.nodeOf(step), at: { before: name, nth }, code } as const;
        yield* bytes > 1 ? [fault, { ...fault, writes: bytes >> 1 }] : [fault];
      }
    }
  },
  simpler: (fault) => (fault.writes === undefined ? [] : [without(fault, 'writes')]),

  inProof: { is: 'refused', because: 'prove cannot compare the states of a disk' },

  describe({ node, at, code, writes }) {
    const when = describeMoment(at, node);
    const isNamed = typeof at === 'object' && at.node === undefined && (at.before === 'write' || at.before === 'sync');
    const which = isNamed ? when.replace('just before its', 'the') : 'the next write or sync';
    const torn = writes === undefined ? '' : ` after ${count(writes, 'byte')}`;
    return `fail ${which} of ${node} with ${code}${torn}${isNamed ? '' : `, ${when}`}`;
  },
  episode: ({ node, code }) => ({ nodes: [node], subject: node, begins: `is about to get ${code} from its disk` }),
};
