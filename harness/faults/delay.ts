// One message takes longer. The fault is active until the message is due.

import { endsOf, type Range } from '../base/range.ts';
import { is } from '../base/schema.ts';
import { ms } from '../base/text.ts';
import type { Kind } from './kind.ts';
import { describeMessage, messageFields, onMessage, placeOnMessages } from './on-message.ts';
import type { MessageFaultScope } from './scope.ts';

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    delay: {
      fault: MessageName & { readonly kind: 'delay'; readonly by: number };
      setting: MessageFaultScope<M> & { readonly by: Range };
    };
  }
}

const kind = 'delay';

export const delay: Kind<typeof kind> = {
  ...onMessage,
  name: kind,
  setting: { ...onMessage.setting, by: is.range },
  fields: { ...messageFields, by: is.time },
  length: (_, { by }) => ({ field: 'by', range: by }),

  strikes: 'a message',
  strike({ faultLog }, fault, message) {
    message.strike = faultLog.begin(fault);
    message.delay = fault.by;
  },
  strikeHeld({ bus, now }, _, message) {
    bus.inFlight--;
    bus.dispatch(message, now);
  },

  weight: 1.5,
  propose(aim, setting, room) {
    const chosen = aim.messages(setting, room);
    if (!chosen) return [];
    const by = chosen.length(setting.by);
    return chosen.names.map((name) => ({ kind, ...name, by }));
  },
  guess: ({ message, random }, { by }) => ({ kind, ...message, by: random.evenly(by) }),
  placements: (place, setting) =>
    placeOnMessages(place, setting, true).flatMap((name) => endsOf(setting.by).map((by) => ({ kind, ...name, by }))),

  inProof: { is: 'tried' },

  describe: (fault) => `delay ${describeMessage(fault)} by ${ms(fault.by)}`,
};
