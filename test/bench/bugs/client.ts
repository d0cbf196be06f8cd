// The client of a replicated service: it numbers its operations, and repeats each until the service confirms it.

import { sendToNode } from 'statequake';
import { assign, setup } from 'xstate';

interface Numbered {
  number: number;
}

export type NewView<View> = { type: 'VIEW'; view: View };
export type Put = { type: 'PUT'; op: number };
export type Session<View> = { view: View; done: number };

export function newerView<View extends Numbered>({
  context,
  event,
}: {
  context: { view: View };
  event: unknown;
}): View {
  const { view } = event as NewView<View>;
  return view.number > context.view.number ? view : context.view;
}

/** `entryPoint` names the server that takes operations in a view. */
export function clientOf<View extends Numbered>(entryPoint: (view: View) => string) {
  return setup({
    types: {
      context: {} as Session<View>,
      input: {} as Session<View>,
      events: {} as NewView<View> | { type: 'DONE'; op: number },
    },
    guards: { isForThisOp: ({ context, event }) => event.type === 'DONE' && event.op === context.done + 1 },
    actions: {
      adoptView: assign({ view: newerView<View> }),
      put: sendToNode(
        ({ context }) => entryPoint(context.view),
        ({ context }) => ({ type: 'PUT', op: context.done + 1 }),
      ),
      finish: assign({ done: ({ context }) => context.done + 1 }),
    },
  }).createMachine({
    id: 'client',
    context: ({ input }) => input,
    initial: 'thinking',
    on: { VIEW: { actions: 'adoptView' } },
    states: {
      thinking: { after: { 220: 'waiting' } },
      waiting: {
        entry: 'put',
        after: { 60: { target: 'waiting', reenter: true } },
        on: { DONE: { guard: 'isForThisOp', target: 'thinking', actions: 'finish' } },
      },
    },
  });
}
