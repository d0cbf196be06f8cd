import type { AnyMachineSnapshot } from 'xstate';
import type { StateInfo } from '../actors/chart.ts';
import type { DelayedEvent, Origin, Runner } from '../actors/runner.ts';
import { copyInput } from '../base/copy.ts';
import { InputError, messageOf } from '../base/errors.ts';
import type { SimNode } from './node.ts';
import { type Action, Task } from './task.ts';

/** What a crash leaves of a node. */
export interface Durable {
  readonly view: { state: StateInfo | undefined; context: unknown; status: Runner['status'] };
  /** The snapshot, for a `restart` function. */
  readonly snapshot?: AnyMachineSnapshot;
  /** The persisted snapshot, for `restart: 'snapshot'`. */
  readonly json?: string;
  readonly timers: readonly { readonly delayed: DelayedEvent; readonly localDue: number }[];
}

function rejectLossy(this: Record<string, unknown>, key: string, value: unknown): unknown {
  // XState keeps the logic of an inline child under `src`, in its production build only.
  if (key === 'src' && typeof value === 'object' && 'snapshot' in this) throw new Error('it has an inline child actor');
  if (typeof value === 'function') throw new Error(`"${key}" is a function, which JSON leaves out`);
  if (value instanceof Map || value instanceof Set || ArrayBuffer.isView(value)) {
    throw new Error(`"${key}" is a ${value.constructor.name}, which does not survive JSON`);
  }
  return value;
}

function persist(node: SimNode): string {
  try {
    return JSON.stringify(node.life!.runner.persist(), rejectLossy);
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is circular' : messageOf(error).replace(/\.$/, '');
    throw new InputError(
      `The snapshot of node "${node.id}" cannot be persisted: ${cause}. With restart: 'snapshot', keep the context ` +
        'to JSON data and name child actors in setup(); or give `restart` a function.',
    );
  }
}

/** Takes what a node would keep if it crashed now. `livesOn` says that it may yet change its context in place. */
export function takeDurable(node: SimNode, queued: readonly (Task | Action)[], livesOn: boolean): Durable {
  const { restart, rearmTimers } = node.planned.spec;
  const context = livesOn ? copyInput(node.context) : node.context;
  const pending = rearmTimers ? [...(node.pause?.held ?? []), ...queued] : [];
  return {
    view: { state: node.state, context, status: node.status },
    snapshot: typeof restart === 'function' ? { ...node.life!.runner.snapshot(), context } : undefined,
    json: restart === 'snapshot' ? persist(node) : undefined,
    timers: pending
      .filter((entry): entry is Task => entry instanceof Task && entry.owner === node.life && !!entry.alarm?.delayed)
      .toSorted((a, b) => a.order - b.order)
      .map(({ alarm, localDue }) => ({ delayed: alarm!.delayed!, localDue })),
  };
}

/** What a node starts from: its `input` the first time, and after a crash what its `restart` says. */
export function originOf(node: SimNode, durable: Durable | undefined): Origin {
  const { input, restart } = node.planned.spec;
  if (durable?.json !== undefined) return { persisted: JSON.parse(durable.json) as unknown };
  if (!durable?.snapshot || typeof restart !== 'function') return { input: copyInput<unknown>(input) };
  try {
    // References to the old incarnation's actors become addresses, so that the new one cannot bring them back to life.
    return { input: copyInput<unknown>(restart(durable.snapshot), (ref) => node.life!.addressOf(ref)) };
  } catch (error) {
    throw new InputError(`The restart function of node "${node.id}" threw: ${messageOf(error)}`, { cause: error });
  }
}
