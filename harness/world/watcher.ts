import type { TransitionInfo } from '../actors/chart.ts';
import type { World } from '../model/world.ts';
import type { Task } from './task.ts';

/** Follows a run from inside, to trace it, fingerprint it or learn where to aim faults. Override what you need. */
export class Watcher {
  /** A step is over: its faults have struck and its messages have left. */
  stepped(_step: Task, _world: World): void {}
  took(_transition: TransitionInfo): void {}
  logged(_args: unknown[]): void {}
  timerSet(_timer: Task): void {}
  /** A workload event has met a node that is down. */
  missed(_event: Task): void {}
  duplicated(_copy: Task, _original: Task): void {}
}
