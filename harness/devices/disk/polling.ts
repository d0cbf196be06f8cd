// A process may wait in synchronous code until another has changed their disk, as for a lock. But no node can act during
// the step of another, so here it waits in vain, and what comes of that says nothing of the real program.

import { patchForNodes } from '../../platform/patch.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import type { Step } from '../../world/step.ts';
import { shown } from './files.ts';

/** A step is waiting if it looks at a path again after a sleep, or so many times without one. */
const MANY_LOOKS = 1000;
/** After so many, it is taken never to give up. */
const MOST_LOOKS = 20_000;

const mayAct = ({ life }: SimNode): boolean =>
  !life || life.alive || (!!life.endedBy && Reflect.get(life.endedBy.fault, 'downFor') !== undefined);

/** How often one step has looked at each path. */
export class Polling {
  private readonly failures = new Map<string, { times: number; readonly since: number }>();
  private readonly reads = new Map<string, { times: number; readonly since: number }>();
  isGivenUp = false;

  constructor(
    private readonly life: Incarnation,
    readonly step: Step,
    private readonly sharers: readonly SimNode[],
  ) {}

  /** It has made a call that failed, or that only reads. */
  looked(path: string, hasFailed: boolean): void {
    const looks = hasFailed ? this.failures : this.reads;
    const { run, node, id } = this.life;
    const look = looks.get(path) ?? { times: 0, since: node.clock.running };
    looks.set(path, look);
    if (++look.times < MANY_LOOKS && node.clock.running === look.since) return;
    if (!this.sharers.some((other) => other !== node && mayAct(other))) return;
    const why = (): string =>
      `node "${id}" waited for ${shown(path)} in synchronous code, during which no other node can act as a real ` +
      'process would. Have it `await` a timer between its tries.';
    run.unreal ??= why();
    if (look.times < MOST_LOOKS) return;
    this.isGivenUp = true;
    run.end({ kind: 'limit', message: `A run was cut short, since ${why()}` });
  }

  /** A step that gets on with its work is not waiting, unless it is turned down again and again. */
  changed(): void {
    this.reads.clear();
  }
}

/** A node that shares a disk sleeps on its own clock, and not on the real one. */
export function installSleeping(): void {
  patchForNodes(Atomics, 'wait', (host, [array, index, value, ms], native) => {
    const { node, step } = host as Incarnation;
    if (!step || node.planned.spec.disk === undefined || !Number.isFinite(ms)) return native(array, index, value, ms);
    const outcome = native(array, index, value, 0);
    if (outcome === 'timed-out') node.clock.sleep(step, ms as number);
    return outcome;
  });
}
