/** So many vertices are visited between two pauses. */
const PAUSE_EVERY = 64;

/** Finds the strongly connected components of parts of one graph, as in "Depth-First Search and Linear Graph Algorithms". */
export class Components {
  /** By vertex: when it was first visited, from 1, or -1 once it is in a component. */
  private readonly order: Int32Array;

  constructor(vertices: number) {
    this.order = new Int32Array(vertices);
  }

  /** Has some vertices count as unvisited again. */
  forget(vertices: readonly number[]): void {
    for (const vertex of vertices) this.order[vertex] = 0;
  }

  /** Gives each component with a cycle among the unvisited vertices that some roots lead to, and undefined now and then. */
  *from(roots: readonly number[], successorsOf: (vertex: number) => number[]): Generator<number[] | undefined> {
    const { order } = this;
    const open: number[] = [];
    const path: { vertex: number; untried: number[]; lowest: number; loops: boolean }[] = [];
    let visited = 0;
    const enter = (vertex: number): void => {
      const untried = successorsOf(vertex);
      open.push(vertex);
      path.push({ vertex, untried, lowest: (order[vertex] = ++visited), loops: untried.includes(vertex) });
    };
    for (const root of roots) {
      for (let next: number | undefined = root, top; (top = path.at(-1)) || next !== undefined;) {
        if (next === undefined) {
          const { vertex, lowest, loops } = path.pop()!;
          if (lowest < order[vertex]) path.at(-1)!.lowest = Math.min(path.at(-1)!.lowest, lowest);
          else {
            const component = open.splice(open.lastIndexOf(vertex));
            for (const member of component) order[member] = -1;
            if (component.length > 1 || loops) yield component;
          }
        } else if (order[next] === 0) {
          enter(next);
          if (visited % PAUSE_EVERY === 0) yield undefined;
        } else if (order[next] > 0) top!.lowest = Math.min(top!.lowest, order[next]);
        next = path.at(-1)?.untried.pop();
      }
    }
  }
}
