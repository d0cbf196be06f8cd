// What properties, observers and `when` see of a run or a proof. It is live, notes what is read of it, and has no way to
// change anything.

import type { StorageArea } from '../devices/storage/storage.ts';
import type { StatePattern } from '../base/actor-ref.ts';
import { InputError } from '../base/errors.ts';
import { some } from '../base/text.ts';
import type { StruckFault } from '../model/fault.ts';
import type { Observer } from '../model/observer.ts';
import { hasState, type Outline, pathsAsked, type State } from '../model/outline.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Actor, Status } from '../model/process.ts';
import type { ActorView, NodeView, StepView, World } from '../model/world.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import { type Shown, unchangedSince } from './hidden.ts';
import { type ActorDetails, OBSERVER, Read, type Reads } from './reads.ts';
import type { NodeSource, RootActor, WorldSource } from './source.ts';

/** For an observer that a test holds: the same one, in the scenario as Statequake has loaded it again. */
export const reloadedObservers = new WeakMap<object, object>();

type Asked = 'node' | 'child';

/** A name that a property asked one actor about, and that this actor does not have. */
type StrayName = `${Asked}-${'state' | 'tag'} ${string}`;

/** The names that properties have asked about. */
export class AskedNames {
  readonly strays = new Set<StrayName>();
  /** The ids given to `child`, and whether each ever found one. */
  readonly children = new Map<string, boolean>();
  /** Of the children that were found. */
  readonly outlines = new Set<Outline>();

  /** Whether any child has been asked for, by its name or through a reference. */
  readsChildren = false;

  noteChild(outline: Outline, asked: { state: StatePattern } | { tag: string }): void {
    this.outlines.add(outline);
    if ('tag' in asked) hasTag(undefined, outline, asked.tag, this, 'child');
    else matches(undefined, outline, asked.state, this, 'child');
  }
}

function matches(
  state: State | undefined,
  outline: Outline,
  asked: StatePattern,
  names: AskedNames,
  of: Asked,
): boolean {
  const matched = state ? state.matches(asked) : hasState(outline, asked) ? false : null;
  if (matched !== null) return matched;
  for (const path of pathsAsked(asked)) if (!outline.statePaths.includes(path)) names.strays.add(`${of}-state ${path}`);
  return false;
}

function hasTag(state: State | undefined, outline: Outline, tag: string, names: AskedNames, of: Asked): boolean {
  if (state?.hasTag(tag)) return true;
  if (!outline.tags.has(tag)) names.strays.add(`${of}-tag ${tag}`);
  return false;
}

/** Finds the children of a node or of another child. */
class ChildFinder {
  constructor(
    private readonly parent: RootActor | undefined,
    private readonly names: AskedNames,
    private readonly reads: Reads,
    private readonly details: ActorDetails | undefined,
  ) {}

  one(name: string, parentId: string): never {
    const exact = this.parent?.child(name);
    const all = exact ? [exact] : (this.parent?.children(name) ?? []);
    // One that has finished makes way for the next.
    const found = all.filter(({ status }, index) => status === 'active' || index === all.length - 1);
    this.note(name, found);
    if (found.length > 1 && this.reads.isPassing) this.reads.refuse();
    if (found.length > 1) throw fitsSeveral(name, parentId, found);
    return (found.length > 0 ? this.show(name, found[0]) : undefined) as never;
  }

  all(name: string): never {
    const found = this.parent?.children(name) ?? [];
    this.note(name, found);
    return found.map((child) => this.show(child.id, child)) as never;
  }

  private note(name: string, { length }: readonly Actor[]): void {
    const { children } = this.names;
    this.names.readsChildren = true;
    if (length > 0 || !children.has(name)) children.set(name, length > 0);
    if (length > 0) return;
    this.reads.missedChild = true;
    this.details?.noteChild(name, undefined);
  }

  private show(name: string, child: Actor): ActorView {
    const { names, reads } = this;
    names.outlines.add(child.outline);
    return new LiveChild(
      child,
      names,
      reads,
      this.details?.noteChild(name, new LiveChild(child, names, reads, undefined)),
    );
  }
}

function fitsSeveral(name: string, parentId: string, found: readonly Actor[]): InputError {
  const ids = found.map(({ id }) => `"${id}"`);
  return new InputError(
    `child("${name}") fits ${found.length} children of "${parentId}": ${some(ids, 4)}. ` +
      `Ask for one by its id, or for them all with children("${name}").`,
  );
}

function handed(data: unknown, what: string, id: string, reads: Reads): unknown {
  if (reads.audit !== undefined) reads.noteData(data, `the ${what} of ${id}`);
  return data;
}

class LiveChild implements ActorView {
  readonly #actor: Actor;
  readonly #names: AskedNames;
  readonly #reads: Reads;
  readonly #details: ActorDetails | undefined;

  constructor(actor: Actor, names: AskedNames, reads: Reads, details: ActorDetails | undefined) {
    this.#actor = actor;
    this.#names = names;
    this.#reads = reads;
    this.#details = details;
  }

  get id(): string {
    return this.#actor.id;
  }

  get #shown(): Shown {
    const hidden = this.#reads.isPassing && this.#actor.hidden;
    return hidden ? unchangedSince(hidden, this.#actor, this.#reads) : this.#actor;
  }

  /** For what only a finished actor has. */
  get #whole(): Actor {
    return this.#reads.isPassing && this.#actor.hidden ? this.#reads.refuse() : this.#actor;
  }

  get value(): unknown {
    return this.#shown.state?.value;
  }

  get context(): unknown {
    const context = handed(this.#shown.context, 'context', this.id, this.#reads);
    return this.#details ? this.#details.noteContext(context) : context;
  }

  get status(): Status {
    return this.#shown.status;
  }

  get output(): unknown {
    return handed(this.#whole.output, 'output', this.id, this.#reads);
  }

  get error(): unknown {
    return handed(this.#whole.error, 'error', this.id, this.#reads);
  }

  matches(state: StatePattern): boolean {
    return matches(this.#shown.state, this.#actor.outline, state, this.#names, 'child');
  }

  hasTag(tag: string): boolean {
    return hasTag(this.#shown.state, this.#actor.outline, tag, this.#names, 'child');
  }

  child(id: string): never {
    return new ChildFinder(this.#actor, this.#names, this.#reads, this.#details).one(id, this.id);
  }

  children(name: string): never {
    return new ChildFinder(this.#actor, this.#names, this.#reads, this.#details).all(name);
  }
}

/** The members of a node that depend on how far its root has got, and of which no earlier value is kept. */
const HIDDEN_WHOLE = new Set<keyof NodeView>([
  'output',
  'error',
  'exports',
  'localStorage',
  'sessionStorage',
  'indexedDB',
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

  #stored(area: StorageArea): Record<string, string> {
    const index = this.#note(area);
    return this.#planned.site?.kind === 'page' ? this.#source.storageOf(index, area) : {};
  }

  get value(): unknown {
    return this.#shown('value').state?.value;
  }

  get context(): unknown {
    const reads = this.#reads;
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
    this.#reads.flags |= Read.shared | Read.inFlight;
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
