// A stub or a request fails: before its body has run, or after the body has succeeded, with its result lost.

import { z } from 'zod';
import { InputError, messageOf } from '../base/errors.ts';
import { is } from '../base/schema.ts';
import type { PromiseName } from '../model/fault.ts';
import { inScope } from '../platform/in-scope.ts';
import type { SimPromise } from '../world/promise.ts';
import type { RunState } from '../world/state.ts';
import type { Kind } from './kind.ts';
import { describePromise, onPromise, placeOnPromises, promiseFields } from './on-promise.ts';
import type { PromiseFaultScope } from './scope.ts';

interface RejectFault extends PromiseName {
  readonly kind: 'reject';
  /** Whether it fails `before` it has any effect, or `after` its effect. */
  readonly fails: 'before' | 'after';
}

interface RejectSetting<M> extends PromiseFaultScope<M> {
  /**
   * Makes what a stub rejects with, from its name and whether it fails `before` or `after` its effect. It runs as the
   * node's own code, and so may call `choose`.
   *
   * @example error: (_, fails) => new PaymentError(fails === 'after' ? 'timeout' : choose(['declined', 'timeout']))
   */
  readonly error?: (actor: string, fails: RejectFault['fails']) => unknown;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    reject: { fault: RejectFault; setting: RejectSetting<M> };
  }
}

const kind = 'reject';
const FAILS = ['before', 'after'] as const;

function errorFor(run: RunState, { life, names: [actor], isRequest }: SimPromise, { fails }: RejectFault): unknown {
  const make = run.plan.faults.reject?.error;
  if (!make || isRequest) return plainError(actor);
  const { acting } = run;
  run.acting = life;
  try {
    return inScope(life, () => make(actor, fails));
  } catch (cause) {
    life.fail(
      new InputError(`faults.reject.error must return the error, but it threw: ${messageOf(cause)}`, { cause }),
    );
    return cause;
  } finally {
    run.acting = acting;
  }
}

/** It is the same before and after the effect. Its stack would show only the injector, and is slow to take. */
function plainError(actor: string): Error {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  const error = new Error(`${actor} failed (an injected fault)`);
  Error.stackTraceLimit = stackTraceLimit;
  return error;
}

export const reject: Kind<typeof kind> = {
  ...onPromise,
  name: kind,
  setting: { ...onPromise.setting, error: is.callback.optional() },
  fields: { ...promiseFields, fails: z.enum(FAILS) },

  strikes: 'a promise',
  strikesAtStart: ({ fails }) => fails === 'before',
  obstacle: ({ outcome }) => (outcome?.failed ? 'that promise had failed already' : undefined),
  strike(run, fault, promise) {
    promise.outcome = { failed: true, value: errorFor(run, promise, fault) };
    return run.faultLog.flash(fault);
  },

  weight: 1.2,
  propose: (aim, setting, room) =>
    aim.promises(setting, room)?.names.map((name) => ({ kind, ...name, fails: aim.random.pick(FAILS) })) ?? [],
  guess: ({ promise, random }) => ({ kind, ...promise, fails: random.pick(FAILS) }),
  placements: (place, setting) =>
    placeOnPromises(place, setting).flatMap((name) => FAILS.map((fails) => ({ kind, ...name, fails }))),
  simpler: (fault) => (fault.fails === 'after' ? [{ ...fault, fails: 'before' }] : []),

  inProof: { is: 'tried' },

  describe: (fault) =>
    `reject ${describePromise(fault)} ${fault.fails === 'after' ? 'after it takes effect' : 'before it has any effect'}`,
  effect: ({ fails }) =>
    fails === 'after' ? 'took effect, but its result was lost' : 'failed before it had any effect',
};
