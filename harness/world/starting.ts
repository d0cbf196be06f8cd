// How an incarnation comes by its process.

import type { NodeEvent, Ref } from '../base/actor-ref.ts';
import type { DelayedEvent } from '../model/host.ts';
import type { Outline, State } from '../model/outline.ts';
import type { Loaded } from '../model/plan.ts';
import type { Process } from '../model/process.ts';
import type { NodeSpec } from '../model/system.ts';
import { originOf } from './durable.ts';
import type { Life } from './node.ts';
import type { RunStateOptions } from './state.ts';

/** A node until its modules have loaded, which a top-level `await` may put off. What it is sent meanwhile waits. */
class Unloaded implements Process {
  readonly id: string;
  readonly outline: Outline;
  readonly state: State | undefined = undefined;
  readonly context = undefined;
  readonly status = 'active';
  readonly output = undefined;
  readonly error = undefined;
  readonly hidden = undefined;
  readonly root = undefined;
  readonly activity = [];
  readonly hasSnapshot = false;
  readonly self = undefined as unknown as Ref;
  private readonly waiting: ((process: Process) => void)[] = [];

  constructor(
    private readonly life: Life,
    private readonly load: () => Loaded | Promise<Loaded>,
    private readonly create: (spec: NodeSpec) => Process,
  ) {
    this.id = life.id;
    this.outline = life.node.planned.chart;
  }

  start(): void {
    const { life } = this;
    const become = ({ spec, exports }: Loaded): void => {
      life.node.exports = exports ?? life.node.exports;
      life.process = this.create(spec);
      life.process.start();
      for (const act of this.waiting) act(life.process);
    };
    const loaded = this.load();
    if (loaded instanceof Promise) loaded.then(become).catch((error: unknown) => life.fail(error));
    else become(loaded);
  }

  deliver(event: NodeEvent, from?: Ref): void {
    this.waiting.push((process) => process.deliver(event, from));
  }

  schedule(delayed: DelayedEvent, delay: number): void {
    const { clock } = this.life.node;
    const due = clock.running + delay;
    this.waiting.push((process) => process.schedule(delayed, due - clock.running));
  }

  child = (): undefined => {};
  children = (): [] => [];
  beginStep = (): void => {};
  awaits = (): boolean => false;
  settle = (): void => {};
  snapshot = (): object => ({});
  persist = (): string => '';
  rollBack = (): void => {};
  rerunAfter = (): undefined => {};
}

export function firstProcess(options: RunStateOptions, life: Life, previous: Life | undefined): Process {
  const { node } = life;
  // The origin is asked for in the first step, since a `restart` function is node code like any other.
  const create = (spec: NodeSpec): Process =>
    options.createProcess(node.planned, spec.machine, life, () => originOf(node, spec, previous));
  const load = options.prepare(node.planned, life);
  return load ? new Unloaded(life, load, create) : create(node.planned.spec);
}
