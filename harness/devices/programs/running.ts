// How a program starts, and how it ends when it has nothing left to do.

import type { Host } from '../../model/host.ts';
import type { Plan } from '../../model/plan.ts';
import type { ProgramOptions } from '../../model/program.ts';
import type { NodeModules } from '../../modules/bench/node-modules.ts';
import type { Import, Module } from '../../modules/loader/graph.ts';
import { outside } from '../../platform/in-scope.ts';
import { finish, keepersOf, listensTo, tell, uncaught } from '../../platform/process.ts';
import type { Due } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { BaseDevice } from '../device.ts';

/** What a test runner adds to the environment. Many servers do not listen when they see it. */
const OF_A_RUNNER = /^(VITEST.*|JEST_WORKER_ID|TEST|NODE_ENV)$/;

const LAST_CHANCE = 'is about to end';

class Programs extends BaseDevice {
  static readonly id = 'programs';

  /** Is called after each step of a program. `end` ends it. */
  review(life: Incarnation, end: () => void): void {
    if (!life.alive || this.isBusy(life)) return;
    const hasToBeTold = listensTo(life, 'beforeExit') && life.step?.event.type !== LAST_CHANCE;
    if (hasToBeTold) this.notify(life, LAST_CHANCE, () => tell(life, 'beforeExit', 0), 0);
    else this.notify(life, 'has nothing left to do', () => this.isBusy(life) || end(), 0);
  }

  private isBusy(life: Incarnation): boolean {
    const { devices, queue, settled, awaited } = this.run;
    // What is on its way from another node keeps no process alive. Only a socket that is open for it does.
    const isAwaited = (due: Due): boolean => {
      if (due.kind === 'timer') return due.owner === life && !due.alarm.isUnref?.();
      if (due.kind === 'promise') return due.detail.life === life && due.detail.isAwaited;
      return due.kind === 'platform' && due.detail.awaitedBy === life;
    };
    return (
      [...devices.values()].some((device) => device.keepsRunning(life)) ||
      settled.length + awaited.length > 0 ||
      listensTo(life, 'message') ||
      [...keepersOf(life)].some((keeps) => keeps()) ||
      queue.entries.some(isAwaited)
    );
  }
}

/** The real environment is slow to read, so that is done once for a check. */
const inherited = new WeakMap<Plan, NodeJS.ProcessEnv>();

function inheritedIn(plan: Plan): NodeJS.ProcessEnv {
  if (!inherited.has(plan)) {
    const real = outside(() => Object.entries(process.env));
    const isTested = outside(() => process.env.NODE_ENV === 'test');
    inherited.set(plan, Object.fromEntries(real.filter(([name]) => !(isTested && OF_A_RUNNER.test(name)))));
  }
  return inherited.get(plan)!;
}

/** Whether a module that is waiting at its top level has given all its exports their values. */
function isInitialized(exports: object): boolean {
  try {
    return Object.values(exports).length > 0;
  } catch {
    return false;
  }
}

export function startProgram(host: Host, main: Import, { env, argv = [] }: ProgramOptions): void {
  const life = host as Incarnation;
  const modules = host.modules as NodeModules;
  const { realm } = modules;
  const { id, file } = (realm.main = realm.graph.moduleOf(main) as Module);
  process.env = { ...inheritedIn(life.run.plan), ...env };
  process.argv = [process.execPath, file, ...argv];

  let isLoaded = false;
  const end = (): void =>
    isLoaded ? finish(life) : life.fail(new Error('A top-level await never settles, so Node exits with the code 13.'));
  const { afterStep } = life;
  life.afterStep = () => {
    afterStep?.();
    const exports = isLoaded ? undefined : realm.instances.get(id)?.exports;
    if (exports && isInitialized(exports)) life.node.exports = exports;
    Programs.of(life).review(life, end);
  };
  const failed = (error: unknown): void => {
    isLoaded = true;
    uncaught(life, error);
  };
  const load = (): void => {
    life.node.exports = modules.import(main);
    isLoaded = true;
  };
  try {
    modules.whenLoaded(load)?.catch(failed);
  } catch (error) {
    failed(error);
  }
}
