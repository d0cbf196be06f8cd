import type { AnyActorRef } from 'xstate';

export type Children = Readonly<Record<string, AnyActorRef>>;

interface Entry {
  readonly ref: AnyActorRef;
  /** Its place in the order of the keys. */
  readonly place: number;
}

/**
 * One version of a machine's children. XState copies them all whenever one comes or goes. Here the newest version has
 * the entries, and each older one only the change that followed it.
 */
export class ChildList {
  private later: { readonly list: ChildList; readonly key: string; readonly was: Entry | undefined } | undefined =
    undefined;
  private record: Children | undefined = undefined;

  constructor(
    private readonly entries?: Map<string, Entry>,
    private readonly changes = 0,
  ) {}

  get size(): number {
    return this.entries?.size ?? 0;
  }

  get(key: string): AnyActorRef | undefined {
    if (!this.later) return this.entries?.get(key)?.ref;
    return Object.hasOwn(this.all, key) ? this.all[key] : undefined;
  }

  /** As a snapshot has them. */
  get all(): Children {
    if (this.record) return this.record;
    const record: Record<string, AnyActorRef> = {};
    for (const [key, { ref }] of this.later ? this.earlierEntries() : (this.entries ?? [])) record[key] = ref;
    return (this.record = record);
  }

  private earlierEntries(): [string, Entry][] {
    const was = new Map<string, Entry | undefined>();
    for (let { later } = this; later; { later } = later.list) if (!was.has(later.key)) was.set(later.key, later.was);
    const entries = [...new Map([...this.entries!, ...was])].filter(([, entry]) => entry) as [string, Entry][];
    return entries.sort(([, a], [, b]) => a.place - b.place);
  }

  /** The next version, in which a key has a child or none. Only the newest version may be asked for one. */
  with(key: string, ref: AnyActorRef | undefined): ChildList {
    const entries = this.entries ?? new Map<string, Entry>();
    const was = entries.get(key);
    if (ref) entries.set(key, { ref, place: was?.place ?? this.changes });
    else entries.delete(key);
    const list = new ChildList(entries, this.changes + 1);
    if (this.entries) this.later = { list, key, was };
    return list;
  }
}

export const NO_CHILDREN = new ChildList();
Object.freeze(NO_CHILDREN.all);
