// The result of a promise actor comes later. Its body runs as usual. The fault is active until the result is due.

import { endsOf, type Range } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import type { PromiseName } from '../model/fault.ts';
import type { Kind } from './kind.ts';
import { describePromise, onPromise, placeOnPromises, promiseFields } from './on-promise.ts';
import type { PromiseFaultScope } from './scope.ts';

interface StallFault extends PromiseName {
  readonly kind: 'stall';
  readonly by: number;
}

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    stall: { fault: StallFault; setting: PromiseFaultScope<M> & { readonly by: Range } };
  }
}

const kind = 'stall';

export const stall: Kind<typeof kind> = {
  ...onPromise,
  name: kind,
  setting: { ...onPromise.setting, by: is.range },
  fields: { ...promiseFields, by: is.time },
  length: (_, { by }) => ({ field: 'by', range: by }),

  strikes: 'a promise',
  strikesAtStart: () => false,
  obstacle: ({ delay }) => (delay > 0 ? 'that promise was stalled already' : undefined),
  strike({ faultLog }, fault, promise) {
    promise.delay = fault.by;
    return faultLog.begin(fault);
  },

  weight: 1.5,
  propose(aim, setting, room) {
    const chosen = aim.promises(setting, room);
    if (!chosen) return [];
    const by = chosen.length(setting.by);
    return chosen.names.map((name) => ({ kind, ...name, by }));
  },
  guess: ({ promise, random }, { by }) => ({ kind, ...promise, by: random.evenly(by) }),
  placements: (place, setting) =>
    placeOnPromises(place, setting).flatMap((name) => endsOf(setting.by).map((by) => ({ kind, ...name, by }))),

  inProof: { is: 'tried' },

  describe: (fault) => `stall ${describePromise(fault)} by ${ms(fault.by)}`,
  effect: ({ by }) => `was stalled by ${ms(by)}`,
};
