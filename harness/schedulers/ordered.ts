import type { Plan } from '../model/plan.ts';
import type { PropertyData } from '../model/properties.ts';
import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import type { DueName, OrderedStep, Schedule } from '../model/schedule.ts';
import { type Due, isTimer } from '../world/due.ts';
import { type Cause, causesOf, isResult, nameAmong, urgentAmong, waitsForTimer } from './rules.ts';
import { execute, type Scheduled, type Scheduler } from './scheduler.ts';
import { undeclaredTiming, type Wait, waitFor } from './waits.ts';

/** A plan without the fault window and the properties that count on time, which such a run does not keep. */
export function untimed(plan: Plan, { unjudged = [] }: Schedule): Plan {
  const properties = plan.properties.map((property): PropertyData => {
    const { kind, name } = property;
    const isJudged = PROPERTY_KINDS[kind].inProof !== 'needs time' && !unjudged.includes(name);
    return isJudged ? property : { ...property, kind: 'reachable', goal: () => false };
  });
  return { ...plan, properties, from: 0, until: Infinity };
}

function isWaiting(due: Due): boolean {
  if (due.kind === 'detector') return due.detail.watch.kept && due.detail.watch.watcher.alive;
  return due.kind === 'timer' ? isTimer(due) : due.kind !== 'promise' || isResult(due);
}

/** Follows the `order` of a schedule. It takes things from the queue by name, and not by when they are due. */
export class OrderedScheduler implements Scheduler {
  /** How long each thing has waited in the queue. */
  readonly waits: Wait[] = [];
  /** The steps of the order that could not be taken. */
  readonly missed: OrderedStep[] = [];
  private position = 0;
  /** Those of the nodes that start at once, if the order leaves them out. */
  private readonly starts: Due[];
  /** All that is waiting, the oldest first. */
  private readonly waiting = new Map<Due, Wait | undefined>();
  private readonly causes: Map<Due, Cause>;

  constructor(
    private readonly run: Scheduled,
    private readonly order: readonly OrderedStep[],
  ) {
    const named = new Set(order.flatMap(({ kind, node }) => (kind === 'start' ? node : [])));
    this.starts = this.queued().filter(({ kind, at, target }) => kind === 'start' && at === 0 && !named.has(target.id));
    const queued = this.queued().filter(({ kind, at }) => kind === 'workload' || (kind === 'start' && at > 0));
    this.causes = new Map(causesOf(run.plan).map((cause, index) => [queued[index], cause]));
    this.review();
  }

  next(): void {
    const { run } = this;
    if (this.starts.length > 0) this.take(this.starts.shift()!);
    else if (this.position < this.order.length) this.follow(this.order[this.position++]);
    else if ([...this.waiting.keys()].some(({ kind }) => kind !== 'fault starts')) run.end({ kind: 'horizon' });
    else run.judge.fellSilent();
    this.review();
  }

  undeclaredTiming(): string[] {
    return undeclaredTiming(this.run, this.waits);
  }

  private queued(): Due[] {
    return this.run.queue.entries.filter(isWaiting).toSorted((a, b) => a.order - b.order);
  }

  private follow(step: OrderedStep): void {
    const { run } = this;
    const due = [...this.waiting.keys()].find((other) => {
      const { kind, node, type, from, nth = 1 } = this.nameOf(other);
      const fits = kind === step.kind && node === step.node && type === step.type && from === step.from;
      return fits && nth === (step.nth ?? 1) && this.mayCome(other);
    });
    if (!due) return void this.missed.push(step);
    run.now = Math.max(run.now, step.at);
    const wait = this.waiting.get(due);
    if (wait) wait.isTaken = true;
    this.take(due);
  }

  private take(due: Due): void {
    const { run } = this;
    run.queue.remove(due);
    due.at = run.now;
    execute(run, due);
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
      const wait = waitFor(run, due, this.nameOf(due), this.causes.get(due)?.at, position);
      waiting.set(due, wait);
      if (wait) this.waits.push(wait);
    }
  }

  private nameOf(due: Due): DueName {
    const { kind, target } = due;
    const node = target?.id ?? '';
    const alike = [...this.waiting.keys()].filter((other) => other.kind === kind && other.target === target);
    switch (due.kind) {
      case 'message':
        return { kind: 'message', node, type: due.type, from: due.from, nth: due.nth || due.copyOf || 1 };
      case 'timer':
      case 'promise':
        return nameAmong(due, alike as (typeof due)[]);
      case 'workload': {
        const { type } = due.detail;
        const older = alike.filter((other) => other.order < due.order && (other as typeof due).detail.type === type);
        return { kind: 'workload', node, type, ...(older.length > 0 && { nth: 1 + older.length }) };
      }
      case 'detector':
        return { kind: 'detector', node, type: due.detail.event.type, from: due.detail.event.node as string };
      case 'fault starts':
        return { kind: 'crash', node: 'node' in due.detail ? due.detail.node : '' };
      case 'fault ends':
        return { kind: 'restart', node: 'node' in due.detail.fault ? due.detail.fault.node : '' };
      default:
        return { kind: 'start', node };
    }
  }

  private mayCome(due: Due): boolean {
    const { run, causes, waiting } = this;
    if (!due.target) return true;
    const here = [...waiting.keys()].filter(({ target }) => target === due.target);
    const [urgent] = urgentAmong(run.plan, here.filter(isResult));
    if (urgent) return due === urgent;
    const older = here.filter((other) => other.kind === due.kind && other.order < due.order);
    switch (due.kind) {
      case 'timer':
        return !waitsForTimer(due, here.filter(isTimer));
      case 'message':
      case 'detector': {
        const { from } = this.nameOf(due);
        const keepsOrder = due.kind === 'detector' || from === due.target.id || run.plan.system.network?.fifo;
        return !keepsOrder || !older.some((other) => this.nameOf(other).from === from);
      }
      default: {
        const all = [...causes.keys()];
        return !causes.get(due)?.after.some((index) => waiting.has(all[index]));
      }
    }
  }
}
