// One message is lost as it leaves. If it is part of a stream it is sent again, and what follows it waits.

import type { Kind } from './kind.ts';
import { describeMessage, onMessage, placeOnMessages } from './on-message.ts';
import type { MessageFaultScope } from './scope.ts';

declare module '../model/fault.ts' {
  interface FaultKinds<M> {
    drop: { fault: MessageName & { readonly kind: 'drop' }; setting: MessageFaultScope<M> };
  }
}

/** The shortest time after which TCP on Linux sends a segment again. */
const RESEND_MS = 200;

export const drop: Kind<'drop'> = {
  ...onMessage,
  name: 'drop',

  strikes: 'a message',
  needsNetwork: true,
  strike({ faultLog }, fault, message) {
    if (message.transport !== 'stream') return message.stop('dropped', faultLog.flash(fault));
    message.strike = faultLog.begin(fault);
    message.delay = RESEND_MS;
  },
  strikeHeld({ faultLog, bus, now }, strike, message) {
    bus.inFlight--;
    if (message.transport === 'stream') bus.dispatch(message, now + RESEND_MS);
    else message.stop('dropped', faultLog.end(strike));
  },

  weight: 1,
  propose: (aim, setting, room) => aim.messages(setting, room)?.names.map((name) => ({ kind: 'drop', ...name })) ?? [],
  guess: ({ message }) => ({ kind: 'drop', ...message }),
  placements: (place, setting) => placeOnMessages(place, setting, true).map((name) => ({ kind: 'drop', ...name })),

  inProof: { is: 'tried' },

  describe: (fault) => `drop ${describeMessage(fault)}`,
};
