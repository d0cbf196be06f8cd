import { resolve } from 'node:path';
import { Engines } from '../actors/engines.ts';
import { InputError } from '../base/errors.ts';
import { ms } from '../base/text.ts';
import type { Plan, PlannedNode } from '../model/plan.ts';
import type { Process } from '../model/process.ts';
import type { Schedule } from '../model/schedule.ts';
import { moduleOfLogic } from '../modules/bench/from-module.ts';
import { projectOf } from '../modules/loader/open.ts';
import { inNextTurn } from '../platform/turn.ts';
import type { Watcher } from '../world/hooks.ts';
import type { AnyScenario } from './scenario/define.ts';
import { Plans } from './scenario/plan.ts';
import { rejectMisspeltWorkload } from './scenario/workload-types.ts';
import { Simulation, type SimulationOptions } from './simulation.ts';
import { awaiting, drive, perform, Stopped, type Work } from './work.ts';

export interface ExecuteOptions<W> extends Omit<SimulationOptions, 'watcher' | 'isolation'> {
  /** Makes the watcher, afresh if the run has to start again on another engine. */
  readonly watch?: () => W;
}

export type Finished<W = undefined> = Simulation & { readonly watcher: W };

/** Work was given up because the user interrupted it. */
export class Interrupted extends Error {}

/** For `catch`: gives a value instead, if the work was interrupted. */
export const unlessInterrupted =
  <T>(instead: T) =>
  (error: unknown): T => {
    if (error instanceof Interrupted) return instead;
    throw error;
  };

/** A stretch of many steps that takes this long is made again, with each step timed by itself. */
const SUSPICIOUS_MS = 1500;
/** A stretch that is stopped after this many promises was in an endless chain, which more time would only make longer. */
const ENDLESS_PROMISES = 500_000;
/** While an endless step is being shrunk, any step that takes this long is taken to be endless too. */
const HASTY_MS = 200;

const FIRST_RUN: Schedule = { seed: 0, params: {}, faults: [] };

/** Makes the runs of one check, and holds all that they share. Use it inside `withVirtualGlobals`. */
export class Runner {
  readonly plans: Plans;
  readonly engines = new Engines();
  /** How much real time has gone on steps that never ended. */
  wastedMs = 0;
  /** For each schedule that has such a step: its index, and whether it was given the full time. */
  private readonly stuck = new Map<string, { readonly step: number; readonly isSure: boolean }>();
  private readonly prepared = new WeakSet<Plan>();
  private stepMs = SUSPICIOUS_MS;
  private isExact = false;
  private isHasty = false;

  constructor(
    readonly scenario: AnyScenario,
    private readonly signal?: AbortSignal,
  ) {
    this.plans = new Plans(scenario);
  }

  /** Learns what the runs of a plan need to know beforehand. The machine of a node from `fromModule` takes a run to learn. */
  *prepare(plan: Plan): Work<void> {
    if (this.prepared.has(plan)) return;
    const isolation = this.plans.isolationOf(plan);
    if (isolation?.hasOwnModules)
      isolation.project ??= yield* awaiting(projectOf(isolation.provenance.files[0] ?? resolve('scenario.js')));
    const unknown = plan.nodes.filter(({ spec }) => moduleOfLogic.has(spec.machine));
    if (unknown.length > 0) {
      const nodes = plan.nodes.map((node) => ({ ...node, properties: [] }));
      const unjudged = { ...plan, nodes, properties: [], system: { ...plan.system, observers: [] } };
      const sim = new Simulation(this.engines, unjudged, FIRST_RUN, {
        engine: 'xstate',
        isolation,
        stuckAt: this.stuck.get(JSON.stringify(FIRST_RUN))?.step,
      });
      const processOf = ({ index }: PlannedNode): Process | undefined => sim.nodes[index].life?.process;
      try {
        yield* drive(sim, () => unknown.every((node) => processOf(node)?.self));
      } finally {
        sim.close();
      }
      for (const node of unknown) node.chart = processOf(node)?.outline ?? node.chart;
      rejectMisspeltWorkload(plan.system, plan.byId);
    }
    this.prepared.add(plan);
  }

  /** Runs a schedule with complete parameters to its end. */
  *simulate<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    { engine: preferred, watch, coverage, seen, turn, inspect, twins }: ExecuteOptions<W>,
  ): Work<Finished<W>> {
    const plan = this.plans.for(schedule.params);
    const isolation = this.plans.isolationOf(plan);
    if (!this.prepared.has(plan)) yield* this.prepare(plan);
    const stuck = this.stuck.size > 0 ? this.stuck.get(JSON.stringify(schedule)) : undefined;
    const stuckAt = stuck?.isSure || this.isHasty ? stuck?.step : undefined;
    this.stepMs = plan.limits.stepMs;
    for (let engine = preferred; ;) {
      const options = { engine, watcher: watch?.(), coverage, seen, turn, inspect, stuckAt, isolation, twins };
      const sim = new Simulation(this.engines, plan, schedule, options);
      try {
        yield* drive(sim);
      } finally {
        sim.close();
      }
      if (sim.ending?.kind !== 'rerun') return sim as Finished<W>;
      engine = sim.ending.engine ?? engine;
    }
  }

  /**
   * Does work that makes runs. Code that does not return can only be stopped with all that called it. So the work is
   * then begun again, and this time that step is known, and is a violation.
   */
  async perform<T>(makeWork: () => Work<T>, meanwhile?: () => void): Promise<T> {
    for (let isLimited = true; ;) {
      const { isHasty } = this;
      const isExact = this.isExact || isHasty;
      const limitMs = isHasty ? HASTY_MS : isExact ? this.stepMs : Math.min(SUSPICIOUS_MS, this.stepMs);
      const result = await perform(makeWork(), { limitMs: isLimited ? limitMs : Infinity, isExact }, meanwhile);
      if (!(result instanceof Stopped)) return result;
      const { by, sim, promises } = result;
      sim?.close();
      this.wastedMs += limitMs;
      if (by === 'SIGINT') passOnSigint();
      await inNextTurn(() => {});
      if (this.signal?.aborted && !isHasty) throw new Interrupted();
      if (by === 'SIGINT') continue;
      if (sim?.acting && !sim.judge.asking && (isExact || promises > ENDLESS_PROMISES))
        this.stuck.set(JSON.stringify(sim.schedule), { step: sim.step!.index, isSure: !isHasty });
      else if (!isExact) this.isExact = true;
      else if (sim && !isHasty) throw neverAnswers(sim);
      else isLimited = false;
    }
  }

  /** Does something in which endless steps are expected, and so are not waited for. */
  async hastily<T>(body: () => Promise<T>): Promise<T> {
    this.isHasty = true;
    this.wastedMs = 0;
    return body().finally(() => Object.assign(this, { isHasty: false, isExact: true }));
  }

  execute<W extends Watcher | undefined = undefined>(
    schedule: Schedule,
    options: ExecuteOptions<W>,
  ): Promise<Finished<W>> {
    return this.perform(() => this.simulate(schedule, options));
  }
}

/** The process never saw a Ctrl-C that stopped some code. */
export function passOnSigint(): void {
  if (!process.emit('SIGINT', 'SIGINT')) process.kill(process.pid, 'SIGINT');
}

export function neverAnswers({ judge, plan, now }: Simulation): InputError {
  const { current } = judge.monitor;
  const who =
    judge.asking ?? `${current ? `Property "${current.name}"` : 'An observer'}, or another function of the scenario,`;
  return new InputError(
    `${who} did not return at ${ms(now)}, in ${ms(plan.limits.stepMs)} of real time (limits.stepMs).`,
  );
}
