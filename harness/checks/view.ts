// What properties, observers and `when` see of a run or a proof. It is live, notes what is read of it, and has no way to
// change anything.

import { fileURLToPath } from 'node:url';
import type { StorageArea } from '../devices/storage/storage.ts';
import type { StatePattern } from '../base/actor-ref.ts';
import { InputError } from '../base/errors.ts';
import type { StruckFault } from '../model/fault.ts';
import type { Observer } from '../model/observer.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Status } from '../model/process.ts';
import type { ActorView, NodeView, StepView, World } from '../model/world.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import { type AskedNames, ChildFinder, handed, hasTag, matches } from './child-view.ts';
import { type Shown, unchangedSince } from './hidden.ts';
import { OBSERVER, Read, type Reads } from './reads.ts';
import type { NodeSource, WorldSource } from './source.ts';
import type { Standing } from './stuck/standing.ts';

/** For an observer that a test holds: the same one, in the scenario as Statequake has loaded it again. */
export const reloadedObservers = new WeakMap<object, object>();

/** The members of a node that depend on how far its root has got, and of which no earlier value is kept. */
const HIDDEN_WHOLE = new Set<keyof NodeView>([
  'output',
  'error',
  'exports',
  'localStorage',
  'sessionStorage',
  'indexedDB',
  'disk',
]);

class LiveNode implements NodeView {
  readonly id: string;
  readonly #source: WorldSource;
  readonly #planned: PlannedNode;
  readonly #index: number;
  readonly #node: NodeSource;
  readonly #names: AskedNames;
  readonly #reads: Reads;

  constructor(source: WorldSource, planned: PlannedNode, names: AskedNames, reads: Reads) {
    this.id = planned.id;
    this.#source = source;
    this.#planned = planned;
    this.#index = planned.index;
    this.#node = source.nodes[planned.index];
    this.#names = names;
    this.#reads = reads;
    // An id never changes, but a predicate that looks a node up by it is about that node.
    if (reads.details) Object.defineProperty(this, 'id', { get: () => (this.#note('id'), planned.id) });
  }

  /** Notes that a member is read, and returns the node's index. */
  #note(member: keyof NodeView): number {
    const reads = this.#reads;
    reads.noteNode(this.#index, member);
    if (reads.isPassing && this.#hides(member)) reads.refuse();
    return this.#index;
  }

  #read(member: keyof NodeView): NodeSource {
    this.#note(member);
    return this.#node;
  }

  #shown(member: keyof NodeView): Shown {
    const node = this.#read(member);
    const hidden = this.#reads.isPassing && this.#source.rootOf(this.#index)?.hidden;
    return hidden ? unchangedSince(hidden, node, this.#reads) : node;
  }

  /** Nothing is shown of a node that is about to start with the others. */
  #hides(member: keyof NodeView): boolean {
    if (!this.#node.started) return !this.#planned.spec.startAt;
    return HIDDEN_WHOLE.has(member) && this.#source.rootOf(this.#index)!.hidden !== undefined;
  }

  /** For a bare `termination`, which does not wait for a service or for a program that listens. */
  get isService(): boolean {
    const kind = this.#planned.site?.kind;
    return kind === 'service' || (kind === 'program' && this.#node.hasListened === true);
  }

  /** For `neverStuck`. */
  get standing(): Standing | undefined {
    const isForStory = this.#reads.details !== undefined;
    const standing = this.#source.standingOf(isForStory ? this.#index : this.#note('up'));
    // A story tells of what has been read, which is to be the machines that are stuck and no others.
    for (const { ids } of (isForStory && standing) || []) {
      const machine = ids.reduce<ActorView | undefined>((parent, id) => parent?.child(id), this);
      if (machine) Reflect.get(machine, 'value');
    }
    return standing;
  }

  get up(): boolean {
    return this.#read('up').up;
  }

  get paused(): boolean {
    return this.#source.isPaused(this.#note('paused'));
  }

  get started(): boolean {
    return this.#read('started').started;
  }

  get incarnation(): number {
    this.#reads.flags |= Read.incarnation;
    return this.#read('incarnation').incarnation;
  }

  get exports(): never {
    if (!moduleOfLogic.has(this.#planned.spec.machine))
      throw new InputError(
        `A property reads the exports of node "${this.id}", whose machine is not from fromModule().`,
      );
    this.#node.isLookedAt = true;
    return this.#read('exports').exports as never;
  }

  get localNow(): number {
    this.#reads.flags |= Read.time;
    return this.#source.clockOf(this.#note('localNow'));
  }

  get localStorage(): Record<string, string> {
    this.#reads.flags |= Read.shared;
    return this.#stored('localStorage');
  }

  get sessionStorage(): Record<string, string> {
    return this.#stored('sessionStorage');
  }

  get indexedDB(): NodeView['indexedDB'] {
    this.#reads.flags |= Read.shared;
    const index = this.#note('indexedDB');
    return this.#planned.site?.kind === 'page' ? this.#source.databasesOf(index) : {};
  }

  get disk(): NodeView['disk'] {
    const read = (path: string | URL): string | undefined => {
      const reads = this.#reads;
      const [index, text] = [this.#note('disk'), path instanceof URL ? fileURLToPath(path) : path];
      reads.flags |= Read.shared;
      if (typeof text !== 'string')
        throw new InputError("disk.read takes a path, as in disk.read('/data/notes.json').");
      this.#node.isLookedAt = true;
      reads.details?.of(index).files.add(text);
      return this.#source.fileOf(index, text);
    };
    return { read };
  }

  #stored(area: StorageArea): Record<string, string> {
    const index = this.#note(area);
    return this.#planned.site?.kind === 'page' ? this.#source.storageOf(index, area) : {};
  }

  get value(): unknown {
    return this.#shown('value').state?.value;
  }

  get context(): unknown {
    const reads = this.#reads;
    if (this.#planned.site) this.#node.isLookedAt = true;
    const context = handed(this.#shown('context').context, 'context', this.id, reads);
    return reads.details ? reads.details.of(this.#index).noteContext(context) : context;
  }

  get status(): Status {
    return this.#shown('status').status;
  }

  get output(): unknown {
    return handed(this.#source.rootOf(this.#note('output'))?.output, 'output', this.id, this.#reads);
  }

  get error(): unknown {
    return handed(this.#source.rootOf(this.#note('error'))?.error, 'error', this.id, this.#reads);
  }

  matches(state: StatePattern): boolean {
    return matches(this.#shown('matches').state, this.#planned.chart, state, this.#names, 'node');
  }

  hasTag(tag: string): boolean {
    return hasTag(this.#shown('hasTag').state, this.#planned.chart, tag, this.#names, 'node');
  }

  child(id: string): never {
    return this.#finder('child').one(id, this.#planned.id);
  }

  children(name: string): never {
    return this.#finder('children').all(name);
  }

  #finder(member: keyof NodeView): ChildFinder {
    const reads = this.#reads;
    return new ChildFinder(this.#source.rootOf(this.#note(member)), this.#names, reads, reads.details?.of(this.#index));
  }
}

export class LiveWorld implements World {
  readonly nodes: Record<string, NodeView> = {};
  /** Bound, so that it can be taken out by destructuring. */
  readonly read: World['read'] = this.#read.bind(this) as World['read'];
  readonly #source: WorldSource;
  readonly #reads: Reads;

  constructor(source: WorldSource, names: AskedNames, reads: Reads) {
    this.#source = source;
    this.#reads = reads;
    for (const planned of source.plan.nodes) this.nodes[planned.id] = new LiveNode(source, planned, names, reads);
  }

  #read(observer: object): unknown {
    const reads = this.#reads;
    const { observers = [] } = this.#source.plan.system;
    const index = observers.indexOf((reloadedObservers.get(observer) ?? observer) as Observer<unknown>);
    if (index < 0) throw new InputError("world.read was given an observer that is not in the scenario's `observers`.");
    reads.flags |= Read.shared | Read.observer;
    const state = this.#source.stateOf(index);
    // Observers are meant to change their states.
    if (reads.reader !== OBSERVER) reads.noteData(state, 'the state of an observer');
    return reads.details ? reads.details.noteObserver(index, state) : state;
  }

  get now(): number {
    this.#reads.flags |= Read.time;
    return this.#source.now;
  }

  get inFlight(): number {
    this.#reads.flags |= Read.shared;
    return this.#source.inFlight;
  }

  get faults(): readonly StruckFault[] {
    const { faults } = this.#source;
    this.#reads.flags |= Read.faults;
    this.#reads.noteData(faults, 'world.faults');
    return faults;
  }

  get step(): StepView | undefined {
    const { step } = this.#source;
    this.#reads.flags |= Read.step;
    if (this.#reads.isPassing && this.#reads.reader === OBSERVER && !step) this.#reads.refuse();
    if (this.#reads.audit && step) {
      for (const event of [step.event, ...step.sent.map((message) => message.event), ...step.emitted])
        this.#reads.noteData(event, `a ${event.type} event`);
    }
    return step;
  }
}
