import { running } from '../platform/scope.ts';
import { type Durable, originOf, takeDurable } from './durable.ts';
import { Incarnation } from './incarnation.ts';
import type { Simulation } from './simulation.ts';
import type { Task } from './task.ts';

/** Takes one step: runs the node's code, lets the step's faults strike, sends its messages and has it judged. */
export class Stepper {
  /** What a node that sends before it persists had saved when its step began. */
  beforeStep: Durable | undefined = undefined;

  constructor(private readonly sim: Simulation) {}

  /** Something is due at a node, which may be down or paused. */
  attempt(task: Task): void {
    const { sim } = this;
    const { kind, target } = task;
    const travels = kind === 'message' || kind === 'detector';
    let arrives: boolean;
    if (kind === 'message') arrives = sim.bus.arrive(task);
    else if (kind === 'timer') arrives = task.alarm !== undefined;
    else if (kind === 'detector') arrives = sim.detector!.isWanted(task);
    else arrives = target.up || kind !== 'workload';

    task.held = arrives && target.pause !== undefined;
    if (task.held) target.pause!.held.push(task);
    else if (travels) sim.inFlight--;
    if (arrives && !task.held) this.begin(task);
    else if (travels) sim.referee.judge(undefined);
    else if (!arrives && kind === 'workload') sim.watcher?.missed(task);
  }

  private begin(step: Task): void {
    const { sim } = this;
    const node = step.target;
    const starts = step.kind === 'start' || step.kind === 'restart';
    const remains = starts ? sim.outages.remains.get(node) : undefined;
    const savesLate = !starts && node.triggers !== undefined && node.planned.spec.sendsBeforePersisting;
    // The timer that causes the step had not fired when the node last saved.
    this.beforeStep = savesLate ? takeDurable(node, [step, ...sim.queue.entries], true) : undefined;
    if (starts) this.incarnate(step, remains);
    else step.before = node.state;
    const life = node.life!;
    const { runner } = life;
    step.index = sim.steps++;
    step.fate = 'delivered';
    node.steps++;
    sim.step = life.step = step;
    running.scope = life;
    try {
      runner.beginStep();
      if (step.alarm) {
        if (step.localDue > node.localNow) node.clockFloor = step.localDue;
        step.alarm.fire();
      } else if (starts) {
        runner.start();
        for (const { delayed, localDue } of remains?.timers ?? []) runner.schedule(delayed, localDue - node.localNow);
      } else {
        const sender = sim.options.inspect && step.kind === 'message' ? step.owner!.node.address.ref : undefined;
        runner.deliver(life.received(step), sender, step.child?.ref);
      }
    } catch (error) {
      life.fail(error);
    }
    running.scope = undefined;
    if (!sim.unsettled) this.finish(step);
  }

  private incarnate(step: Task, remains: Durable | undefined): void {
    const { sim } = this;
    const node = step.target;
    // A restored snapshot enters nothing.
    if (remains?.json !== undefined) step.before = node.state;
    node.life = new Incarnation(sim, node, originOf(node, remains));
    node.up = true;
    node.crash = undefined;
    node.incarnation++;
    if (step.strike) {
      sim.faultLog.end(step.strike);
      sim.detector?.review(node, step.strike);
    }
  }

  /** The node's code has run, and its promises have settled. */
  finish(step: Task): void {
    const { sim } = this;
    const node = step.target;
    const life = node.life!;
    const { runner } = life;
    sim.unsettled = false;
    life.step = undefined;
    if (sim.ending?.kind === 'rerun' || sim.ending?.kind === 'mistake') return;
    node.state = step.after = runner.state;
    node.context = runner.context;
    node.status = runner.status;
    if (step.after && step.after !== step.before) life.reached(step.after);
    if (node.triggers && !sim.ending) sim.injector.afterStep(step);
    const { sent } = step;
    for (let i = 0; i < sent.length; i++) sim.bus.send(sent[i]);
    sim.watcher?.stepped(step, sim.world);
    if (!sim.ending) sim.referee.judge(node);
    if (!sim.ending) sim.step = undefined;
  }
}
