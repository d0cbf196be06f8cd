import type { Due } from '../world/due.ts';
import { excessOf } from '../world/ending.ts';
import { execute, type Scheduled, type Scheduler } from './scheduler.ts';

/** Takes things from the queue as they come due. */
export class TimedScheduler implements Scheduler {
  /** How many things have happened at this instant. */
  protected happened = 0;
  /** The index of the first step of this instant, and how many of its steps another of them has caused. */
  private firstStepOfInstant = 0;
  private instantSteps = 0;

  constructor(protected readonly run: Scheduled) {}

  next(): void {
    const { run } = this;
    const { queue } = run;
    const { limits } = run.plan;
    if (queue.entries.length > limits.pending) return run.end(excessOf(run, 'pending'));
    if (this.instantSteps > limits.stepsPerInstant) return run.end(excessOf(run, 'stepsPerInstant'));
    const due = this.peek();
    if (!due) return run.judge.fellSilent();
    if (due.at !== run.now && !this.moveTo(due.at)) return;
    queue.remove(due);
    this.happened++;
    if (due.cause >= this.firstStepOfInstant) this.instantSteps++;
    if (due.target && run.steps >= limits.steps) run.end(excessOf(run, 'steps'));
    else execute(run, due);
  }

  undeclaredTiming(): string[] {
    return [];
  }

  /** What is due next. The timers of a node that has crashed are left in the queue, and dropped here. */
  protected peek(): Due | undefined {
    const { queue } = this.run;
    for (let next = queue.entries[0]; ; next = queue.entries[0]) {
      if (next?.kind !== 'timer' || next.owner.alive) return next;
      queue.remove(next);
    }
  }

  /** Moves the clock on, unless the judge ends the run on the way. Returns whether it got there. */
  protected moveTo(time: number): boolean {
    const { run } = this;
    if (time > run.judge.nextStop && !run.judge.letTimePass(time)) return false;
    run.now = time;
    this.firstStepOfInstant = run.steps;
    this.happened = this.instantSteps = 0;
    return true;
  }
}
