// The one way in which a run leaves this page: the reader presses the button, and it goes to the address on the button.

import { h } from './dom.ts';
import { count } from './numbers.ts';
import type { Run } from './run.ts';
import { statelyEvents } from './stately-events.ts';

const BATCH = 1000;
const PATIENCE_MS = 15_000;

export function statelyButton(run: Run): HTMLElement {
  const { href, origin, host } = new URL(run.data.inspector);
  const status = h('output');
  let inspector: Window | null = null;
  let patience = 0;
  let connections = 0;

  async function send(target: Window): Promise<void> {
    const connection = ++connections;
    let sent = 0;
    for (const event of statelyEvents(run)) {
      target.postMessage(event, origin);
      if (++sent % BATCH > 0) continue;
      status.value = `Sending: ${count(sent, 'event')}`;
      // This tab is now in the background, where timers are slowed down and messages are not.
      await new Promise((resolve) => {
        const { port1, port2 } = new MessageChannel();
        port1.onmessage = resolve;
        port2.postMessage(null);
      });
      // The inspector was reloaded, and is being sent the run from its start.
      if (connection !== connections) return;
      if (target.closed) return void (status.value = 'The inspector was closed');
    }
    status.value = `Sent ${count(sent, 'event')}`;
  }

  window.addEventListener('message', (event: MessageEvent<{ type?: unknown } | null>) => {
    if (!inspector || event.source !== inspector || event.origin !== origin) return;
    if (event.data?.type !== '@statelyai.connected') return;
    clearTimeout(patience);
    void send(inspector);
  });

  function open(): void {
    clearTimeout(patience);
    inspector = window.open(href);
    status.value = inspector ? `Waiting for ${host}` : 'The browser blocked the new window';
    if (inspector)
      patience = window.setTimeout(() => (status.value = `No answer from ${host}; nothing was sent`), PATIENCE_MS);
  }

  const title = `Opens ${href} and gives it this run's machines, events and contexts. Nothing is sent before that.`;
  const button = h(
    'button',
    { class: 'button', title, click: open },
    'Send to Stately Inspector at ',
    h('b', '', host),
    ' ↗',
  );
  return h('div', 'stately', status, button);
}
