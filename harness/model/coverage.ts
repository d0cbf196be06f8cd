import type { Coverable } from './outline.ts';

let stamps = 0;

/** The states and transitions that some runs exercised. Adding one that is already known costs one comparison. */
export class Coverage {
  readonly items = new Set<Coverable>();
  private readonly stamp = ++stamps;

  add(item: Coverable): void {
    if (item.stamp === this.stamp) return;
    item.stamp = this.stamp;
    this.items.add(item);
  }
}
