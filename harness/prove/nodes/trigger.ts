import type { NodeEvent, Ref } from '../../base/actor-ref.ts';
import type { ChosenEvent } from '../../model/schedule.ts';
import type { StepKind } from '../../model/world.ts';

/** What makes one node change its state. Equal ones are one object. */
export interface Trigger {
  readonly kind: Exclude<StepKind, 'platform'> | 'crash';
  readonly key: string;
  readonly event?: NodeEvent;
  /** Of a timer or a promise: its place among those that the node waits for. */
  readonly place?: number;
  /** Of an event of a generated workload, which comes only if its node takes it: how a schedule has it. */
  readonly chosen?: ChosenEvent;
}

/** A message, or a notice of the detector. */
export interface Mail extends Trigger {
  readonly kind: 'message' | 'detector';
  readonly event: NodeEvent;
  /** Node indexes. A notice is `from` the node that it is about. */
  readonly from: number;
  readonly to: number;
  /** The address of the actor that it is for, unless that is the node's root. */
  readonly child: Ref | undefined;
  /** Its number among all the mail for that node. */
  readonly index: number;
  /** Mail of one lane arrives in order. It is -1 for mail that keeps no order. */
  readonly lane: number;
  /** If its sender has crashed and it may die with it: the same message without that mark. */
  readonly orphanOf: Mail | undefined;
}

/** How a crash ends. */
export type CrashEnd = 'restart' | 'never';

/** One step of a node with nothing left open. */
export interface Act {
  readonly trigger: Trigger;
  /** A fraction for each `choose`, each sampled number and each promise actor that a fault may reject. Default 0. */
  readonly decisions: readonly number[];
  /** If the node crashes: in this step, or without one if the trigger is a crash. */
  readonly crash: CrashEnd | undefined;
  /** If it is to go no further than one of its passing snapshots: which, from 1. */
  readonly haltsAt?: number;
}

/** How many messages a step has sent by some moment, and how many events it has emitted. */
export interface StepSoFar {
  readonly sends: number;
  readonly emits: number;
}

export const START: Trigger = { kind: 'start', key: 'start' };
export const RESTART: Trigger = { kind: 'restart', key: 'restart' };
/** The end of a generated workload, which is no step. */
export const NO_MORE: Trigger = { kind: 'workload', key: 'no more' };
export const CRASH: Trigger = { kind: 'crash', key: 'crash' };

const placed = new Map<string, Trigger>();

export function triggerAt(kind: 'timer' | 'promise', place: number): Trigger {
  const key = `${kind} ${place}`;
  if (!placed.has(key)) placed.set(key, { kind, key, place });
  return placed.get(key)!;
}
