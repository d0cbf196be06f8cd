// How a program starts, and how it ends when it has nothing left to do.

import type { Host } from '../../model/host.ts';
import { commandOf } from '../../model/program.ts';
import type { NodeModules } from '../../modules/bench/node-modules.ts';
import { divide } from '../../platform/identity.ts';
import { outside } from '../../platform/in-scope.ts';
import { finish, listensTo, tell } from '../../platform/process.ts';
import type { Due } from '../../world/due.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { BaseDevice } from '../device.ts';

/** What a test runner adds to the environment. Many servers do not listen when they see it. */
const OF_A_RUNNER = /^(VITEST.*|JEST_WORKER_ID|TEST|NODE_ENV)$/;

divide('argv', (host) => {
  const command = commandOf((host as Incarnation).node.planned.spec.machine);
  return command && [process.execPath, (host.modules as NodeModules).realm.main!.file, ...(command.argv ?? [])];
});

class Programs extends BaseDevice {
  static readonly id = 'programs';

  /** Is called after each step of a program. */
  review(life: Incarnation): void {
    if (!life.alive || this.isBusy(life)) return;
    const hasToBeTold = listensTo(life, 'beforeExit') && life.step?.event.type !== LAST_CHANCE;
    if (hasToBeTold) this.notify(life, LAST_CHANCE, () => tell(life, 'beforeExit', 0), 0);
    else this.notify(life, 'has nothing left to do', () => this.isBusy(life) || finish(life), 0);
  }

  private isBusy(life: Incarnation): boolean {
    const { devices, queue, settled, awaited } = this.run;
    const isAwaited = (due: Due): boolean =>
      due.target === life.node &&
      (due.kind === 'timer' ? due.owner === life && !due.alarm.isUnref?.() : due.kind !== 'workload');
    return (
      [...devices.values()].some((device) => device.keepsRunning(life)) ||
      settled.length + awaited.length > 0 ||
      listensTo(life, 'message') ||
      queue.entries.some(isAwaited)
    );
  }
}

const LAST_CHANCE = 'is about to end';

/** Does nothing for another kind of node. */
export function startProgram(host: Host): void {
  const life = host as Incarnation;
  const command = commandOf(life.node.planned.spec.machine);
  if (!command) return;
  const env = outside(() => Object.entries(process.env));
  const inherited = process.env.NODE_ENV === 'test' ? env.filter(([name]) => !OF_A_RUNNER.test(name)) : env;
  process.env = { ...Object.fromEntries(inherited), ...command.env };
  const { afterStep } = life;
  life.afterStep = () => {
    afterStep?.();
    Programs.of(life).review(life);
  };
}
