// Independent steps. Take a group of nodes that no other node sends to, and whose states no property reads together with
// another's. What the others do cannot affect it, so its steps may as well come first, and only they are tried while it
// has any. Who sends to whom is learnt on the way. If that spoils a group that has been used, the search is stale.

export class Independence {
  isStale = false;
  /** Whether this search has left out steps. */
  isUsed = false;
  /** By node: those that it has to be in one group with. */
  private readonly needs: Set<number>[];
  private known: (readonly number[])[] | undefined = undefined;

  constructor(nodes: number) {
    this.needs = Array.from({ length: nodes }, () => new Set<number>());
  }

  /** What `from` does may change what `to` can do. */
  link(from: number, to: number): void {
    if (from === to || this.needs[to].has(from)) return;
    this.needs[to].add(from);
    const isSpoilt = this.known?.some((group) => group.includes(to) && !group.includes(from));
    if (isSpoilt === false) return;
    this.isStale ||= this.isUsed;
    this.known = undefined;
  }

  /** Something reads all of these nodes at once. */
  join(nodes: readonly number[]): void {
    nodes.forEach((node, index) => this.link(node, nodes[(index + 1) % nodes.length]));
  }

  /** The smallest first. That of all nodes is left out. */
  get groups(): readonly (readonly number[])[] {
    if (this.known) return this.known;
    const groups = new Map<string, number[]>();
    for (const node of this.needs.keys()) {
      const group = new Set([node]);
      for (const member of group) for (const other of this.needs[member]) group.add(other);
      const members = [...group].sort((a, b) => a - b);
      if (members.length < this.needs.length) groups.set(members.join(), members);
    }
    return (this.known = [...groups.values()].sort((a, b) => a.length - b.length));
  }
}
