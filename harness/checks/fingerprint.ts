import { mix } from '../base/hash.ts';
import { hashData } from '../base/hash-data.ts';
import { deterministically } from '../platform/deterministic.ts';
import { Watcher } from '../world/hooks.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';

/** How many values of a context or message are hashed at each step, so that a large one does not make a run quadratic. */
const VALUES_PER_STEP = 200;
const VALUES_AT_END = 1_000_000;

export const END = '(end of run)';

/** A `toJSON` in the data may read the clock. */
export const hashOf = (data: unknown, limit: number): number => deterministically(() => hashData(data, limit));

/** One step in brief: its time, node, event type and resulting state, and a hash of its context and messages. */
export type StepPrint = readonly [at: number, node: string, event: string, state: string, data: number];

/** Reduces a run to one print a step. Two runs are taken to be the same if their prints are. */
export class Fingerprint extends Watcher {
  readonly prints: StepPrint[] = [];

  override stepped({ at, target, event, after, sent, unsent }: Step): void {
    let data = hashOf(target.context, VALUES_PER_STEP);
    for (const message of [...sent, ...unsent])
      data = mix(mix(data, message.target.planned.key), hashOf(message.event, VALUES_PER_STEP));
    this.prints.push([at, target.id, event.type, after?.label ?? '', data]);
  }

  /** Adds a print of each node's whole final context. */
  close(sim: RunState): void {
    for (const { id, context, state } of sim.nodes) {
      this.prints.push([sim.now, id, END, state?.label ?? '', hashOf(context, VALUES_AT_END)]);
    }
  }
}

/** The first step at which two runs differ. */
export interface Departure {
  /** Counted from 1. */
  readonly step: number;
  /** Undefined if that run had ended. */
  readonly expected: StepPrint | undefined;
  readonly actual: StepPrint | undefined;
}

export function firstDeparture(expected: readonly StepPrint[], actual: readonly StepPrint[]): Departure | undefined {
  for (let i = 0; i < Math.max(expected.length, actual.length); i++) {
    const same = i < expected.length && i < actual.length && expected[i].every((part, j) => part === actual[i][j]);
    if (!same) return { step: i + 1, expected: expected[i], actual: actual[i] };
  }
  return undefined;
}

/** The node that did something in one run and not in the other. Of two steps, the later may only have come to take its place. */
export function culpritOf({ expected, actual }: Departure): string {
  const steps = [actual, expected].filter((print) => print !== undefined);
  const order = ([at, , event]: StepPrint): number => (event === END && steps.length > 1 ? Number.MAX_VALUE : at);
  return steps.toSorted((a, b) => order(a) - order(b))[0][1];
}
