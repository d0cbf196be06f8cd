// Graph algorithms for the properties. They know nothing of how the protocol chooses its links.

/** The nodes that send to each node. */
export type Suppliers = ReadonlyMap<string, readonly string[]>;

/** A directed cycle, in the direction of the data, if there is one. */
export function findCycle(suppliers: Suppliers): string[] | undefined {
  const cleared = new Set<string>();
  const visit = (id: string, below: readonly string[]): string[] | undefined => {
    if (below.includes(id)) return [id, ...below.slice(0, below.indexOf(id) + 1)];
    if (cleared.has(id)) return undefined;
    for (const above of suppliers.get(id) ?? []) {
      const cycle = visit(above, [id, ...below]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return undefined;
  };
  for (const id of suppliers.keys()) {
    const cycle = visit(id, []);
    if (cycle) return cycle;
  }
  return undefined;
}

/**
 * How many routes from `source` to `sink` share no other node, counting no further than `enough`. A direct link is
 * enough. This is maximum flow by augmenting paths, with node i split into an exit 2i and an entrance 2i + 1. It runs
 * against the direction of the data, so that it meets only the nodes upstream of the sink.
 */
export function disjointRoutes(suppliers: Suppliers, source: string, sink: string, enough: number): number {
  if (suppliers.get(sink)?.includes(source)) return enough;
  const ids = [source, sink];
  const exitOf = (id: string): number => 2 * (ids.includes(id) ? ids.indexOf(id) : ids.push(id) - 1);
  // Each edge has capacity 1, so sending flow along it just turns it round.
  const residual: number[][] = [];
  const edgesFrom = (vertex: number): number[] =>
    (residual[vertex] ??= vertex % 2 === 0 ? [vertex + 1] : (suppliers.get(ids[vertex >> 1]) ?? []).map(exitOf));

  const augment = (vertex: number, seen: boolean[]): boolean => {
    if (vertex === exitOf(source)) return true;
    seen[vertex] = true;
    const edges = edgesFrom(vertex);
    const index = edges.findIndex((next) => !seen[next] && augment(next, seen));
    if (index >= 0) edgesFrom(edges.splice(index, 1)[0]).push(vertex);
    return index >= 0;
  };
  let routes = 0;
  while (routes < enough && augment(exitOf(sink) + 1, [])) routes++;
  return routes;
}
