import { hashText, mix } from '../../base/hash.ts';
import { isPlainData, standIn } from '../../base/plain.ts';
import { Watcher } from '../../world/hooks.ts';
import type { RunState } from '../../world/state.ts';
import type { Step } from '../../world/step.ts';

/** How many values of a context or message are hashed at each step, so that a large one does not make a run quadratic. */
const VALUES_PER_STEP = 200;
const VALUES_AT_END = 1_000_000;

const bits = new Float64Array(1);
const halves = new Int32Array(bits.buffer);

function hashData(root: unknown, limit: number): number {
  let hash = 0;
  // Breadth first, so that one large field does not hide the others.
  const values = [root];
  const add = (value: unknown): boolean => values.push(value) < limit;
  for (const value of values) {
    if (typeof value === 'number') {
      bits[0] = value;
      hash = mix(mix(hash, halves[0]), Number.isNaN(value) ? 0 : halves[1]);
    } else if (typeof value !== 'object' || value === null) {
      hash = mix(hash, hashText(typeof value === 'function' ? '' : String(value as string)));
    } else if (Array.isArray(value) || value instanceof Map || value instanceof Set) {
      hash = mix(hash, 'size' in value ? value.size : value.length);
      for (const item of value) if (!add(item)) break;
    } else if (isPlainData(value)) {
      for (const key in value) {
        hash = mix(hash, hashText(key));
        if (!add((value as Record<string, unknown>)[key])) break;
      }
    } else if (values.length < limit) add(standIn(value));
  }
  return hash;
}

/** One step in brief: its time, node, event type and resulting state, and a hash of its context and messages. */
export type StepPrint = readonly [at: number, node: string, event: string, state: string, data: number];

/** Reduces a run to one print a step. Two runs are taken to be the same if their prints are. */
export class Fingerprint extends Watcher {
  readonly prints: StepPrint[] = [];

  override stepped({ at, target, event, after, sent, unsent }: Step): void {
    let data = hashData(target.context, VALUES_PER_STEP);
    for (const message of [...sent, ...unsent])
      data = mix(mix(data, message.target.planned.key), hashData(message.event, VALUES_PER_STEP));
    this.prints.push([at, target.id, event.type, after?.label ?? '', data]);
  }

  /** Adds a print of each node's whole final context. */
  close(sim: RunState): void {
    for (const { id, context, state } of sim.nodes) {
      this.prints.push([sim.now, id, '(end of run)', state?.label ?? '', hashData(context, VALUES_AT_END)]);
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
