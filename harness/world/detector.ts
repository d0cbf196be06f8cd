// The failure detector. A node that watches another is told of each of its crashes, a delay after it, and of each
// restart, in order. Notices do not travel on the bus: nothing drops or delays them. Only a `suspect` fault makes one
// false. A node's watches end when it crashes.

import type { AnyEventObject } from 'xstate';
import { Address } from '../actors/address.ts';
import { InputError, unknownName } from '../base/errors.ts';
import { mix, unit } from '../base/hash.ts';
import { type Range, within } from '../base/range.ts';
import type { SuspectFault } from '../model/schedule.ts';
import { DETECTOR_ID } from '../run/scenario/validate.ts';
import type { Strike } from './fault-log.ts';
import type { Incarnation } from './incarnation.ts';
import type { SimNode } from './node.ts';
import type { Simulation } from './simulation.ts';
import { Task } from './task.ts';

/** What a machine sends to `system.get('detector')`. */
export type DetectorRequest = { type: 'WATCH' | 'UNWATCH'; node: string };

/** What the detector sends to a watcher. `incarnation` counts the starts of `node`, from 1. */
export type DetectorNotice =
  { type: 'SUSPECT'; node: string; incarnation: number } | { type: 'TRUST'; node: string; incarnation: number };

interface Watch {
  suspects: boolean;
  notices: number;
  lastNotice: number;
}

export class Detector {
  readonly address: Address<Detector> = new Address<Detector>(DETECTOR_ID, this);
  private readonly watches = new Map<SimNode, Map<Incarnation, Watch>>();
  private readonly noticesOf = new WeakMap<Task, Watch>();
  private readonly mistakes = new Set<SuspectFault>();

  constructor(
    private readonly sim: Simulation,
    private readonly delay: Range,
  ) {}

  request(watcher: Incarnation, event: AnyEventObject): void {
    const { type, node: id } = event as DetectorRequest;
    const node = this.sim.nodeById(id);
    if (!node || (type !== 'WATCH' && type !== 'UNWATCH')) {
      const cause = node
        ? unknownName('request', type, ['WATCH', 'UNWATCH'])
        : unknownName('node', id, Object.keys(this.sim.nodes));
      return watcher.fail(new InputError(`Node "${watcher.id}" sent the detector a bad request. ${cause}`));
    }
    let watchers = this.watches.get(node);
    if (!watchers) this.watches.set(node, (watchers = new Map<Incarnation, Watch>()));
    if (type === 'UNWATCH') {
      watchers.delete(watcher);
    } else if (!watchers.has(watcher)) {
      const watch = { suspects: false, notices: 0, lastNotice: 0 };
      watchers.set(watcher, watch);
      this.inform(watcher, watch, node, node.crash);
    }
  }

  /** Brings a node's watchers up to date after it crashed or restarted. */
  review(node: SimNode, cause: Strike | undefined): void {
    for (const [watcher, watch] of this.watches.get(node) ?? []) this.inform(watcher, watch, node, cause);
  }

  /** Starts or ends a false suspicion. */
  mislead(strike: Strike, misled: boolean): void {
    const fault = strike.fault as SuspectFault;
    if (misled) this.mistakes.add(fault);
    else this.mistakes.delete(fault);
    this.review(this.sim.nodeById(fault.node)!, strike);
  }

  /** Whether a notice that is due belongs to a watch that is still kept. */
  isWanted(notice: Task): boolean {
    const watchers = this.watches.get(this.sim.nodeById((notice.event as DetectorNotice).node)!)!;
    return notice.owner!.alive && watchers.get(notice.owner!) === this.noticesOf.get(notice);
  }

  private inform(watcher: Incarnation, watch: Watch, node: SimNode, cause: Strike | undefined): void {
    const { sim } = this;
    const misled = [...this.mistakes].some(
      (fault) => fault.node === node.id && (fault.by ?? watcher.id) === watcher.id,
    );
    const suspects = misled || (node.started && !node.up);
    if (!watcher.alive || suspects === watch.suspects) return;
    const draw = mix(mix(mix(~sim.seedKey, watcher.node.planned.key), node.planned.key), ++watch.notices);
    watch.suspects = suspects;
    watch.lastNotice = Math.max(watch.lastNotice, sim.now + within(this.delay, unit(draw)));
    const event: DetectorNotice = {
      type: suspects ? 'SUSPECT' : 'TRUST',
      node: node.id,
      incarnation: node.incarnation,
    };
    const notice = Object.assign(new Task('detector', 0, watcher.node, event), { owner: watcher, strike: cause });
    this.noticesOf.set(notice, watch);
    sim.bus.dispatch(notice, watch.lastNotice);
  }
}
