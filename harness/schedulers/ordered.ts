import { kindNamed } from '../faults/kinds.ts';
import type { Fault } from '../model/fault.ts';
import type { Plan } from '../model/plan.ts';
import type { PropertyData } from '../model/properties.ts';
import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { DueName, OrderedStep, Schedule } from '../model/schedule.ts';
import { type Due, isTimer } from '../world/due.ts';
import { Rounds } from './rounds.ts';
import { type Cause, causesOf, isResult, nameAmong, urgentAmong, waitsForTimer } from './rules.ts';
import { execute, type Scheduled, type Scheduler } from './scheduler.ts';
import { isEarly, isOverdue, latestOf, stallOf, undeclaredTiming, type Wait, waitFor } from './waits.ts';

/**
 * The plan of a run whose order is fixed, which no horizon ends. Unless it is on time, it has no window for faults, and
 * no property that counts on when they end.
 */
export function orderedPlan(plan: Plan, { unjudged = [], onTime, order }: Schedule): Plan {
  const properties = plan.properties.map((property): PropertyData => {
    const { kind, name } = property;
    const isJudged = !unjudged.includes(name) && (onTime || PROPERTY_KINDS[kind].judged !== 'when faults end');
    return isJudged ? property : { ...property, kind: 'reachable', goal: () => false };
  });
  if (!onTime) return { ...plan, properties, from: 0, until: Infinity };
  const lastDeadline = (order!.at(-1)?.at ?? 0) + Math.max(0, ...properties.map(({ within = 0 }) => within));
  return { ...plan, properties, system: { ...plan.system, horizon: Math.max(plan.system.horizon, lastDeadline + 1) } };
}

function isWaiting(due: Due): boolean {
  switch (due.kind) {
    case 'detector':
      return due.detail.watch.kept && due.detail.watch.watcher.alive;
    case 'timer':
      return isTimer(due);
    case 'promise':
      // A stall outlasts a result that nobody waits for any more.
      return isResult(due) || (stallOf(due) !== undefined && stallOf(due)!.endedAt === undefined);
    case 'fault ends':
      return due.detail.endedAt === undefined;
    default:
      return true;
  }
}

/** Follows the `order` of a schedule. It takes things from the queue by name, and not by when they are due. */
export class OrderedScheduler implements Scheduler {
  /** How long each thing has waited in the queue. */
  readonly waits: Wait[] = [];
  /** Whether it has got to the end of the order, and has taken each step. */
  isComplete = false;
  private hasMissed = false;
  private position = 0;
  /** Those of the nodes that start at once, if the order leaves them out. */
  private readonly starts: Due[];
  /** All that is waiting, the oldest first. */
  private readonly waiting = new Map<Due, Wait | undefined>();
  /** What has come to a node while it was paused. */
  private readonly held = new WeakSet<Due>();
  private readonly causes: Map<Due, Cause>;
  private readonly rounds: Rounds | undefined;

  constructor(
    private readonly run: Scheduled,
    private readonly order: readonly OrderedStep[],
  ) {
    const named = new Set(order.flatMap(({ kind, node }) => (kind === 'start' ? node : [])));
    this.starts = this.queued().filter(({ kind, at, target }) => kind === 'start' && at === 0 && !named.has(target.id));
    const queued = this.queued().filter(({ kind, at }) => kind === 'workload' || (kind === 'start' && at > 0));
    const single = causesOf(run.plan).filter(({ generated }) => !generated);
    this.causes = new Map(single.map((cause, index) => [queued[index], cause]));
    this.rounds = run.schedule.cycle && new Rounds(run, run.schedule.cycle);
    this.review();
  }

  next(): void {
    const { run, starts, order } = this;
    let taken: Due | undefined;
    if (starts.length > 0) this.take((taken = starts.shift()!));
    else if (this.position < order.length) taken = this.follow(order[this.position++]);
    else this.finish();
    this.review();
    if (starts.length === 0 && !run.ending) this.rounds?.note(this.position, taken, this.pending());
  }

  undeclaredTiming(): string[] {
    return undeclaredTiming(this.run, this.waits);
  }

  private queued(): Due[] {
    return this.run.queue.entries.filter(isWaiting).toSorted((a, b) => a.order - b.order);
  }

  /** What has to come in the end. */
  private pending(): Due[] {
    return [...this.waiting.keys()].filter(({ kind }) => kind !== 'fault starts');
  }

  private follow(step: OrderedStep): Due | undefined {
    const { run } = this;
    const due = [...this.waiting.keys()].find((other) => {
      const { kind, node, type, from, nth = 1 } = this.nameOf(other);
      const fits = kind === step.kind && node === step.node && type === step.type && from === step.from;
      return fits && nth === (step.nth ?? 1) && this.mayCome(other);
    });
    if (!due) return void (this.hasMissed = true);
    if (run.schedule.onTime && !(this.isOnTime(due, step.at) && this.letTimePass(step.at))) {
      run.end({ kind: 'horizon' });
      return undefined;
    }
    run.now = Math.max(run.now, step.at);
    const wait = this.waiting.get(due);
    if (wait) wait.isTaken = true;
    this.take(due);
    return due;
  }

  /** Of a node's timers that are due at one moment, the older comes first. */
  private isOnTime(due: Due, time: number): boolean {
    return [...this.waiting].every(([other, wait]) => {
      if (!wait) return true;
      const isOlder =
        due.kind === 'timer' && other.kind === 'timer' && other.target === due.target && other.order < due.order;
      if (isOlder && !this.held.has(due) && time >= latestOf(wait)) return false;
      return !isOverdue(wait, time) && !(other === due && isEarly(wait, time));
    });
  }

  private letTimePass(time: number): boolean {
    const { judge } = this.run;
    return time <= judge.nextStop || judge.letTimePass(time);
  }

  private finish(): void {
    const { run, waiting } = this;
    const pending = this.pending();
    this.isComplete = !this.hasMissed;
    if (pending.length === 0) return run.judge.fellSilent();
    if (this.isComplete) this.rounds?.close(pending);
    // A deadline may run out before anything else has to come.
    const times = pending.map((due) => (waiting.get(due) ? latestOf(waiting.get(due)!) : run.now));
    if (run.schedule.onTime && !run.ending) this.letTimePass(Math.min(run.plan.system.horizon, ...times));
    run.end({ kind: 'horizon' });
  }

  private take(due: Due): void {
    const { run } = this;
    run.queue.remove(due);
    due.at = run.now;
    if (due.target?.suspendedBy) this.held.add(due);
    execute(run, due);
    // A node that is paused again holds the rest of what it had held.
    const next =
      due.target?.suspendedBy && this.queued().find((one) => one.target === due.target && this.held.has(one));
    if (next) this.take(next);
    if (due.target) return;
    // A fault has started or ended, and a restart is part of that.
    const restart = run.queue.entries.find(({ kind }) => kind === 'restart');
    if (restart && !run.ending) this.take(restart);
  }

  /** Brings `waiting` up to date with the queue. */
  private review(): void {
    const { run, waiting, position } = this;
    for (const [due, wait] of waiting) {
      if (wait) Object.assign(wait, { until: position, endedAt: run.now });
      if (due.slot < 0 || !isWaiting(due)) waiting.delete(due);
      // What is overdue is still to come.
      else due.at = Math.max(due.at, run.now);
    }
    for (const due of this.queued()) {
      if (waiting.has(due)) continue;
      const facts = { name: this.nameOf(due), since: position, behind: waiting.get(this.aheadOf(due)!) };
      const { at } = this.causes.get(due) ?? run.chosen?.sourceOf(due) ?? {};
      const wait = waitFor(run, due, facts, this.held.has(due) ? 0 : at);
      waiting.set(due, wait);
      if (wait) this.waits.push(wait);
    }
  }

  /** All that waits at the node of something, but for what has come already. */
  private beside({ target }: Due): Due[] {
    return [...this.waiting.keys()].filter((other) => other.target === target && !this.held.has(other));
  }

  private nameOf(due: Due): DueName {
    const node = due.target?.id ?? '';
    if (this.held.has(due)) return { kind: 'held', node };
    switch (due.kind) {
      case 'message':
        return { kind: 'message', node, type: due.type, from: due.from, nth: due.nth || due.copyOf || 1 };
      case 'timer':
        return nameAmong(due, this.beside(due).filter(isTimer));
      case 'promise':
        return due.detail.isAwaited
          ? nameAmong(due, this.beside(due).filter(isResult))
          : this.nameOfFault('fault ends', stallOf(due)!.fault);
      case 'workload': {
        const { type } = due.detail;
        const older = this.beside(due).filter(
          (other) => other.kind === 'workload' && other.order < due.order && other.detail.type === type,
        );
        return { kind: 'workload', node, type, ...(older.length > 0 && { nth: 1 + older.length }) };
      }
      case 'detector':
        return { kind: 'detector', node, type: due.detail.event.type, from: due.detail.event.node as string };
      case 'fault starts':
        return this.nameOfFault(due.kind, due.detail);
      case 'fault ends':
        return this.nameOfFault(due.kind, due.detail.fault);
      default:
        return { kind: 'start', node };
    }
  }

  private nameOfFault(kind: 'fault starts' | 'fault ends', fault: Fault): DueName {
    const [node] = kindNamed(fault.kind).victims(fault);
    if (fault.kind === 'crash') return { kind: kind === 'fault starts' ? 'crash' : 'restart', node };
    return { kind, node, type: fault.kind, nth: 1 + this.run.schedule.faults.indexOf(fault) };
  }

  /** The message or notice that another may not overtake. */
  private aheadOf(due: Due): Due | undefined {
    if (due.kind !== 'message' && due.kind !== 'detector') return undefined;
    const { from } = this.nameOf(due);
    if (due.kind === 'message' && from !== due.target.id && !this.run.plan.system.network?.fifo) return undefined;
    return this.beside(due).findLast(
      (other) => other.kind === due.kind && other.order < due.order && this.nameOf(other).from === from,
    );
  }

  private mayCome(due: Due): boolean {
    const { run, causes, waiting } = this;
    if (!due.target || this.held.has(due) || (due.kind === 'promise' && !isResult(due))) return true;
    const here = this.beside(due);
    const [urgent] = due.target.suspendedBy ? [] : urgentAmong(run.plan, here.filter(isResult));
    if (urgent) return due === urgent;
    if (due.kind === 'timer') return !waitsForTimer(due, here.filter(isTimer));
    const all = [...causes.keys()];
    return (
      !this.aheadOf(due) &&
      !causes.get(due)?.after.some((index) => waiting.has(all[index]) && !this.held.has(all[index]))
    );
  }
}
