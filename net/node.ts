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
import { rearm, timersOf } from './timers.ts';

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
  /** What the steps since the last commit have left to save, and then to send. */
  private unsaved: Origin | undefined;
  private outbox: (Frame & { readonly to: string })[] = [];
  private isCommitDue = false;
  private isStopped = false;

  constructor(private readonly options: NodeOptions) {
    const settings = (this.settings = settingsOf(options));
    const { id, peers, timeout } = settings;
    const incarnation = Date.now();
    this.addresses = new Addresses(id, incarnation, peers, (to, event) => this.post(to, event));
    this.codec = new Codec(this.addresses);
    this.listener = new Listener(settings, incarnation, (line) => this.read(line));
    this.detector = new Detector(
      timeout,
      (node) => this.linkTo(node),
      (notice) => this.deliver(this.root, notice),
    );
    this.file = options.file ? new StateFile(options.file, id, this.codec) : undefined;
  }

  async create(): Promise<AnyActor> {
    const { id, machine, input } = this.options;
    // The port comes first, so that a second process for this node fails before it touches the file.
    await this.listener.listen();
    try {
      const { timers = [], ...origin } = this.file?.read() ?? { input };
      rearm(createActor(machine, { ...origin, id, inspect: (event) => this.follow(event) }), timers);
      return this.root;
    } catch (error) {
      this.listener.close();
      throw error;
    }
  }

  /** XState tells of the root before it has a state, and so before its first actions look for a peer. */
  private follow(event: InspectionEvent): void {
    const actor = event.actorRef as AnyActor;
    if (!this.root) this.adopt(actor);
    // A delayed event for a peer changes no snapshot, but its timer is gone.
    else if (actor instanceof Address) this.noteState();
    else if (event.type === '@xstate.event') this.commitSoon();
    else if (event.type === '@xstate.snapshot') {
      if (event.snapshot.status !== 'active') this.addresses.forget(actor);
      this.noteState();
    }
  }

  private adopt(root: AnyActor): void {
    const { id, peers } = this.settings;
    const { system } = root;
    const [getLocal, stop] = [system.get.bind(system), root.stop.bind(root)];
    const detector = new Address(['detector'], (request) => this.detector.request(request)).ref;
    const getRemote = (name: string): AnyActorRef | undefined => {
      if (name === id || peers.has(name)) return this.addresses.find([name]);
      return name === 'detector' ? detector : undefined;
    };
    this.root = this.addresses.root = root;
    system.get = ((name: string) => getLocal(name) ?? getRemote(name)) as typeof system.get;
    // Older versions of XState lack `getAll`.
    const listing = system as { getAll?(): object };
    const getAllLocal = listing.getAll?.bind(system);
    listing.getAll = () => ({
      ...Object.fromEntries([...peers.keys()].map((peer) => [peer, getRemote(peer)])),
      ...getAllLocal?.(),
    });
    // Nothing else tells of an actor that is stopped before it has started.
    root.stop = () => {
      this.isStopped = true;
      this.commitSoon();
      return stop();
    };
  }

  private noteState(): void {
    const {
      root,
      options: { restart, rearmTimers },
    } = this;
    const last = root.getSnapshot();
    this.commitSoon();
    // A stopped snapshot would be restored as stopped.
    if (!restart || last.status === 'stopped' || last.status === 'error') return;
    this.unsaved =
      restart === 'snapshot'
        ? { snapshot: root.getPersistedSnapshot(), timers: rearmTimers ? timersOf(root) : [] }
        : { input: restart(last) };
  }

  /** A message for a child is sent with the child's key. */
  private post([to, , key]: ActorName, event: AnyEventObject): void {
    const { id, maxBytes, timeout } = this.settings;
    const what = `Node '${id}' cannot send ${event.type} to ${to}`;
    const bytes = Buffer.from(`${this.codec.encode(key === undefined ? event : [event, key], what)}\n`);
    if (bytes.length > maxBytes)
      throw new Error(`${what}: it has ${bytes.length} bytes, and \`maxBytes\` is ${maxBytes}.`);
    this.outbox.push({ to, bytes, expiresAt: performance.now() + timeout });
    this.commitSoon();
  }

  private read(line: string): () => void {
    const [event, key] = [this.codec.decode(line)].flat() as [AnyEventObject?, string?];
    // XState's own events would let a peer stop the machine, or fire its timers.
    if (typeof event?.type !== 'string' || event.type.startsWith('xstate.')) throw new Error('it holds no message');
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

  /** Saves, and then sends. An error leaves things as a crash before the step would. */
  private commit(): void {
    const hasFailed = this.root.getSnapshot().status === 'error';
    if (!hasFailed && !this.save()) return void setTimeout(() => this.commit(), SAVE_AGAIN_AFTER);
    this.isCommitDue = false;
    for (const frame of this.outbox.splice(0)) if (!hasFailed) this.linkTo(frame.to).send(frame);
    if (!this.isOver) return;
    this.listener.close();
    this.detector.close();
    for (const link of this.links.values()) link.close();
  }

  private save(): boolean {
    const { file, unsaved } = this;
    if (!file || !unsaved) return true;
    const text = file.textOf(unsaved);
    try {
      file.write(text);
    } catch (error) {
      this.settings.warn(`sends nothing until it can save to ${file.path}: ${(error as Error).message}.`);
      this.outbox = this.outbox.filter(({ expiresAt }) => expiresAt > performance.now());
      return false;
    }
    this.unsaved = undefined;
    return true;
  }

  private linkTo(node: string): Link {
    const { id, peers } = this.settings;
    if (!peers.has(node)) throw new Error(`Node '${id}' does not have ${JSON.stringify(node)} among its peers.`);
    if (!this.links.has(node)) this.links.set(node, new Link(this.settings, node));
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
