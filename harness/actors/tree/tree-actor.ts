import type { AnyActorRef } from 'xstate';
import type { Outline, State } from '../../model/outline.ts';
import type { Actor, Member, Status } from '../../model/process.ts';
import type { Followed, Snapshots } from './snapshots.ts';

export type Children = Readonly<Record<string, AnyActorRef | undefined>>;

/** What an actor needs of its node, on either engine. */
export interface Tree {
  readonly snapshots: Snapshots<TreeActor>;
  /** Whether its actors are to be shown as they were before the last step. */
  readonly isRolledBack: boolean;
}

/** One actor of a node, as properties find it. */
export abstract class TreeActor implements Member, Followed {
  // These are only declared, and set in the constructor: V8 is slow to define fields on objects of several classes.
  declare readonly tree: Tree;
  declare readonly parent: TreeActor | undefined;
  declare changedAt: number;
  declare isChanging: boolean;
  declare isDismissed: boolean;
  declare hidden: Actor['hidden'];
  declare startedAt: number;
  /** Its children that are running. A snapshot lists only the last one with each id, and only one of those without. */
  declare running: Set<TreeActor> | undefined;
  /** The children that go by each name, and some that did. It is made when a property first asks. */
  declare private byName: Map<unknown, Set<TreeActor>> | undefined;

  abstract readonly id: string;
  abstract readonly self: AnyActorRef;
  abstract readonly isWatched: boolean;
  /** Its name in `setup`, if it has one. */
  abstract readonly src: unknown;
  abstract readonly systemId: string | undefined;
  abstract readonly outline: Outline;
  abstract readonly state: State | undefined;
  abstract readonly context: unknown;
  abstract readonly status: Status;
  abstract readonly output: unknown;
  abstract readonly error: unknown;
  abstract readonly past: Actor['hidden'];
  /** The children in its snapshot. */
  abstract readonly listed: Children;

  constructor(tree: Tree, parent: TreeActor | undefined) {
    this.tree = tree;
    this.parent = parent;
    this.changedAt = 0;
    this.isChanging = true;
    this.isDismissed = false;
    this.startedAt = Infinity;
    this.hidden = this.running = this.byName = undefined;
  }

  protected abstract actorFor(ref: AnyActorRef): TreeActor | undefined;
  protected abstract withSystemId(id: string): TreeActor | undefined;

  protected listedAs(key: string): AnyActorRef | undefined {
    return Object.hasOwn(this.listed, key) ? this.listed[key] : undefined;
  }

  /** The engine calls this for each new snapshot, the first included. */
  changed(): void {
    const { parent } = this;
    this.changedAt = ++this.tree.snapshots.count;
    if (this.startedAt !== Infinity) return;
    this.startedAt = this.changedAt;
    if (!parent) return;
    (parent.running ??= new Set()).add(this);
    if (parent.byName) parent.index(this);
  }

  /** And this as it ends, before its parent hears of that. */
  ends(status: Status): void {
    const { parent } = this;
    this.isChanging = false;
    if (!parent) return;
    if (status !== 'stopped') this.tree.snapshots.finished(this);
    parent.running?.delete(this);
  }

  child(id: string): TreeActor | undefined {
    const isIt = (actor: TreeActor): boolean => actor.systemId === id || (actor.parent === this && actor.id === id);
    return this.tree.snapshots.passing.find(isIt) ?? this.listedChild(id) ?? this.withSystemId(id);
  }

  children(name: string): TreeActor[] {
    const { snapshots, isRolledBack } = this.tree;
    const { count, countBeforeStep, passing, shownAsOf } = snapshots;
    const asOf = shownAsOf ?? (isRolledBack ? countBeforeStep : count);
    const named = (this.byName && !isRolledBack ? this.byName : this.indexAll()).get(name);
    const found: TreeActor[] = [];
    for (const child of named ?? []) {
      // XState lists a child that was given no id under "undefined".
      const isListed = this.listedChild(child.id) === child || this.listedChild('undefined') === child;
      if (!isListed && (child.isDismissed || !this.running?.has(child))) named!.delete(child);
      else if (child.startedAt <= asOf || (isListed && child.status !== 'active')) found.push(child);
    }
    const isNamed = ({ parent, id, src, systemId }: TreeActor): boolean =>
      systemId === name || (parent === this && (id === name || src === name));
    const other = passing.find(isNamed) ?? this.withSystemId(name);
    return other && !found.includes(other) ? [...found, other] : found;
  }

  private listedChild(key: string): TreeActor | undefined {
    const ref = this.listedAs(String(key));
    return ref && this.actorFor(ref);
  }

  private indexAll(): Map<unknown, Set<TreeActor>> {
    this.byName = new Map();
    const listed = Object.values(this.listed).flatMap((ref) => (ref && this.actorFor(ref)) ?? []);
    const all = [...listed, ...(this.running ?? [])];
    for (const child of all.sort((a, b) => a.startedAt - b.startedAt || 0)) this.index(child);
    return this.byName;
  }

  private index(child: TreeActor): void {
    for (const name of [child.id, child.src]) this.byName!.set(name, (this.byName!.get(name) ?? new Set()).add(child));
  }
}
