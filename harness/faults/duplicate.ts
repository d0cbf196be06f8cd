// One message arrives twice. The copy draws its own latency. A connection discards the copy of anything but a request.

import type { Kind } from './kind.ts';
import { describeMessage, onMessage, placeOnMessages } from './on-message.ts';
import type { MessageFaultScope } from './scope.ts';

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    duplicate: { fault: MessageName & { readonly kind: 'duplicate' }; setting: MessageFaultScope<M> };
  }
}

const kind = 'duplicate';

export const duplicate: Kind<typeof kind> = {
  ...onMessage,
  name: kind,

  strikes: 'a message',
  stacks: true,
  needsNetwork: true,
  strike({ bus, faultLog, plan }, fault, message) {
    if (message.port?.discardsCopyOf(message)) return void faultLog.flash(fault);
    // The run would end before the message arrives, so the fault stays active until its copy does.
    const isLate = message.at > plan.system.horizon;
    bus.duplicate(message, isLate ? faultLog.begin(fault) : faultLog.flash(fault));
  },
  strikeHeld({ bus, faultLog, now }, strike, message) {
    faultLog.end(strike);
    if (!message.port?.discardsCopyOf(message)) bus.duplicate(message, strike, now);
  },

  weight: 0.4,
  propose: (aim, setting, room) => aim.messages(setting, room)?.names.map((name) => ({ kind, ...name })) ?? [],
  guess: ({ message }) => ({ kind, ...message }),
  placements: (place, setting) => placeOnMessages(place, setting, false).map((name) => ({ kind, ...name })),

  inProof: { is: 'tried' },

  describe: (fault) => `duplicate ${describeMessage(fault)}`,
};
