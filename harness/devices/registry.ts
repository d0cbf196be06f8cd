// What the rest of the harness needs of all devices together. Importing it puts their globals in place.

import type { Host } from '../model/host.ts';
import type { Packet, PacketKind } from '../model/packet.ts';
import '../platform/globals.ts';
import { giveEveryNode } from '../platform/own-globals.ts';
import { EventSource } from './connections/event-source.ts';
import { installFetch } from './connections/fetch.ts';
import { WebSocket } from './connections/websocket.ts';
import { words as connections } from './connections/words.ts';
import { installDisks } from './disk/install.ts';
import { CloseEvent } from './events.ts';
import { installNet } from './net/install.ts';
import { BroadcastChannel } from './pages/broadcast.ts';
import { installMessageChannel, MessageChannel, MessagePort } from './pages/message-channel.ts';
import { words as pages } from './pages/packets.ts';
import { watchOwnFactory } from './indexed-db/own-factory.ts';
import { openPage } from './pages/page.ts';
import { words as storage } from './storage/storage.ts';
import type { Words, WordsFor } from './words.ts';

// Each adds the types of its packets, so the published types have to reach them.
export { connections, pages, storage };

/** This does not compile unless every kind of packet has words. */
const WORDS: WordsFor<PacketKind> = { ...connections, ...pages, ...storage };

export const wordsOf = ({ packet }: Packet): Words => WORDS[packet] as Words;

/** Gives an incarnation, in its first step, the devices that it has without asking. */
export function boot(host: Host): void {
  if (!host.page) return;
  openPage(host);
  watchOwnFactory(host);
}

// Later versions of Node have storage of their own, which all nodes and runs would share.
const hidden = ['localStorage', 'sessionStorage'].filter(
  (name) => !('window' in globalThis) && Object.getOwnPropertyDescriptor(globalThis, name)?.get,
);

installFetch();
installMessageChannel();
installNet();
installDisks();
giveEveryNode({
  WebSocket,
  CloseEvent,
  EventSource,
  BroadcastChannel,
  MessageChannel,
  MessagePort,
  ...Object.fromEntries(hidden.map((name) => [name, undefined])),
});
