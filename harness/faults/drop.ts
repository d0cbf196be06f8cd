// One message is lost as it leaves.

import type { Kind } from './kind.ts';
import { describeMessage, onMessage, placeOnMessages } from './on-message.ts';
import type { MessageFaultScope } from './scope.ts';

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    drop: { fault: MessageName & { readonly kind: 'drop' }; setting: MessageFaultScope<M> };
  }
}

export const drop: Kind<'drop'> = {
  ...onMessage,
  name: 'drop',

  strikes: 'a message',
  strike: ({ faultLog }, fault, message) => message.stop('dropped', faultLog.flash(fault)),
  strikeHeld({ faultLog, bus }, strike, message) {
    bus.inFlight--;
    message.stop('dropped', faultLog.end(strike));
  },

  weight: 1,
  propose: (aim, setting, room) => aim.messages(setting, room)?.names.map((name) => ({ kind: 'drop', ...name })) ?? [],
  guess: ({ message }) => ({ kind: 'drop', ...message }),
  placements: (place, setting) => placeOnMessages(place, setting, true).map((name) => ({ kind: 'drop', ...name })),

  describe: (fault) => `drop ${describeMessage(fault)}`,
};
