// What properties see of the actors below a node's root, and the names that they ask any actor about.

import type { StatePattern } from '../base/actor-ref.ts';
import { InputError } from '../base/errors.ts';
import { some } from '../base/text.ts';
import { hasState, type Outline, pathsAsked, type State } from '../model/outline.ts';
import type { Actor, Status } from '../model/process.ts';
import type { ActorView } from '../model/world.ts';
import { type Shown, unchangedSince } from './hidden.ts';
import type { ActorDetails, Reads } from './reads.ts';
import type { RootActor } from './source.ts';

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

export function matches(
  state: State | undefined,
  outline: Outline,
  asked: StatePattern,
  names: AskedNames,
  of: Asked,
): boolean {
  const matched = state ? state.matches(asked) : hasState(outline, asked) ? false : null;
  if (matched !== null) return matched;
  for (const path of pathsAsked(asked)) if (!outline.shownPaths.includes(path)) names.strays.add(`${of}-state ${path}`);
  return false;
}

export function hasTag(state: State | undefined, outline: Outline, tag: string, names: AskedNames, of: Asked): boolean {
  if (state?.hasTag(tag)) return true;
  if (!outline.tags.has(tag)) names.strays.add(`${of}-tag ${tag}`);
  return false;
}

/** Finds the children of a node or of another child. */
export class ChildFinder {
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

export function handed(data: unknown, what: string, id: string, reads: Reads): unknown {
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
