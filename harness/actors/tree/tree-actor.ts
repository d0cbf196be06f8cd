import type { AnyActorRef } from 'xstate';
import type { Outline, State } from '../../model/outline.ts';
import type { Actor, Status } from '../../model/process.ts';
import type { Followed, Snapshots } from './snapshots.ts';

export type Children = Readonly<Record<string, AnyActorRef | undefined>>;

/** What an actor needs of its node, on either engine. */
export interface Tree {
  readonly snapshots: Snapshots<TreeActor>;
  /** Whether its actors are to be shown as they were before the last step. */
  readonly isRolledBack: boolean;
}

/** The children that go by each name, for as long as a snapshot lists the same ones. */
interface Index {
  readonly of: Children;
  readonly listed: ReadonlySet<TreeActor>;
  readonly byName: ReadonlyMap<unknown, readonly TreeActor[]>;
}

/** One actor of a node, as properties find it. */
export abstract class TreeActor implements Actor, Followed {
  // These are only declared, and set in the constructor: V8 is slow to define fields on objects of several classes.
  declare readonly tree: Tree;
  declare readonly parent: TreeActor | undefined;
  declare changedAt: number;
  declare isChanging: boolean;
  declare isDismissed: boolean;
  declare isHidden: boolean;
  declare private startedAt: number;
  /** Its children that are running. A snapshot lists only the last one with each id, and only one of those without. */
  declare private running: Set<TreeActor> | undefined;
  declare private index: Index | undefined;

  abstract readonly id: string;
  /** Its name in `setup`, if it has one. */
  abstract readonly src: unknown;
  abstract readonly systemId: string | undefined;
  abstract readonly outline: Outline;
  abstract readonly state: State | undefined;
  abstract readonly context: unknown;
  abstract readonly status: Status;
  abstract readonly output: unknown;
  abstract readonly error: unknown;
  /** The children in its snapshot. */
  abstract readonly listed: Children;

  constructor(tree: Tree, parent: TreeActor | undefined) {
    this.tree = tree;
    this.parent = parent;
    this.changedAt = 0;
    this.isChanging = true;
    this.isDismissed = this.isHidden = false;
    this.startedAt = Infinity;
    this.running = this.index = undefined;
  }

  protected abstract actorFor(ref: AnyActorRef): TreeActor | undefined;
  protected abstract withSystemId(id: string): TreeActor | undefined;

  /** The engine calls this for each new snapshot, the first included. */
  changed(): void {
    const { parent } = this;
    this.changedAt = ++this.tree.snapshots.count;
    if (this.startedAt !== Infinity) return;
    this.startedAt = this.changedAt;
    if (!parent) return;
    (parent.running ??= new Set()).add(this);
    parent.index = undefined;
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
    const { listed } = this;
    const isIt = (actor: TreeActor): boolean => actor.systemId === id || (actor.parent === this && actor.id === id);
    const ref = Object.hasOwn(listed, id) ? listed[id] : undefined;
    return this.tree.snapshots.passing.find(isIt) ?? (ref && this.actorFor(ref)) ?? this.withSystemId(id);
  }

  children(name: string): TreeActor[] {
    const { snapshots, isRolledBack } = this.tree;
    const { count, countBeforeStep, passing, shownAsOf } = snapshots;
    const { listed, byName } = this.index?.of === this.listed ? this.index : (this.index = this.newIndex());
    const asOf = shownAsOf ?? (isRolledBack ? countBeforeStep : count);
    const isShown = (child: TreeActor): boolean =>
      listed.has(child)
        ? shownAsOf === undefined || child.startedAt <= asOf
        : this.running!.has(child) && !child.isDismissed && child.startedAt <= asOf;
    const isNamed = ({ parent, id, src, systemId }: TreeActor): boolean =>
      systemId === name || (parent === this && (id === name || src === name));
    const found = byName.get(name)?.filter(isShown) ?? [];
    const other = passing.find(isNamed) ?? this.withSystemId(name);
    return other && !found.includes(other) ? [...found, other] : found;
  }

  private newIndex(): Index {
    const of = this.listed;
    const listed = new Set(Object.values(of).flatMap((ref) => (ref && this.actorFor(ref)) ?? []));
    const byName = new Map<unknown, TreeActor[]>();
    const all = [...new Set([...listed, ...(this.running ?? [])])];
    for (const child of all.sort((a, b) => a.startedAt - b.startedAt || 0)) {
      for (const name of child.id === child.src ? [child.id] : [child.id, child.src]) {
        if (!byName.has(name)) byName.set(name, []);
        byName.get(name)!.push(child);
      }
    }
    return { of, listed, byName };
  }
}
