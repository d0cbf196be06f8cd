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
import { halt } from '../../world/lifecycle.ts';
import type { Life, SimNode } from '../../world/node.ts';
import type { SimPromise } from '../../world/promise.ts';
import { RunState } from '../../world/state.ts';
import type { Step } from '../../world/step.ts';
import { takeStep } from '../../world/take-step.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import type { MessageTable } from './message-table.ts';
import type { Act, CrashEnd, Mail, StepSoFar } from './trigger.ts';

/** All that a machine without children is, between two steps. */
export interface Saved {
  readonly snapshot: AnyMachineSnapshot;
  readonly timers: readonly (readonly [DelayedEvent, wait: number, cause: number])[];
  readonly sessions: number;
  readonly incarnation: number;
}

/** One point at which a step could have gone another way. */
interface Decision {
  /** How many ways there were. */
  options: number;
  /** For a `choose`: which random number of its node it drew, and what it picked. */
  readonly draw?: number;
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

const MAX_DECISIONS = 1000;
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
  readonly isolation: Isolation | undefined;
  private act!: Act;
  private effects = new Effects();

  constructor(
    { engines, plans, scenario }: Runner,
    plan: Plan,
    private readonly messageTable: MessageTable,
    { readsChildren }: Refinements,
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
        createProcess: (node, logic, host, origin) => engines.createProcess(node, logic, host, origin, 'xstate'),
        prepare: (node, host) => isolation?.prepare(node, host, false),
      },
    );
    this.isolation = isolation;
    Object.assign(this.judge, { readsChildren });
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
    watcher.drew = (step, draw) => this.draw(step.target, draw);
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
    results.sort((a, b) => a.detail.id.localeCompare(b.detail.id, 'en') || a.detail.nth - b.detail.nth);
    return [...new Set([...urgentAmong(this.plan, results), ...results])];
  }

  /** Makes a node as it was before it first started. */
  reset(node: SimNode): void {
    node.life?.end();
    this.clear(node);
    this.actors[node.index].clear();
    const unborn = { life: undefined, remains: undefined, state: undefined, context: undefined, exports: undefined };
    Object.assign(node, unborn, { up: false, status: 'active', incarnation: 0, steps: 0, randomDraws: 0 });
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
      incarnation: node.incarnation,
    };
  }

  /** Puts a node back into a state that was saved. It has to be in one that could be saved, too. */
  restore(node: SimNode, { snapshot, timers, sessions, incarnation }: Saved): void {
    const life = node.life!;
    const process = life.process as StockProcess;
    putBack(process.self, snapshot);
    this.clear(node);
    process.tree.sessions = sessions;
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
    if (act.trigger.kind === 'crash') {
      this.halt(node, act.crash!, undefined);
      return effects;
    }
    const drawsBefore = node.randomDraws;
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
    if (effects.step) this.requireTimeless(effects.step, node.randomDraws - drawsBefore);
    for (const { actor } of effects.step ? node.life!.process.activity : [])
      this.actors[node.index].add(actor as StockActor);
    if (ending?.kind === 'violation') effects.failure = ending.violation;
    return effects;
  }

  private requireTimeless({ node, event, clockReads }: Step, draws: number): void {
    const when = event.type === 'xstate.init' ? 'as it starts' : `when it handles ${eventLabel(event.type)}`;
    const choices = this.effects.decisions.filter(({ draw, options }) => draw !== undefined && options > 0);
    if (!this.nodeById(node)!.life!.process.self) throw refusal(node, 'one of its modules waits at its top level');
    if (clockReads > 0) throw refusal(node, `it reads a clock ${when}, and prove has no time`);
    if (draws > choices.length)
      throw refusal(node, `it draws a random number, as Math.random does, ${when}`, 'Have it call choose()');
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

  private decide(decision: Decision): number {
    const { decisions } = this.effects;
    if (decisions.length >= MAX_DECISIONS) {
      const mistake = refusal(this.acting!.id, `it makes over ${MAX_DECISIONS} choices in one step`);
      this.acting!.fail(mistake);
      throw mistake;
    }
    return this.act.decisions[decisions.push(decision) - 1] ?? 0;
  }

  private draw(node: SimNode, draw: number): void {
    // The last number was not for `choose`. The step will be refused, and a loop over such numbers has to end.
    const isRandom = this.effects.decisions.at(-1)?.options === 0;
    node.pinnedDraws = isRandom ? undefined : new Map([[draw, this.decide({ options: 0, draw })]]);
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
