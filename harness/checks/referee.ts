import { isInputError } from '../base/errors.ts';
import { ms } from '../base/text.ts';
import type { Violation } from '../model/violation.ts';
import type { World } from '../model/world.ts';
import type { Judge } from '../world/hooks.ts';
import type { SimNode } from '../world/node.ts';
import type { RunState } from '../world/state.ts';
import type { Step } from '../world/step.ts';
import { Monitor } from './monitor.ts';
import { AskedNames, LiveWorld } from './view.ts';

/** A run that still owes something at the horizon goes on, without faults, to this many times the horizon. */
const OVERTIME = 4;

/** Decides when the monitor is consulted, and ends the run on what it finds. */
export class Referee implements Judge {
  readonly world: World;
  readonly monitor: Monitor;
  readonly asked = new AskedNames();
  /** The nodes that a fault has changed outside their own steps, for properties with `each`. */
  private readonly touched: SimNode[] = [];
  /** How many of the initial nodes have yet to start. Properties are first checked when none has. */
  private unstarted: number;
  private readonly starts: (Step | undefined)[] = [];
  /** The horizon, and later the end of overtime. */
  private lastMoment: number;

  constructor(
    private readonly sim: RunState,
    seen: ReadonlySet<string> | undefined,
  ) {
    this.world = new LiveWorld(sim, this.asked, this.read.bind(this));
    this.monitor = new Monitor(sim.plan, this.world, sim.faultLog, seen);
    this.unstarted = sim.plan.nodes.filter(({ spec }) => !spec.startAt).length;
    this.lastMoment = sim.plan.system.horizon;
  }

  get isReady(): boolean {
    return this.unstarted === 0;
  }

  get nextStop(): number {
    return Math.min(this.monitor.deadline, this.lastMoment);
  }

  private read<Kept>(observer: object): Kept {
    return this.monitor.read(observer) as Kept;
  }

  touch(node: SimNode): void {
    this.touched.push(node);
  }

  judge(step: Step | undefined): void {
    const { monitor, touched, sim } = this;
    try {
      if (this.unstarted > 0 && !this.catchUp()) return;
      monitor.observe();
      let violation = step && monitor.checkNode(step.target);
      if (touched.length > 0) violation ??= this.checkTouched();
      violation ??= monitor.checkWorld();
      if (violation) sim.end({ kind: 'violation', violation });
      else if (!monitor.mayOpen && monitor.isSettled()) sim.end({ kind: 'horizon' });
    } catch (error) {
      this.threw(error);
    }
  }

  /** Holds the first steps back until every initial node has a context. Returns whether that is now. */
  private catchUp(): boolean {
    const { sim, starts } = this;
    const { step } = sim;
    if (step?.kind !== 'start' || --this.unstarted > 0) {
      starts.push(step);
      return false;
    }
    for (sim.step of starts.splice(0)) {
      this.monitor.observe();
      if (sim.step) this.touched.push(sim.step.target);
    }
    sim.step = step;
    return true;
  }

  letTimePass(time: number): boolean {
    const { sim, monitor, lastMoment } = this;
    if (time > monitor.deadline) this.consult(() => monitor.expire(Math.min(time, lastMoment)));
    if (sim.ending || time <= lastMoment) return !sim.ending;
    sim.now = lastMoment;
    this.lastMoment *= OVERTIME;
    const active = sim.faultLog.active > 0 ? ', with a fault still active' : '';
    if (!monitor.mayOpen) this.close('horizon', `the run is stopped at ${OVERTIME} times the horizon${active}`);
    monitor.mayOpen = false;
    this.consult(() => {
      if (!sim.ending && monitor.isSettled()) sim.end({ kind: 'horizon' });
      return undefined;
    });
    return !sim.ending && this.letTimePass(time);
  }

  fellSilent(): void {
    this.close('silence', `the run falls silent at ${ms(this.sim.now)}`);
  }

  /** The run can go no further. `how` says why, for the story of whatever is still owed. */
  private close(kind: 'silence' | 'horizon', how: string): void {
    this.consult(() => this.monitor.close(how));
    this.sim.end({ kind });
  }

  /** For these nodes what just happened is a fault, not the step of another node that set it off. */
  private checkTouched(): Violation | undefined {
    const { sim } = this;
    const { step } = sim;
    sim.step = undefined;
    let violation: Violation | undefined;
    for (const node of this.touched.splice(0)) violation ??= this.monitor.checkNode(node);
    sim.step = step;
    return violation;
  }

  private consult(ask: () => Violation | undefined): void {
    try {
      const violation = ask();
      if (violation) this.sim.end({ kind: 'violation', violation });
    } catch (error) {
      this.threw(error);
    }
  }

  private threw(error: unknown): void {
    this.sim.end(
      isInputError(error) ? { kind: 'mistake', error } : { kind: 'violation', violation: this.monitor.blame(error) },
    );
  }
}
