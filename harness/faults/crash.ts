// A node stops, and may restart. It loses its timers, children and promises, and runs none of its clean-up.

import { z } from 'zod';
import { clamp, endsOf, low, type Range } from '../base/range.ts';
import { is, strict } from '../base/schema.ts';
import { ms, ordinal, some } from '../base/text.ts';
import { without } from '../base/without.ts';
import type { Fault, MessageName, Moment } from '../model/fault.ts';
import type { Machines, NodeId } from '../model/world.ts';
import type { Message } from '../world/due.ts';
import type { Strike } from '../world/fault-log.ts';
import { halt, revive, wouldBeBlank } from '../world/lifecycle.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import type { Effect, Step } from '../world/step.ts';
import type { Aim, Guess, Place, Target } from './aim.ts';
import { describeMoment, momentSchema, onNode, placeOnNode } from './at-moment.ts';
import type { Kind, Length } from './kind.ts';
import { type CountedScope, mayStrikeNode } from './scope.ts';

/** What a crash has in common with a loss of power. */
export interface Crashing {
  readonly node: string;
  readonly at: Moment;
  /** If `at` is one of the node's own steps: how many of that step's messages leave. Default: all. */
  readonly sends?: number;
  /** Without it the node stays down. */
  readonly downFor?: number;
  /** Under `loseInFlight`: the messages in flight that arrive all the same. Each field that is given must fit. */
  readonly spares?: readonly Partial<Omit<MessageName, 'from'>>[];
}

export interface CrashFault extends Crashing {
  readonly kind: 'crash';
}

export interface CrashSetting<M = Machines> extends CountedScope<M> {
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

const MAX_VICTIMS = 20;
const MAX_SUBSET_ITEMS = 6;
/** In a run that has effects: the share of crashes that fall beside one. */
const AT_EFFECT = 0.5;
const SIDES = ['before', 'after'] as const;

/** How a crash of a node may end: in a restart after `downFor`, never, or either way. */
export function crashEnds(setting: CrashSetting, id: string): { downFor: Range | undefined; forever: boolean } {
  const { downFor, restarts, orForever = false } = setting;
  if (downFor === undefined || !mayStrikeNode({ nodes: restarts }, id)) return { downFor: undefined, forever: true };
  return { downFor, forever: typeof orForever === 'boolean' ? orForever : mayStrikeNode({ nodes: orForever }, id) };
}

function isSpared({ spares = [] }: Crashing, message: Required<MessageName>): boolean {
  return spares.some(
    ({ to = message.to, type = message.type, nth = message.nth }) =>
      to === message.to && type === message.type && nth === message.nth,
  );
}

function sparing(fault: Crashing, messages: readonly MessageName[]): Crashing {
  return messages.length === 0 ? fault : { ...fault, spares: messages.map((name) => without(name, 'from')) };
}

/** Every subset of a few messages. Of more: none, all, each alone and all but each. */
function subsetsOf<T>(items: readonly T[]): T[][] {
  if (items.length > MAX_SUBSET_ITEMS)
    return [[], [...items], ...items.flatMap((item) => [[item], items.filter((other) => other !== item)])];
  return items.reduce<T[][]>((subsets, item) => [...subsets, ...subsets.map((subset) => [...subset, item])], [[]]);
}

function targetOf(aim: Aim, setting: CrashSetting): Target | undefined {
  const { run, random } = aim;
  const found = run.hasEffects && random.chance(AT_EFFECT) && aim.effect(setting, () => true);
  return found ? { ...found, at: besideEffect(found.effect, random.pick(SIDES)) } : aim.target(setting, 0.1);
}

const besideEffect = ({ name, nth }: Effect, side: 'before' | 'after'): Moment => ({ [side]: name, nth });
const isAtEndOfStep = (at: Moment): boolean => typeof at !== 'number' && !at.before && !at.after;

/** One crash or several, and the step of the run that they are at or near. */
export function aimCrashes(aim: Aim, setting: CrashSetting, room: number): { step: number; crashes: Crashing[] } {
  const { run, random } = aim;
  const target = targetOf(aim, setting);
  if (!target) return { step: -1, crashes: [] };
  const { step, node, at, time } = target;
  const crashOf = (victim: string, moment: Moment): Crashing => {
    const { downFor: range, forever } = crashEnds(setting, victim);
    const fault = { node: victim, at: moment };
    if (range === undefined || (forever && random.chance(0.3))) return fault;
    // A quick restart is the hardest test of what a node remembers, since nobody else has noticed anything.
    return { ...fault, downFor: random.chance(0.4) ? low(range) : aim.length(range, time, victim) };
  };
  const receivers = [...new Set(run.concernedBy(step))].filter((id) => mayStrikeNode(setting, id));
  if (room > 1 && receivers.length > 1 && random.chance(0.12)) {
    const victims = random.some(receivers, Math.min(MAX_VICTIMS, random.chance(0.6) ? room : 2));
    return { step, crashes: victims.map((victim) => crashOf(victim, run.nameStep(step, victim))) };
  }
  const fault = crashOf(node, at);
  const inFlight = setting.loseInFlight ? run.inFlightFrom(node, step, time) : [];
  if (inFlight.length > 0 && random.chance(0.7))
    return { step, crashes: [sparing(fault, random.some(inFlight, 1 + random.below(inFlight.length)))] };
  const sent = isAtEndOfStep(at) && node === run.nodeOf(step) ? run.sendsOf(step) : 0;
  // A broadcast that reaches only some is the likeliest to do harm.
  const sends = sent > 1 && random.chance(0.5) ? random.bySize([1, sent - 1]) : random.below(sent + 1);
  return { step, crashes: [sends < sent ? { ...fault, sends } : fault] };
}

export function guessCrash({ plan, random, node, at }: Guess, setting: CrashSetting): Crashing {
  const { downFor, forever } = crashEnds(setting, node);
  const cut = typeof at !== 'number' && random.chance(0.5) && { sends: random.bySize([0, plan.nodes.length]) };
  const returns = downFor !== undefined && !(forever && random.chance(0.3));
  const spared = setting.loseInFlight && random.chance(0.5) && { spares: [{ to: random.pick(plan.nodes).id }] };
  return { node, at, ...cut, ...spared, ...(returns && { downFor: random.evenly(downFor) }) };
}

export function* placeCrashes(place: Place, setting: CrashSetting): Generator<Crashing> {
  const { run, step } = place;
  for (const { node, at } of placeOnNode(place, setting)) {
    const { downFor: range, forever } = crashEnds(setting, node);
    const returns = range === undefined ? [] : endsOf(range).map((downFor) => ({ downFor }));
    const effects = step < 0 ? [] : run.effectsOf(step);
    const sent = step < 0 ? [] : run.sentBy(step);
    const cuts = [{}, ...sent.map((_, sends) => ({ sends })).slice(effects.at(-1)?.sent ?? 0)];
    for (const end of forever ? [{}, ...returns] : returns) {
      if (!setting.loseInFlight) for (const cut of cuts) yield { node, at, ...cut, ...end };
      else for (const spared of subsetsOf(run.inFlightFrom(node, step))) yield sparing({ node, at, ...end }, spared);
      for (const effect of effects) for (const side of SIDES) yield { node, at: besideEffect(effect, side), ...end };
    }
  }
}

export function* simplerCrashes<F extends Crashing>(fault: F): Generator<F> {
  const { sends, spares = [] } = fault;
  if (sends !== undefined) yield without(fault, 'sends') as F;
  if (spares.length > 0) yield without(fault, 'spares') as F;
  for (let i = 0; spares.length > 1 && i < spares.length; i++) yield { ...fault, spares: spares.toSpliced(i, 1) };
}

/** Takes one node down, as a fault says that has just struck. `step` is the one that it strikes in, if any. */
export function crashNode(run: RunState, node: SimNode, strike: Strike, step: Step | undefined): void {
  const fault = strike.fault as Fault & Crashing;
  halt(run, node, strike, fault.downFor !== undefined || fault.script?.end !== undefined, step);
  const setting = run.plan.faults[fault.kind] as CrashSetting | undefined;
  if (setting?.loseInFlight) node.life!.spares = (message) => isSpared(fault, message);
  if (step?.target !== node) return;
  strike.sendsInStep = step.sent.length;
  if (fault.sends === undefined) return;
  // What was sent before an effect has left by then. A browser passes on all that a page has given it.
  const sends = (strike.sends = Math.max(fault.sends, step.effects.at(-1)?.sent ?? 0));
  const leaves = ({ transport }: Message, index: number): boolean => index < sends || transport === 'browser';
  step.unsent = step.sent.filter((message, index) => !leaves(message, index));
  step.sent = step.sent.filter(leaves);
  for (const unsent of step.unsent) unsent.stop('unsent', strike);
}

/** When it strikes and how it ends, in words. */
export function describeCrash(fault: Crashing, strike?: Strike): string {
  const { node, at, downFor, spares = [] } = fault;
  const sends = strike?.sends ?? fault.sends;
  const ofAll = `of its ${strike?.sendsInStep ? `${strike.sendsInStep} ` : ''}sends`;
  const cut = sends === undefined ? '' : sends === 0 ? ', before it sends anything' : `, after ${sends} ${ofAll}`;
  const kept = spares.map(
    ({ to, type = 'messages', nth }) => `${nth ? `the ${ordinal(nth)} ` : ''}${type}${to ? ` to ${to}` : ''}`,
  );
  const end = downFor === undefined ? 'it stays down' : `it restarts ${ms(downFor)} later`;
  return `${describeMoment(at, node)}${cut}${kept.length > 0 ? `, losing what it has in flight but for ${some(kept, 4)}` : ''}; ${end}`;
}

/** For a kind that has the settings and the fields of a crash. */
export const likeCrash = {
  ...onNode,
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
  length: (fault: Crashing, { downFor }: CrashSetting): Length | undefined =>
    fault.downFor === undefined || downFor === undefined ? undefined : { field: 'downFor', range: downFor },
  fits(fault: Crashing, setting: CrashSetting): boolean {
    const { downFor, forever } = crashEnds(setting, fault.node);
    return fault.downFor === undefined ? forever : downFor !== undefined;
  },
  strikes: 'at a moment',
  obstacle: (run: RunState, fault: Crashing): string | undefined =>
    run.acting && fault.downFor === undefined && wouldBeBlank(run.step!)
      ? 'its node would never have started'
      : onNode.obstacle(run, fault),
  duration: ({ downFor }: Crashing): number | undefined => downFor,
} as const;

const kind = 'crash';

export const crash: Kind<typeof kind> = {
  ...likeCrash,
  name: kind,

  start: (run, { node }, strike, step) => crashNode(run, run.nodeById(node)!, strike, step),
  end: (run, { node }, strike) => revive(run, run.nodeById(node)!, strike),

  weight: 1.2,
  propose: (aim, setting, room) => aimCrashes(aim, setting, room).crashes.map((fault) => ({ kind, ...fault })),
  guess: (guess, setting) => ({ kind, ...guessCrash(guess, setting) }),
  placements: (place, setting) => Array.from(placeCrashes(place, setting), (fault) => ({ kind, ...fault })),
  simpler: simplerCrashes,
  covering({ node, at, length }, setting) {
    const { downFor } = crashEnds(setting, node);
    return [{ kind, node, at, ...(downFor !== undefined && { downFor: clamp(downFor, length) }) }];
  },

  inProof: { is: 'tried' },

  describe: (fault, strike) => `crash ${fault.node} ${describeCrash(fault, strike)}`,
  // Its end is a step of its own.
  episode: ({ node }) => ({ nodes: [node], subject: node, begins: 'crashes', condition: 'down' }),
};
