// The failure detector. A node that watches another is told each time that it goes down, a delay later, and each time
// that it comes back, in order. Nothing drops or delays a notice. A node's watches end when it crashes.

import { Address } from '../actors/chart/address.ts';
import type { NodeEvent } from '../base/actor-ref.ts';
import { InputError, unknownName } from '../base/errors.ts';
import { mix, unit } from '../base/hash.ts';
import { type Range, within } from '../base/range.ts';
import { DETECTOR_ID } from '../model/plan.ts';
import type { Bus } from './bus.ts';
import { Entry, type Watch } from './due.ts';
import type { Strike } from './fault-log.ts';
import type { Life, SimNode } from './node.ts';

/**
 * What a machine sends to `system.get('detector')`.
 *
 * @example const request: DetectorRequest = { type: 'WATCH', node: 'a' };
 */
export type DetectorRequest = { type: 'WATCH' | 'UNWATCH'; node: string };

/**
 * What the detector sends to a watcher. `incarnation` counts the starts of `node`, from 1.
 *
 * @example const notice: DetectorNotice = { type: 'SUSPECT', node: 'a', incarnation: 1 };
 */
export type DetectorNotice =
  { type: 'SUSPECT'; node: string; incarnation: number } | { type: 'TRUST'; node: string; incarnation: number };

export class Detector {
  readonly address: Address<Detector> = new Address<Detector>(DETECTOR_ID, this);
  /** The faults that make it report a node as down that is not: to one watcher, or to all. */
  readonly errors = new Map<Strike, { readonly node: SimNode; readonly watcher: string | undefined }>();
  private readonly watches = new Map<SimNode, Map<Life, Watch>>();

  constructor(
    private readonly run: { readonly now: number; readonly seedKey: number; nodeById(id: string): SimNode | undefined },
    private readonly bus: Bus,
    private readonly delay: Range,
  ) {}

  request(watcher: Life, event: NodeEvent): void {
    const { type, node: id } = event as DetectorRequest;
    const node = this.run.nodeById(id);
    if (!node || (type !== 'WATCH' && type !== 'UNWATCH')) {
      const cause = node ? unknownName('request', type, ['WATCH', 'UNWATCH']) : unknownName('node', id, watcher.ids());
      return watcher.fail(new InputError(`Node "${watcher.id}" sent the detector a bad request. ${cause}`));
    }
    let watches = this.watches.get(node);
    if (!watches) this.watches.set(node, (watches = new Map<Life, Watch>()));
    const existing = watches.get(watcher);
    if (type === 'UNWATCH') {
      if (existing) existing.kept = false;
      watches.delete(watcher);
    } else if (!existing) {
      const watch = { watcher, kept: true, suspects: false, notices: 0, lastNotice: 0 };
      watches.set(watcher, watch);
      this.inform(watch, node);
    }
  }

  /** Brings a node's watchers up to date. */
  review(node: SimNode): void {
    for (const watch of this.watches.get(node)?.values() ?? []) this.inform(watch, node);
  }

  private inform(watch: Watch, node: SimNode): void {
    const { watcher } = watch;
    const { now, seedKey } = this.run;
    const misled = [...this.errors.values()].some(
      (error) => error.node === node && (error.watcher ?? watcher.id) === watcher.id,
    );
    const suspects = misled || (node.incarnation > 0 && !node.up);
    if (!watcher.alive || suspects === watch.suspects) return;
    const draw = mix(mix(mix(~seedKey, watcher.node.planned.key), node.planned.key), ++watch.notices);
    watch.suspects = suspects;
    watch.lastNotice = Math.max(watch.lastNotice, now + within(this.delay, unit(draw)));
    const event: DetectorNotice = {
      type: suspects ? 'SUSPECT' : 'TRUST',
      node: node.id,
      incarnation: node.incarnation,
    };
    this.bus.dispatch(new Entry('detector', watcher.node, { event, watch }), watch.lastNotice);
  }
}
