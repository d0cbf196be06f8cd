// One incarnation of a page, as IndexedDB sees it. What it is told comes in order, after times that the seed picks.

import { InputError } from '../../base/errors.ts';
import { hashText, mix, unit } from '../../base/hash.ts';
import { outside } from '../../platform/in-scope.ts';
import { running } from '../../platform/scope.ts';
import { settle } from '../../platform/turn.ts';
import type { Arrival, Notification } from '../../world/due.ts';
import type { Life } from '../../world/node.ts';
import type { RunState } from '../../world/state.ts';
import type { BaseDevice } from '../device.ts';

/** The least and the most that each thing takes, in milliseconds. It is mostly near the least. */
const TIMES = { open: [1, 10], start: [1, 6], commit: [0, 4], next: [0, 1], soon: [1, 1], none: [0, 0] } as const;

export type Wait = keyof typeof TIMES;

interface Telling extends Pick<Notification, 'isMinor'> {
  /** Is asked when the step is due, even of a page that is paused. */
  readonly isWanted?: () => boolean;
}

const KEY = hashText('IndexedDB');

export class Tab {
  private draws = 0;
  private lastDue = 0;
  private checkpoints = 0;

  /** `untold` is what the node's next step here is to note of how its last life ended. */
  constructor(
    readonly life: Life,
    private readonly run: RunState,
    private readonly device: BaseDevice,
    readonly untold: string[],
  ) {}

  /** It stays the same while some code runs, and the promise callbacks that this sets off. */
  get task(): string {
    return `${this.run.steps} ${this.checkpoints}`;
  }

  /** The step in progress, whoever takes it. */
  get step(): object | undefined {
    return this.run.step;
  }

  /** Whether its step may go on. */
  get isRunning(): boolean {
    return this.life.alive && !this.run.ending;
  }

  /** A property can reach a page's connection, through its context or its exports, but must not change the run. */
  requireNode(): this {
    if (running.scope?.host) return this;
    throw new InputError(
      `Only the code of page "${this.life.id}" can use its IndexedDB. A property reads nodes.${this.life.id}.indexedDB.`,
    );
  }

  /** Runs the promise callbacks that wait, as a browser does after each listener. */
  checkpoint(): void {
    outside(settle);
    this.checkpoints++;
  }

  /** A number in [0, 1). */
  draw(): number {
    const { planned, incarnation } = this.life.node;
    return unit(mix(mix(this.run.seedKey ^ KEY, planned.key + incarnation), ++this.draws));
  }

  /** Has it take a step, unless it has crashed by then. `text` follows its id in a story. */
  tell(wait: Wait, text: string, deliver: () => void, { isWanted = () => true, isMinor }: Telling = {}): void {
    const { life, run, untold } = this;
    if (!life.alive) return;
    const [least, most] = TIMES[wait];
    const delay = Math.max(this.lastDue - run.now, least + Math.floor((most - least + 1) * this.draw() ** 3));
    this.lastDue = run.now + delay;
    const arrive = (): Arrival => (life.alive && isWanted() ? 'now' : 'never');
    const step = (): void => {
      for (const note of untold.splice(0)) life.note(note);
      deliver();
    };
    this.device.signal(life.node, { event: { type: text }, isMinor, arrive, deliver: step }, delay);
  }
}
