// Takes single steps of single nodes, on stock actors and through the world's own `takeStep`, while time stands still.

import type { AnyMachineSnapshot } from 'xstate';
import { putBack } from '../../actors/chart/actor-adapter.ts';
import type { StockActor } from '../../actors/stock/stock-actor.ts';
import type { StockProcess } from '../../actors/stock/stock-process.ts';
import { copyInput } from '../../base/copy.ts';
import { InputError } from '../../base/errors.ts';
import { eventLabel } from '../../base/event-label.ts';
import { reject } from '../../faults/reject.ts';
import { mayStrikePromise } from '../../faults/scope.ts';
import { Coverage } from '../../model/coverage.ts';
import type { FaultOf } from '../../model/fault.ts';
import type { DelayedEvent } from '../../model/host.ts';
import type { State, Transition } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { PinnedDraw } from '../../model/schedule.ts';
import type { Violation } from '../../model/violation.ts';
import type { World } from '../../model/world.ts';
import type { Isolation } from '../../modules/isolation.ts';
import { placeText } from '../../modules/state/reach.ts';
import { inScope } from '../../platform/in-scope.ts';
import { isResult, urgentAmong } from '../../schedulers/rules.ts';
import type { Runner } from '../../run/runner.ts';
import { origins } from '../../run/scenario/origin.ts';
import type { DetectorRequest } from '../../world/detector.ts';
import { Entry, isTimer, Message, type Result, type Stimulus, Timer } from '../../world/due.ts';
import type { Strike } from '../../world/fault-log.ts';
import { type Injector, type Judge, Watcher } from '../../world/hooks.ts';
import { Incarnation } from '../../world/incarnation.ts';
import { halt } from '../../world/lifecycle.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { SimPromise } from '../../world/promise.ts';
import { RunState } from '../../world/state.ts';
import type { Step } from '../../world/step.ts';
import { takeStep } from '../../world/take-step.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { Constants } from './constants.ts';
import { Loads } from './loads.ts';
import type { MessageTable } from './message-table.ts';
import { type Drawn, Samples } from './samples.ts';
import type { Act, CrashEnd, Mail, StepSoFar } from './trigger.ts';

/** All that a machine without children is, between two steps. */
export interface Saved {
  readonly snapshot: AnyMachineSnapshot;
  readonly timers: readonly (readonly [DelayedEvent, wait: number, cause: number])[];
  readonly sessions: number;
  readonly drawn: Drawn;
  readonly incarnation: number;
}

/** One point at which a step could have gone another way. */
interface Decision {
  /** How many ways there were. */
  options: number;
  /** What a `choose` picked, or which of its values a random number had. */
  chosen?: unknown;
  /** The fault that could strike a promise actor. */
  readonly fault?: FaultOf<'reject'>;
}

/** What one act did. */
export class Effects extends Coverage {
  /** Undefined if no code ran. */
  step: Step | undefined = undefined;
  failure: Violation | undefined = undefined;
  readonly decisions: Decision[] = [];
  /** The value of each random number that it drew, other than for bytes. */
  readonly draws: PinnedDraw[] = [];
  /** The sites of those that were not for `choose`. */
  readonly sites: string[] = [];
  readonly requests: DetectorRequest[] = [];
  readonly covered: (State | Transition)[] = [];
  /** How far the step had got at each of its passing snapshots. */
  readonly passing: StepSoFar[] = [];
  rejects = 0;

  override add(item: State | Transition): void {
    this.covered.push(item);
  }
}

/** A machine that does what `prove` cannot follow. */
export function refusal(node: string, what: string, cure = ''): InputError {
  return new InputError(`prove cannot follow node "${node}": ${what}. ${cure}${cure ? ', or use' : 'Use'} check.`);
}

const MAX_DRAWS = 1000;
/** Numbers count as such, so that the order of actors without ids is that of their making. */
const BY_NAME = new Intl.Collator('en', { numeric: true });
const nothing = (): void => {};

export class Stepper extends RunState {
  readonly world = undefined as unknown as World;
  /** A proof judges whole states, and not the steps of one node. */
  readonly judge: Judge = {
    isReady: false,
    readsChildren: false,
    judge: nothing,
    judgePassing: ({ sent, emitted }) =>
      this.effects.passing.push({ sends: sent.length, emits: emitted.length }) !== this.act.haltsAt,
    touch: nothing,
    ask: (_, question) => question(),
  };
  readonly injector: Injector = {
    afterStep: (step) => this.halt(step.target, this.act.crash!, step),
    promiseStarts: (promise) => this.mayReject(promise, 'before'),
    leaving: nothing,
    promiseSettled: (promise) => this.mayReject(promise, 'after'),
    act: nothing,
  };
  /** By node: the actors of its present incarnation that have run. */
  readonly actors: Set<StockActor>[];
  readonly constants: Constants;
  readonly loads: Loads;
  readonly samples: Samples;
  /** How many session ids each new incarnation leaves out. */
  sessionsSkipped = 0;
  private readonly isolation: Isolation | undefined;
  private act!: Act;
  private effects = new Effects();
  private readsPid = false;

  constructor(
    { engines, plans, scenario }: Runner,
    plan: Plan,
    private readonly messageTable: MessageTable,
    private readonly refinements: Refinements,
  ) {
    const watcher = new Watcher();
    const coverage = new Coverage();
    const isolation = plans.isolationOf(plan);
    super(
      plan,
      { seed: 0, params: {}, faults: [], order: [] },
      {
        watcher,
        coverage,
        createProcess: (node, logic, host, origin) => {
          const process = engines.createProcess(node, logic, host, origin, 'xstate') as StockProcess;
          process.tree.sessions = this.sessionsSkipped;
          return process;
        },
        prepare: (_, host) => this.prepare(host as Incarnation),
      },
    );
    this.isolation = isolation;
    this.constants = new Constants(plan, isolation);
    this.loads = new Loads(isolation, this.constants);
    this.samples = new Samples(this, refinements.dependence);
    messageTable.constants = this.constants;
    Object.assign(this.judge, { readsChildren: refinements.readsChildren });
    const doubt = origins.get(scenario.build)?.doubt ?? isolation?.doubt;
    if (doubt) throw new InputError(doubt);
    this.requireNothingShared();
    const spy = isolation?.spy;
    if (spy)
      throw new InputError(
        `prove cannot follow a property that reads ${placeText(spy)}, which all states share. Use an observer, or check.`,
      );
    this.actors = plan.nodes.map(() => new Set());
    this.queue.entries.length = 0;
    coverage.add = (item) => this.effects.add(item);
    watcher.stepped = (step) => void (this.effects.step = step);
    watcher.drew = (step, draw, isChoice) => this.draw(step, draw, isChoice);
    watcher.chose = (chosen, options) => void Object.assign(this.effects.decisions.at(-1)!, { chosen, options });
    for (const node of this.nodes) node.promisesWatched = plan.kinds.includes('reject');
    const { detector } = this;
    if (!detector) return;
    const rejectRequest = detector.request.bind(detector);
    detector.request = (watching, event) => {
      const request = event as DetectorRequest;
      const isValid = this.nodeById(request.node) && (request.type === 'WATCH' || request.type === 'UNWATCH');
      if (isValid) this.effects.requests.push({ type: request.type, node: request.node });
      else rejectRequest(watching, event);
    };
  }

  private prepare(life: Incarnation): ReturnType<Loads['prepare']> {
    const pid = (): number => {
      this.readsPid = true;
      return Reflect.get(Incarnation.prototype, 'pid', life);
    };
    Object.defineProperty(life, 'pid', { get: pid });
    life.isRunning = () => this.refuse('it asks whether another process is running');
    life.exit = () => this.refuse('it ends its process');
    return this.loads.prepare(life);
  }

  /** All states would share a variable of the scenario's file. */
  private requireNothingShared(): void {
    const { isolation, plan } = this;
    for (const node of isolation?.isShared ? plan.nodes : []) {
      const { shared } = isolation!.needsOf(node);
      if (shared)
        throw refusal(
          node.id,
          `it may keep state in ${placeText(shared)}, which all states share`,
          'Keep that in its context',
        );
    }
  }

  /** The timers that a node has set, the oldest first. */
  timersOf(node: SimNode): Timer[] {
    const timers = this.queue.entries.filter((due): due is Timer => due.target === node && isTimer(due));
    return timers.sort((a, b) => a.order - b.order);
  }

  /** The results that are on their way to a node: first those that take no time, and then the others by name. */
  resultsOf(node: SimNode): Result[] {
    const results = this.queue.entries.filter((due): due is Result => due.target === node && isResult(due));
    results.sort((a, b) => BY_NAME.compare(a.detail.id, b.detail.id) || a.detail.nth - b.detail.nth);
    return [...new Set([...urgentAmong(this.plan, results), ...results])];
  }

  waitsOf(node: SimNode): (Timer | Result)[] {
    return [...this.timersOf(node), ...this.resultsOf(node)];
  }

  /** Makes a node as it was before it first started. */
  reset(node: SimNode): void {
    node.life?.end();
    this.clear(node);
    this.actors[node.index].clear();
    const unborn = { life: undefined, remains: undefined, state: undefined, context: undefined, exports: undefined };
    Object.assign(node, unborn, { up: false, status: 'active', incarnation: 0, steps: 0, randomDraws: 0 });
    this.samples.setDrawn(node, [0, 0]);
    node.promiseCounts = undefined;
  }

  private clear(node: SimNode): void {
    for (const due of this.queue.entries.filter(({ target }) => target === node)) this.queue.remove(due);
  }

  save(node: SimNode): Saved {
    const process = node.life!.process as StockProcess;
    return {
      snapshot: process.snapshot() as AnyMachineSnapshot,
      timers: this.timersOf(node).map(({ alarm, wait, cause }) => [alarm.delayed!, wait, cause]),
      sessions: process.tree.sessions,
      drawn: this.samples.drawnBy(node),
      incarnation: node.incarnation,
    };
  }

  /** Puts a node back into a state that was saved. It has to be in one that could be saved, too. */
  restore(node: SimNode, { snapshot, timers, sessions, drawn, incarnation }: Saved): void {
    const life = node.life!;
    const process = life.process as StockProcess;
    putBack(process.self, snapshot);
    this.clear(node);
    process.tree.sessions = sessions;
    this.samples.setDrawn(node, drawn);
    Object.assign(node, { state: process.state, context: process.context, incarnation });
    this.messageTable.incarnations.set(life, incarnation);
    // A node may set timers only in a step.
    for (const [delayed, wait, cause] of timers) {
      Object.assign(this, { acting: life, step: { index: cause, clockReads: 0 } });
      inScope(life, () => process.schedule(delayed, wait));
    }
    this.acting = this.step = undefined;
  }

  /** With `isStuck`, the step is known not to end, and is not run. */
  perform(node: SimNode, act: Act, isStuck = false): Effects {
    const effects = (this.effects = new Effects());
    this.act = act;
    node.clock.wasRead = this.readsPid = false;
    if (act.trigger.kind === 'crash') {
      this.halt(node, act.crash!, undefined);
      if (node.clock.wasRead) throw refusal(node.id, 'it reads a clock as its snapshot is persisted');
      return effects;
    }
    const due = this.dueFor(node, act);
    node.stepsWatched = act.crash !== undefined;
    Object.assign(this.options, { stuckAt: isStuck ? this.steps : undefined });
    takeStep(this, due);
    const { ending } = this;
    this.ending = this.step = undefined;
    this.faultLog.strikes.length = 0;
    for (const message of effects.step?.sent ?? []) this.queue.remove(message);
    if (due.kind === 'start' || due.kind === 'restart') {
      this.messageTable.incarnations.set(node.life!, node.incarnation);
      this.actors[node.index].clear();
    }
    if (ending?.kind === 'mistake') throw ending.error;
    if (ending?.kind === 'rerun') throw new StartOver();
    this.requireNothingShared();
    if (effects.step) this.requireTimeless(effects.step);
    if (this.readsPid && !this.refinements.dependence.readsPid.has(node.index)) {
      this.refinements.dependence.readsPid.add(node.index);
      this.refinements.countsStarts = true;
      throw new StartOver();
    }
    if (this.samples.isStale) throw new StartOver();
    for (const { actor } of effects.step ? node.life!.process.activity : [])
      this.actors[node.index].add(actor as StockActor);
    if (ending?.kind === 'violation') effects.failure = ending.violation;
    return effects;
  }

  private requireTimeless({ node, target, event, clockReads }: Step): void {
    const when = event.type === 'xstate.init' ? 'as it starts' : `when it handles ${eventLabel(event.type)}`;
    if (!target.life!.process.self) throw refusal(node, 'one of its modules waits at its top level');
    if (clockReads > 0 || target.clock.wasRead) throw refusal(node, `it reads a clock ${when}, and prove has no time`);
    if (this.awaited.splice(0).length > 0) throw refusal(node, `it waits for work on another thread ${when}`);
    const [device] = [...this.devices].find(([, { isUnused }]) => !isUnused) ?? [];
    if (device) throw refusal(node, `it uses ${device} ${when}`);
  }

  private dueFor(node: SimNode, { trigger }: Act): Stimulus {
    switch (trigger.kind) {
      case 'message': {
        const { event, child } = this.messageTable.open(trigger as Mail, node);
        const sender = this.nodes[(trigger as Mail).from];
        return Object.assign(new Message({ id: sender.id, node: sender } as Life, node, event, 0, -1), { child });
      }
      case 'timer': {
        const timer = this.timersOf(node)[trigger.place!];
        this.queue.remove(timer);
        // It is due at 0, so that the node's clock stays there.
        return new Timer(timer.owner, node, timer.alarm, timer.wait, 0, timer.cause);
      }
      case 'promise': {
        const result = this.resultsOf(node)[trigger.place!];
        this.queue.remove(result);
        return result;
      }
      case 'workload':
        return new Entry('workload', node, copyInput(trigger.event!));
      case 'detector': {
        const watch = { watcher: node.life!, kept: true, suspects: false, notices: 0, lastNotice: 0 };
        return new Entry('detector', node, { event: { ...trigger.event! }, watch });
      }
      case 'restart':
        return new Entry('restart', node, node.downFrom!);
      default:
        return new Entry('start', node, undefined);
    }
  }

  private halt(node: SimNode, end: CrashEnd, step: Step | undefined): void {
    const strike: Strike = { fault: { kind: 'crash', node: node.id, at: 0 }, at: 0, endedAt: 0, step: 0 };
    halt(this, node, strike, end === 'restart', step);
  }

  /** For the code of a node, which might catch the error. */
  private refuse(what: string): never {
    const mistake = refusal(this.acting!.id, what);
    this.acting!.fail(mistake);
    throw mistake;
  }

  private decide(decision: Decision): number {
    return this.act.decisions[this.effects.decisions.push(decision) - 1] ?? 0;
  }

  private draw(step: Step, draw: number, isChoice: boolean): void {
    const { draws, sites } = this.effects;
    if (draws.length >= MAX_DRAWS) this.refuse(`it makes over ${MAX_DRAWS} choices in one step`);
    const pick = (options: number): number => {
      const decision: Decision = { options };
      return (decision.chosen = Math.floor(this.decide(decision) * options));
    };
    const value = isChoice ? this.decide({ options: 0 }) : this.samples.next(step, sites, pick);
    draws.push({ node: step.node, nth: draw, value });
    step.target.pinnedDraws = new Map([[draw, value]]);
  }

  private mayReject(promise: SimPromise, fails: 'before' | 'after'): void {
    const { life, names, nth } = promise;
    const setting = this.plan.faults.reject!;
    if (promise.outcome?.failed || this.effects.rejects >= setting.max || !mayStrikePromise(setting, life.id, names))
      return;
    const fault = { kind: 'reject', node: life.id, actor: names[0], nth, fails } as const;
    if (this.decide({ options: 2, fault }) < 0.5 || reject.strikes !== 'a promise') return;
    this.effects.rejects++;
    reject.strike(this, fault, promise);
  }
}
