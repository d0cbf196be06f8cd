// The failure detector, which a machine reaches with `system.get('detector')`. It suspects a peer that is silent for
// `timeout`, or that turns out to have started again, and trusts one that answers.

import type { AnyEventObject } from 'xstate';
import { type Link, watchSilence } from './link.ts';

export class Detector {
  /** By node: what ends its watch. */
  private readonly watches = new Map<string, () => void>();

  constructor(
    private readonly timeout: number,
    private readonly linkTo: (node: string) => Link,
    private readonly tell: (notice: AnyEventObject) => void,
  ) {}

  request({ type, node }: AnyEventObject): void {
    if (type === 'UNWATCH') {
      this.watches.get(node)?.();
      this.watches.delete(node);
    } else if (type !== 'WATCH') throw new Error(`The detector takes WATCH and UNWATCH, not ${type}.`);
    else if (!this.watches.has(node)) this.watch(node);
  }

  close(): void {
    for (const node of this.watches.keys()) this.request({ type: 'UNWATCH', node });
  }

  private watch(node: string): void {
    const link = this.linkTo(node);
    let incarnation = 0;
    let suspects = false;
    const believe = (isDown: boolean): void => {
      if (isDown === suspects || this.watches.get(node) !== end) return;
      suspects = isDown;
      this.tell({ type: isDown ? 'SUSPECT' : 'TRUST', node, incarnation });
    };
    const silence = watchSilence(this.timeout, () => believe(true));
    const end = (): void => (silence.stop(), link.watch(undefined));
    this.watches.set(node, end);
    link.watch((answered) => {
      silence.heard();
      if (incarnation > 0 && answered !== incarnation) believe(true);
      incarnation = answered;
      believe(false);
    });
  }
}
