// The failure detector, which a machine reaches with `system.get('detector')`. It suspects a peer that is silent for
// `timeout`, or that turns out to have started again, and trusts one that it hears from.

import type { AnyEventObject } from 'xstate';
import { type Link, type Silence, watchSilence } from './link.ts';

interface Watch {
  readonly silence: Silence;
  suspects: boolean;
}

export class Detector {
  private readonly watches = new Map<string, Watch>();
  /** Of every peer that it has heard from, so that a watch which begins just before a crash does not miss it. */
  private readonly incarnations = new Map<string, number>();

  constructor(
    private readonly timeout: number,
    private readonly linkTo: (node: string) => Link,
    private readonly tell: (notice: AnyEventObject) => void,
  ) {}

  request({ type, node }: AnyEventObject): void {
    if (type !== 'WATCH' && type !== 'UNWATCH') throw new Error(`The detector takes WATCH and UNWATCH, not ${type}.`);
    this.linkTo(node).keepOpen(type === 'WATCH');
    if (type === 'UNWATCH') {
      this.watches.get(node)?.silence.stop();
      this.watches.delete(node);
    } else if (!this.watches.has(node)) {
      this.watches.set(node, { silence: watchSilence(this.timeout, () => this.believe(node, true)), suspects: false });
    }
  }

  heard(node: string, incarnation: number): void {
    this.watches.get(node)?.silence.heard();
    if (incarnation !== (this.incarnations.get(node) ?? incarnation)) this.believe(node, true);
    this.incarnations.set(node, incarnation);
    this.believe(node, false);
  }

  close(): void {
    for (const node of this.watches.keys()) this.request({ type: 'UNWATCH', node });
  }

  private believe(node: string, isDown: boolean): void {
    const watch = this.watches.get(node);
    if (!watch || watch.suspects === isDown) return;
    watch.suspects = isDown;
    this.tell({ type: isDown ? 'SUSPECT' : 'TRUST', node, incarnation: this.incarnations.get(node) ?? 0 });
  }
}
