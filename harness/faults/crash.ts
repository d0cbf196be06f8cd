// A node stops, and may restart. It loses its timers, children and promises, and runs none of its clean-up.

import { z } from 'zod';
import { clamp, endsOf, low, type Range } from '../base/range.ts';
import { is, strict } from '../base/schema.ts';
import { ms, ordinal, some } from '../base/text.ts';
import { without } from '../base/without.ts';
import type { MessageName, Moment } from '../model/fault.ts';
import type { Machines, NodeId } from '../model/world.ts';
import type { Message } from '../world/due.ts';
import { halt, revive } from '../world/lifecycle.ts';
import type { Aim } from './aim.ts';
import { describeMoment, momentSchema, onNode, placeOnNode } from './at-moment.ts';
import type { Kind } from './kind.ts';
import { type CountedScope, mayStrikeNode } from './scope.ts';

export interface CrashFault {
  readonly kind: 'crash';
  readonly node: string;
  readonly at: Moment;
  /** If `at` is one of the node's own steps: how many of that step's messages leave. Default: all. */
  readonly sends?: number;
  /** Without it the node stays down. */
  readonly downFor?: number;
  /** Under `loseInFlight`: the messages in flight that arrive all the same. Each field that is given must fit. */
  readonly spares?: readonly Partial<Omit<MessageName, 'from'>>[];
}

interface CrashSetting<M = Machines> extends CountedScope<M> {
  /** How long until it restarts. Without it the node stays down. */
  readonly downFor?: Range;
  /** With `downFor`: the nodes that restart, while the others stay down. Default: all. */
  readonly restarts?: readonly NodeId<M>[];
  /** With `downFor`: some crashes of all nodes, or of those listed, are for good all the same. */
  readonly orForever?: boolean | readonly NodeId<M>[];
  /** Any of the node's messages that are still in flight may die with it. */
  readonly loseInFlight?: boolean;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    crash: { fault: CrashFault; setting: CrashSetting<M> };
  }
}

const kind = 'crash';
const MAX_VICTIMS = 20;
const MAX_SUBSET_ITEMS = 6;

/** How a crash of a node may end: in a restart after `downFor`, never, or either way. */
export function crashEnds(setting: CrashSetting, id: string): { downFor: Range | undefined; forever: boolean } {
  const { downFor, restarts, orForever = false } = setting;
  if (downFor === undefined || !mayStrikeNode({ nodes: restarts }, id)) return { downFor: undefined, forever: true };
  return { downFor, forever: typeof orForever === 'boolean' ? orForever : mayStrikeNode({ nodes: orForever }, id) };
}

function isSpared({ spares = [] }: CrashFault, message: Required<MessageName>): boolean {
  return spares.some(
    ({ to = message.to, type = message.type, nth = message.nth }) =>
      to === message.to && type === message.type && nth === message.nth,
  );
}

function sparing(fault: CrashFault, messages: readonly MessageName[]): CrashFault {
  return messages.length === 0 ? fault : { ...fault, spares: messages.map((name) => without(name, 'from')) };
}

/** Every subset of a few messages. Of more: none, all, each alone and all but each. */
function subsetsOf<T>(items: readonly T[]): T[][] {
  if (items.length > MAX_SUBSET_ITEMS)
    return [[], [...items], ...items.flatMap((item) => [[item], items.filter((other) => other !== item)])];
  return items.reduce<T[][]>((subsets, item) => [...subsets, ...subsets.map((subset) => [...subset, item])], [[]]);
}

function propose(aim: Aim, setting: CrashSetting, room: number): CrashFault[] {
  const { run, random } = aim;
  const target = aim.target(setting, 0.1);
  if (!target) return [];
  const { step, node, at, time } = target;
  const crashOf = (victim: string, moment: Moment): CrashFault => {
    const { downFor: range, forever } = crashEnds(setting, victim);
    const fault = { kind, node: victim, at: moment } as const;
    if (range === undefined || (forever && random.chance(0.3))) return fault;
    // A quick restart is the hardest test of what a node remembers, since nobody else has noticed anything.
    return { ...fault, downFor: random.chance(0.4) ? low(range) : aim.length(range, time, victim) };
  };
  const receivers = [...new Set(run.concernedBy(step))].filter((id) => mayStrikeNode(setting, id));
  if (room > 1 && receivers.length > 1 && random.chance(0.12)) {
    const victims = random.some(receivers, Math.min(MAX_VICTIMS, random.chance(0.6) ? room : 2));
    return victims.map((victim) => crashOf(victim, run.nameStep(step, victim)));
  }
  const fault = crashOf(node, at);
  const inFlight = setting.loseInFlight ? run.inFlightFrom(node, step, time) : [];
  if (inFlight.length > 0 && random.chance(0.7))
    return [sparing(fault, random.some(inFlight, 1 + random.below(inFlight.length)))];
  const sent = typeof at !== 'number' && node === run.nodeOf(step) ? run.sendsOf(step) : 0;
  // A broadcast that reaches only some is the likeliest to do harm.
  const sends = sent > 1 && random.chance(0.5) ? random.bySize([1, sent - 1]) : random.below(sent + 1);
  return [sends < sent ? { ...fault, sends } : fault];
}

export const crash: Kind<typeof kind> = {
  ...onNode,
  name: kind,
  setting: {
    downFor: is.range.optional(),
    restarts: is.names.optional(),
    orForever: z.union([z.boolean(), is.names]).optional(),
    loseInFlight: z.boolean().optional(),
  },
  nodeLists: ['restarts', 'orForever'],
  fields: {
    node: is.name,
    at: momentSchema,
    sends: z.int().nonnegative().optional(),
    downFor: is.time.optional(),
    spares: z.array(strict({ to: is.name.optional(), type: is.name.optional(), nth: is.nth.optional() })).optional(),
  },
  length: (fault, { downFor }) =>
    fault.downFor === undefined || downFor === undefined ? undefined : { field: 'downFor', range: downFor },
  fits(fault, setting) {
    const { downFor, forever } = crashEnds(setting, fault.node);
    return fault.downFor === undefined ? forever : downFor !== undefined;
  },

  strikes: 'at a moment',
  start(run, fault, strike, step) {
    const node = run.nodeById(fault.node)!;
    halt(run, node, strike, fault.downFor !== undefined || fault.script?.end !== undefined, step);
    if (run.plan.faults.crash?.loseInFlight) node.life!.spares = (message) => isSpared(fault, message);
    if (step?.target !== node) return;
    strike.sendsInStep = step.sent.length;
    if (fault.sends === undefined) return;
    // A browser passes on all that a page has given it.
    const leaves = ({ transport }: Message, index: number): boolean => index < fault.sends! || transport === 'browser';
    step.unsent = step.sent.filter((message, index) => !leaves(message, index));
    step.sent = step.sent.filter(leaves);
    for (const unsent of step.unsent) unsent.stop('unsent', strike);
  },
  duration: ({ downFor }) => downFor,
  end: (run, { node }, strike) => revive(run, run.nodeById(node)!, strike),

  weight: 1.2,
  propose,
  guess({ plan, random, node, at }, setting) {
    const { downFor, forever } = crashEnds(setting, node);
    const cut = typeof at !== 'number' && random.chance(0.5) && { sends: random.bySize([0, plan.nodes.length]) };
    const returns = downFor !== undefined && !(forever && random.chance(0.3));
    const spared = setting.loseInFlight && random.chance(0.5) && { spares: [{ to: random.pick(plan.nodes).id }] };
    return { kind, node, at, ...cut, ...spared, ...(returns && { downFor: random.evenly(downFor) }) };
  },
  *placements(place, setting) {
    for (const { node, at } of placeOnNode(place, setting)) {
      const { downFor: range, forever } = crashEnds(setting, node);
      const returns = range === undefined ? [] : endsOf(range).map((downFor) => ({ downFor }));
      const cuts = [{}, ...(place.step < 0 ? [] : place.run.sentBy(place.step)).map((_, sends) => ({ sends }))];
      for (const end of forever ? [{}, ...returns] : returns) {
        if (!setting.loseInFlight) for (const cut of cuts) yield { kind, node, at, ...cut, ...end };
        else
          for (const spared of subsetsOf(place.run.inFlightFrom(node, place.step)))
            yield sparing({ kind, node, at, ...end }, spared);
      }
    }
  },
  *simpler(fault) {
    const { sends, spares = [] } = fault;
    if (sends !== undefined) yield without(fault, 'sends');
    if (spares.length > 0) yield without(fault, 'spares');
    for (let i = 0; spares.length > 1 && i < spares.length; i++) yield { ...fault, spares: spares.toSpliced(i, 1) };
  },
  covering({ node, at, length }, setting) {
    const { downFor } = crashEnds(setting, node);
    return [{ kind, node, at, ...(downFor !== undefined && { downFor: clamp(downFor, length) }) }];
  },

  inProof: { is: 'tried' },

  describe({ node, at, sends, downFor, spares = [] }, strike) {
    const ofAll = `of its ${strike?.sendsInStep ? `${strike.sendsInStep} ` : ''}sends`;
    const cut = sends === undefined ? '' : sends === 0 ? ', before it sends anything' : `, after ${sends} ${ofAll}`;
    const kept = spares.map(
      ({ to, type = 'messages', nth }) => `${nth ? `the ${ordinal(nth)} ` : ''}${type}${to ? ` to ${to}` : ''}`,
    );
    const end = downFor === undefined ? 'it stays down' : `it restarts ${ms(downFor)} later`;
    return `crash ${node} ${describeMoment(at, node)}${cut}${kept.length > 0 ? `, losing what it has in flight but for ${some(kept, 4)}` : ''}; ${end}`;
  },
  // Its end is a step of its own.
  episode: ({ node }) => ({ nodes: [node], subject: node, begins: 'crashes', condition: 'down' }),
};
