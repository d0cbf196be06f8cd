// The computer of a node loses power. Every node on its disk crashes, and the disk loses what `losses.ts` allows.

import { z } from 'zod';
import type { RandomSource } from '../../base/random-source.ts';
import { is, strict } from '../../base/schema.ts';
import { some } from '../../base/text.ts';
import { without } from '../../base/without.ts';
import type { Place } from '../../faults/aim.ts';
import {
  aimCrashes,
  type Crashing,
  crashNode,
  type CrashSetting,
  describeCrash,
  guessCrash,
  likeCrash,
  placeCrashes,
  simplerCrashes,
} from '../../faults/crash.ts';
import type { Kind } from '../../faults/kind.ts';
import { mayStrikeNode } from '../../faults/scope.ts';
import { isPage } from '../../model/page.ts';
import type { NodeSpec, System } from '../../model/system.ts';
import type { Strike } from '../../world/fault-log.ts';
import { revive } from '../../world/lifecycle.ts';
import type { Change } from './changes.ts';
import { Disks, sharersOf } from './disks.ts';
import { lose, type Loss } from './losses.ts';
import type { DiskEffect } from './node-files.ts';

interface PowerLossFault extends Crashing {
  readonly kind: 'powerLoss';
  /** Which of the changes that had not been synced are lost. Default: all. */
  readonly loses?: readonly Loss[];
}

declare module '../../model/fault.ts' {
  interface FaultKinds<M> {
    powerLoss: { fault: PowerLossFault; setting: CrashSetting<M> };
  }
}

const kind = 'powerLoss';

const SECTOR_BYTES = 512;
/** How many of the last changes shrinking and an exhaustive search try to lose alone. */
const MOST_ALONE = 12;

/** The changes that had not been synced at a moment in or after a step of a run that has been seen. */
function unsyncedAt({ plan, run, step }: Place, { node, at }: Crashing): readonly Change[] {
  const sharers = sharersOf(plan.nodes, plan.byId.get(node)!).map(({ id }) => id);
  const { before, after, nth } = typeof at === 'number' ? { before: undefined, after: undefined, nth: 0 } : at;
  for (let index = typeof at === 'number' ? run.lastStepBy(at) : step; index >= 0; index--) {
    let effects = sharers.includes(run.nodeOf(index)) ? (run.effectsOf(index) as DiskEffect[]) : [];
    const named = effects.findIndex((effect) => effect.name === (before ?? after) && effect.nth === nth);
    if (named >= 0) effects = effects.slice(0, before ? named : named + 1);
    const last = effects.at(-1);
    if (last) return last.unsynced.slice(0, last.length);
  }
  return [];
}

/** One change is lost, or if it is a write, it may be torn. */
function someLoss(changes: readonly Change[], index: number, random: RandomSource): Loss {
  const [change, last] = [changes[index], changes.length - index];
  if (change.kind !== 'write' || random.chance(0.35)) return { last };
  const { at, bytes } = change;
  const { length } = bytes;
  const boundary = SECTOR_BYTES * (1 + Math.floor((at + random.below(length)) / SECTOR_BYTES)) - at;
  if (boundary < length && random.chance(0.3))
    return { last, from: Math.max(0, boundary - SECTOR_BYTES), to: boundary };
  // A record that lacks only its last byte, or has only its first, is the hardest to tell from a whole one.
  const from = random.chance(0.3) ? random.pick([Math.min(1, length - 1), length - 1]) : random.below(length);
  return random.chance(0.3) ? { last, from, to: length } : { last, from };
}

const subjectOf = (change: Change): object => (change.kind === 'naming' ? change.slots[0].directory : change.file);

/** As in the paper, most bugs need only one change to be lost, or all from one on. */
function someLosses(changes: readonly Change[], random: RandomSource): Pick<PowerLossFault, 'loses'> {
  if (changes.length === 0 || random.chance(0.15)) return {};
  const indexes = [...changes.keys()];
  // By its file, so that one with many writes does not hide the others.
  const subject = random.pick([...new Set(changes.map(subjectOf))]);
  const own = indexes.filter((index) => subjectOf(changes[index]) === subject);
  const first = own[own.length - random.bySize([1, own.length])];
  const others = random.pick([[], [], own, indexes]).filter((index) => index > first);
  const loses = random.chance(0.15)
    ? indexes.slice(-MOST_ALONE).flatMap((index) => (random.chance(0.5) ? someLoss(changes, index, random) : []))
    : [someLoss(changes, first, random), ...others.map((index) => ({ last: changes.length - index }))];
  return { loses };
}

function* simplerLosses({ loses }: PowerLossFault): Generator<readonly Loss[]> {
  if (loses?.length !== 0) yield [];
  if (!loses) for (let last = 1; last <= MOST_ALONE; last++) yield [{ last }];
  for (const [index, loss] of loses?.entries() ?? []) {
    if (loses!.length > 1) yield* [[loss], loses!.toSpliced(index, 1)];
    if (loss.from !== undefined || loss.to !== undefined) yield loses!.with(index, { last: loss.last });
    if (loss.to !== undefined) yield loses!.with(index, without(loss, 'to'));
  }
}

const begins = (strike: Strike | undefined): string => `loses power${strike?.outcome ? `; ${strike.outcome}` : ''}`;

/** A browser saves what its pages store in its own time, and that is not simulated. */
function mistakeIn({ nodes, faults }: System): string | undefined {
  const specs = nodes as Record<string, NodeSpec>;
  const ids = Object.keys(specs);
  const struck = faults!.powerLoss!.nodes ?? ids;
  const isStruck = (id: string): boolean =>
    struck.some((other) => other === id || (specs[id].disk !== undefined && specs[id].disk === specs[other].disk));
  const page = ids.find((id) => isPage(specs[id]) && isStruck(id));
  return (
    page &&
    `It would strike the page "${page}", and what a browser keeps through a loss of power is not simulated. ` +
      'Use `crash` for pages, and list only other nodes under `nodes`.'
  );
}

export const powerLoss: Kind<typeof kind> = {
  ...likeCrash,
  name: kind,
  mistakeIn,
  fields: {
    ...likeCrash.fields,
    loses: z
      .array(strict({ last: is.nth, from: z.int().nonnegative().optional(), to: z.int().nonnegative().optional() }))
      .optional(),
  },

  obstacle(run, fault) {
    const { page, life } = run.nodeById(fault.node)!;
    if (page) return 'its node is a page';
    // What a program has written may still be lost after it has ended.
    return life?.hasExited ? undefined : likeCrash.obstacle(run, fault);
  },
  start(run, { node: named, loses }, strike, step) {
    const nodes = sharersOf(run.plan.nodes, run.plan.byId.get(named)!).map(({ index }) => run.nodes[index]);
    const halted = nodes.filter(({ up }) => up);
    for (const node of halted) crashNode(run, node, strike, step);
    for (const node of nodes) if (node.id !== named && node !== step?.target) run.judge.touch(node);
    strike.halted = halted.map(({ id }) => id);
    const others = strike.halted.filter((id) => id !== named);
    const { disk } = run.device(Disks).recordOf(named);
    disk.overlap?.forget();
    const fates = lose(disk, loses);
    const alike = others.length > 0 ? `that takes down ${some(others, 4)} too` : '';
    strike.outcome = [some(fates, 3), alike].filter(Boolean).join('; ');
  },
  end(run, fault, strike) {
    const restarts = (id: string): boolean =>
      !!fault.script || mayStrikeNode({ nodes: run.plan.faults.powerLoss!.restarts }, id);
    const revived = strike.halted!.filter(restarts);
    for (const id of revived) revive(run, run.nodeById(id)!, strike);
    if (revived.length === 0) run.faultLog.end(strike);
  },

  weight: 2,
  propose(aim, setting, room) {
    const { plan, run, random } = aim;
    const { step, crashes } = aimCrashes(aim, setting, room);
    return crashes.map((crash) => ({ kind, ...crash, ...someLosses(unsyncedAt({ plan, run, step }, crash), random) }));
  },
  guess(guess, setting) {
    const { random } = guess;
    const torn = random.chance(0.5) && { from: random.bySize([1, 64]) };
    const loses = random.chance(0.7) && { loses: [{ last: random.bySize([1, 4]), ...torn }] };
    const side = random.chance(0.5) && { at: { after: random.pick(['write', 'rename']), nth: guess.promise.nth } };
    return { kind, ...guessCrash(guess, setting), ...side, ...loses };
  },
  *placements(place, setting) {
    for (const crash of placeCrashes(place, setting)) {
      const fault = { kind, ...crash } as const;
      yield fault;
      const changes = unsyncedAt(place, crash).slice(-MOST_ALONE);
      for (const [index, change] of changes.entries()) {
        const last = changes.length - index;
        if (changes.length > 1) yield { ...fault, loses: [{ last }] };
        const length = change.kind === 'write' ? change.bytes.length : 0;
        if (length > 1) yield { ...fault, loses: [{ last, from: length >> 1 }] };
        if (length > 0) yield { ...fault, loses: [{ last, from: length >> 1, to: length }] };
      }
    }
  },
  *simpler(fault) {
    yield* simplerCrashes(fault);
    for (const loses of simplerLosses(fault)) yield { ...fault, loses };
  },

  inProof: { is: 'refused', because: 'prove cannot compare the states of a disk' },

  describe: (fault, strike) => `${fault.node} ${begins(strike)} (${describeCrash(fault, strike)})`,
  episode: ({ node }, strike) => ({
    nodes: strike?.halted ?? [node],
    subject: node,
    begins: begins(strike),
    condition: 'down',
  }),
};
