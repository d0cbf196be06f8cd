// One node as a real process: a plain XState actor, whose system leads to the other nodes.

import {
  type Actor,
  type AnyActor,
  type AnyActorLogic,
  type AnyActorRef,
  type AnyEventObject,
  createActor,
  type InspectionEvent,
} from 'xstate';
import { type ActorName, Address, Addresses } from './addresses.ts';
import { Codec } from './codec.ts';
import { Detector } from './detector.ts';
import { type Frame, Link } from './link.ts';
import { Listener } from './listener.ts';
import { type NodeOptions, type Settings, settingsOf } from './options.ts';
import { type Origin, StateFile } from './state-file.ts';
import { rearm, type SavedTimer } from './timers.ts';

const SAVE_AGAIN_AFTER = 100;

class Node {
  private readonly settings: Settings;
  private readonly addresses: Addresses;
  private readonly codec: Codec;
  private readonly listener: Listener;
  private readonly detector: Detector;
  private readonly file: StateFile | undefined;
  private readonly links = new Map<string, Link>();
  private root!: AnyActor;
  /** The saved timers, until they are set again. */
  private timers: SavedTimer[] = [];
  /** What the steps since the last commit have sent. */
  private outbox: (Frame & { readonly link: Link })[] = [];
  private isCommitDue = false;
  private isStopped = false;

  constructor(private readonly options: NodeOptions) {
    const settings = (this.settings = settingsOf(options));
    this.addresses = new Addresses(settings, (to, event) => this.post(to, event));
    this.codec = new Codec(this.addresses);
    this.detector = new Detector(
      settings.timeout,
      (node) => this.linkTo(node),
      (notice) => this.deliver(this.root, notice),
    );
    this.listener = new Listener(
      settings,
      (line) => this.read(line),
      (node, incarnation) => this.detector.heard(node, incarnation),
    );
    this.file = options.file ? new StateFile(options, this.codec) : undefined;
  }

  async create(): Promise<AnyActor> {
    const { id, machine, input } = this.options;
    let saved: Origin | undefined;
    // XState tells of the root before it reads the rest of its options. So a saved reference to the root can be
    // restored, and the first actions find their peers.
    const inspect = (event: InspectionEvent): void => {
      if (this.root) return this.follow(event);
      const root = event.actorRef as AnyActor;
      this.adopt(root);
      saved = this.file?.read();
      this.timers = saved?.timers ?? [];
      for (const given of [options, root.options]) Object.assign(given, saved);
    };
    const options = { id, input, inspect };
    // The port comes first, so that a second process for this node fails before it touches the file.
    await this.listener.listen();
    try {
      const { status, error } = createActor(machine, options).getSnapshot();
      if (saved && status === 'error') throw this.file!.unusable(error);
      return this.root;
    } catch (error) {
      this.listener.close();
      throw error;
    }
  }

  private adopt(root: AnyActor): void {
    const { id, peers } = this.settings;
    const detector = new Address(['detector'], (request) => this.detector.request(request)).ref;
    const remote = new Map<string, AnyActorRef>([['detector', detector]]);
    this.root = this.addresses.root = root;
    for (const node of [id, ...peers.keys()]) remote.set(node, this.addresses.find([node]));
    // Older versions of XState lack `getAll`.
    const system = root.system as { get(id: string): unknown; getAll?(): object };
    const { get, getAll } = system;
    system.get = (name) => get(name) ?? remote.get(name);
    system.getAll = () => ({ ...Object.fromEntries([...remote].filter(([, ref]) => ref !== detector)), ...getAll?.() });
    // Nothing else tells of an actor that is stopped before it has started.
    const stop = root.stop.bind(root);
    root.stop = () => {
      this.isStopped = true;
      this.commitSoon();
      return stop();
    };
  }

  private follow(event: InspectionEvent): void {
    const actor = event.actorRef as AnyActor;
    if (event.type !== '@xstate.event' && event.type !== '@xstate.snapshot') return;
    if (event.type === '@xstate.snapshot') {
      if (event.snapshot.status !== 'active') this.addresses.forget(actor);
      // At its first snapshot the root has started, and has not yet taken an event.
      if (actor === this.root) rearm(actor, this.timers.splice(0));
    }
    // A delayed event for a peer changes no snapshot, but its timer is gone.
    if (event.type === '@xstate.snapshot' || actor instanceof Address) this.file?.note(this.root);
    this.commitSoon();
  }

  /** A message for a child is sent with the child's key. */
  private post([to, , key]: ActorName, event: AnyEventObject): void {
    const { id, maxBytes, timeout } = this.settings;
    const what = `Node '${id}' cannot send ${event.type} to ${to}`;
    const bytes = Buffer.from(`${this.codec.encode(key === undefined ? event : [event, key], what)}\n`);
    if (bytes.length > maxBytes)
      throw new Error(`${what}: it has ${bytes.length} bytes, and \`maxBytes\` is ${maxBytes}.`);
    this.outbox.push({ link: this.linkTo(to), bytes, expiresAt: performance.now() + timeout });
    this.commitSoon();
  }

  private read(line: string): () => void {
    const value = this.codec.decode(line);
    const [event, key] = (Array.isArray(value) ? value : [value]) as [AnyEventObject?, string?];
    if (typeof event?.type !== 'string' || event.type === 'xstate.stop') throw new Error('it holds no message');
    const target = this.addresses.find([this.settings.id, undefined, key]);
    return () => this.deliver(target, event);
  }

  private deliver(target: AnyActorRef, event: AnyEventObject): void {
    if (!this.isOver) target.send(event);
  }

  private get isOver(): boolean {
    return this.isStopped || this.root.getSnapshot().status !== 'active';
  }

  /** A step may pass through several actors, and is over by the next microtask. */
  private commitSoon(): void {
    if (!this.isCommitDue) queueMicrotask(() => this.commit());
    this.isCommitDue = true;
  }

  /** Saves, and then sends. A machine that throws, or is stopped while it cannot save, ends as if it had crashed. */
  private commit(): void {
    const hasThrown = this.root.getSnapshot().status === 'error';
    const failure = hasThrown ? undefined : this.file?.save();
    if (failure) this.settings.warn(`sends nothing until it can save to ${this.file!.path}: ${failure.message}.`);
    if (failure && !this.isStopped) {
      this.outbox = this.outbox.filter(({ expiresAt }) => expiresAt > performance.now());
      return void setTimeout(() => this.commit(), SAVE_AGAIN_AFTER);
    }
    this.isCommitDue = false;
    for (const frame of this.outbox.splice(0)) if (!hasThrown && !failure) frame.link.send(frame);
    if (!this.isOver) return;
    this.listener.close();
    this.detector.close();
    for (const link of this.links.values()) link.close();
  }

  private linkTo(node: string): Link {
    const { id, peers } = this.settings;
    if (!peers.has(node)) throw new Error(`Node '${id}' does not have ${JSON.stringify(node)} among its peers.`);
    if (!this.links.has(node))
      this.links.set(node, new Link(this.settings, node, (incarnation) => this.detector.heard(node, incarnation)));
    return this.links.get(node)!;
  }
}

/**
 * Like `createActor`, but `system.get(id)` and `sendToNode` reach the other nodes over TCP. It resolves once the node
 * listens. The connections close when the actor stops or finishes.
 *
 * @example (await createNode({ id: 'a1', machine: acceptor, peers: { a1: 7001, p1: 7002 } })).start();
 */
export async function createNode<Logic extends AnyActorLogic>(options: NodeOptions<Logic>): Promise<Actor<Logic>> {
  return new Node(options as NodeOptions).create();
}
