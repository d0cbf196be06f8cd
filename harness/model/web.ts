import type { Outcome, PendingPromise } from './outcome.ts';
import type { Opening, Packet } from './packet.ts';

/** Where a node is on the web. A service without a URL answers to its id, as a host. */
export type Site =
  { readonly kind: 'page'; readonly url: URL } | { readonly kind: 'service'; readonly url: URL | undefined };

export type StorageArea = 'localStorage' | 'sessionStorage';

/** One end of a connection. Once it is closed, or its node has crashed, it sends and receives nothing. */
export interface Port {
  /** The node at the other end. */
  readonly peer: string;
  readonly isOpen: boolean;
  /** Is given each packet from the other end, in a step of its own. */
  receive: (packet: Packet) => void;
  send(packet: Packet): void;
  /** Both ends know that it is over. What it has sent still arrives. */
  close(): void;
  /** Closes it, and has the other end told by a `reset`, after what it has sent. */
  abort(): void;
}

/** A `fetch` or a `call`, as the faults of promises see it. */
export interface PendingRequest extends PendingPromise {
  /** Whether a fault waits for its result. */
  readonly isTargeted: boolean;
}

/** What one incarnation of a node may do beyond sending events. */
export interface WebHost {
  /** Its URL, if it is a page. */
  readonly page: URL | undefined;
  /** False for a page that is cut off from every service. */
  readonly isOnline: boolean;
  /** The globals that it has for itself. */
  globals: Record<string | symbol, unknown> | undefined;
  /** If it is a service that has started: takes each new connection. */
  accept: ((port: Port, opening: Opening) => void) | undefined;
  /** If it is a page: is given what other pages send it. */
  hear: ((packet: Packet, from: string) => void) | undefined;
  /** If it is a page: is told when `isOnline` has changed. */
  onlineChanged: ((isOnline: boolean) => void) | undefined;
  siteOf(id: string): Site | undefined;
  /** `opening` is sent at once. */
  connect(to: string, opening: Opening, receive: Port['receive']): Port;
  /** Sends to what a page shows now, or to this node itself. If it is down, it has to be up on arrival. */
  tellPage(to: string, packet: Packet): void;
  /** `names` are what it goes by. If it is given to `promiseSettles`, or fails at once, `settle` is called in a later step. */
  requestStarts(names: readonly string[], settle: (outcome: Outcome) => void): PendingRequest;
  /** Has the node take a step soon, for something that the platform has to tell it. It may be called at any time. */
  notify(text: string, fire: () => void): void;
  /** For a page: what one of its storage areas holds. */
  storage(area: StorageArea): Map<string, string>;
  /** Something that all nodes share for a run, and that outlives their crashes. */
  shared<T>(key: string, create: () => T): T;
  /** One of its handlers has thrown, which has failed a request and not the service. */
  handlerThrew(error: unknown): void;
  /** Tells the story of something that its code has done in this step. */
  note(text: string): void;
}

/** How a user puts something else in the place of some code of a node. */
export function howToReplace(site: Site | undefined): string {
  const mock = 'name a stand-in for its module under `mocks`';
  return site?.kind === 'service' ? mock : `replace it with machine.provide(), or ${mock}`;
}
