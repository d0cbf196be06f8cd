import type { ArrivalWatcher, Outline, State, Transition } from './outline.ts';

let stamps = 0;

/** What some runs have exercised of one chart. */
interface Exercised {
  readonly outline: Outline;
  readonly paths: Set<string>;
  readonly transitions: Set<string>;
}

/** The states and transitions that some runs exercised. Adding one that is already known costs one comparison. */
export class Coverage {
  /** By the hash of the chart. */
  readonly charts = new Map<number, Exercised>();
  /** Grows whenever something is added. */
  size = 0;
  private readonly stamp = ++stamps;

  constructor(readonly arrivals?: ArrivalWatcher) {}

  /** Makes a chart known, with those below it, whether or not any of it is ever exercised. */
  meet(outline: Outline): Exercised {
    let exercised = this.charts.get(outline.hash);
    if (exercised) return exercised;
    this.charts.set(outline.hash, (exercised = { outline, paths: new Set(), transitions: new Set() }));
    this.size++;
    for (const below of outline.descendants) this.meet(below.outline);
    return exercised;
  }

  add(item: State | Transition): void {
    if (item.stamp === this.stamp) return;
    item.stamp = this.stamp;
    const { paths, transitions } = this.meet(item.chart);
    const before = paths.size + transitions.size;
    for (const path of item.paths) paths.add(path);
    if ('name' in item) transitions.add(item.name);
    this.size += paths.size + transitions.size - before;
  }
}
