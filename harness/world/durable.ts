import { copyInput } from '../base/copy.ts';
import { InputError, messageOf } from '../base/errors.ts';
import type { DelayedEvent } from '../model/host.ts';
import type { Origin } from '../model/process.ts';
import type { NodeSpec } from '../model/system.ts';
import { inScope } from '../platform/in-scope.ts';
import type { Stimulus, Timer } from './due.ts';
import type { Durable, Life, SimNode } from './node.ts';
import type { RunState } from './state.ts';

function persist(node: SimNode): string {
  try {
    // A getter or a `toJSON` in the context is the node's code, and reads the node's clock.
    return inScope(node.life, () => node.life!.process.persist());
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is circular' : messageOf(error).replace(/\.$/, '');
    throw new InputError(
      `The snapshot of node "${node.id}" cannot be persisted: ${cause}. With restart: 'snapshot', keep the context ` +
        'to JSON data and name child actors in setup(); or give `restart` a function.',
    );
  }
}

/** References to an incarnation's actors become addresses, so that the next one cannot bring those back to life. */
function outliving(life: Life, delayed: DelayedEvent): DelayedEvent {
  return { ...delayed, event: inScope(life, () => copyInput(delayed.event, (ref) => life.addressOf(ref))) };
}

/** Stands for an object as it was before a step that is undone. Nothing can put back what the step has changed in it. */
function unknowable(object: object): object {
  const refuse = (): never => {
    throw new InputError(
      `With sendsBeforePersisting, it needs a ${object.constructor.name} as it was before a step, but its state is ` +
        'private and cannot be copied. Keep what the node saves as plain data, and return only that.',
    );
  };
  return new Proxy({}, { get: refuse, has: refuse, ownKeys: refuse, getPrototypeOf: refuse });
}

/** For a node that has yet to get a snapshot in this life. */
export function lastDurable({ remains }: SimNode): Durable {
  return remains ?? { view: { state: undefined, context: undefined, status: 'active' }, timers: [] };
}

/**
 * Takes what a node would keep if it went down now. With `next`, its code handles that or goes on, and so may yet change
 * its context in place.
 */
export function takeDurable({ queue, backlogs }: RunState, node: SimNode, next?: Stimulus | 'goes on'): Durable {
  const { restart, rearmTimers, sendsBeforePersisting } = node.planned.spec;
  // One that is still loading its modules has what it came back with.
  if (!node.life!.process.self) return lastDurable(node);
  const context = next ? inScope(node.life, () => copyInput(node.context)) : node.context;
  const saved = (): unknown =>
    next && sendsBeforePersisting ? inScope(node.life, () => copyInput(context, undefined, unknowable)) : context;
  const pending = rearmTimers
    ? [...(backlogs.get(node) ?? []), next === 'goes on' ? undefined : next, ...queue.entries]
    : [];
  return {
    view: { state: node.state, context, status: node.status },
    snapshot: typeof restart === 'function' ? { ...node.life!.process.snapshot(), context: saved() } : undefined,
    json: restart === 'snapshot' ? persist(node) : undefined,
    timers: pending
      .filter((due): due is Timer => due?.kind === 'timer' && due.owner === node.life && !due.cleared)
      .toSorted((a, b) => a.order - b.order)
      .flatMap(({ alarm: { delayed }, localDue }) =>
        delayed ? [{ delayed: outliving(node.life!, delayed), localDue }] : [],
      ),
  };
}

/** What a node starts from: its `input` the first time, and after a crash what its `restart` says. */
export function originOf(node: SimNode, { input, restart }: NodeSpec, previous: Life | undefined): Origin {
  const { remains } = node;
  if (remains?.json !== undefined) return { persisted: remains.json };
  if (!remains?.snapshot || typeof restart !== 'function') return { input: copyInput<unknown>(input) };
  try {
    // References to the old incarnation's actors become addresses, so that the new one cannot bring them back to life.
    return { input: copyInput<unknown>(restart(remains.snapshot as never), (ref) => previous!.addressOf(ref)) };
  } catch (error) {
    throw new InputError(`The restart function of node "${node.id}" threw: ${messageOf(error)}`, { cause: error });
  }
}
