// One step of one node, from top to bottom.

import { InputError } from '../base/errors.ts';
import { checkExitCode } from '../platform/process.ts';
import { running } from '../platform/scope.ts';
import { settle } from '../platform/turn.ts';
import { addGlobals } from '../platform/own-globals.ts';
import { type Arrival, Entry, type Input, type Message, type Result, type Stimulus } from './due.ts';
import { takeDurable } from './durable.ts';
import { neverReturns } from './ending.ts';
import { Incarnation } from './incarnation.ts';
import type { Life, SimNode } from './node.ts';
import type { RunState } from './state.ts';
import { Step } from './step.ts';

const nowIf = (condition: boolean): Arrival => (condition ? 'now' : 'never');

/** Whether what is due still has someone to handle it. On a connection it may also have to wait for older packets. */
function arrivalOf(run: RunState, due: Stimulus): Arrival {
  switch (due.kind) {
    case 'message':
      if (due.strike) run.faultLog.end(due.strike);
      return due.port ? due.port.arrive(due) : nowIf(run.bus.arrive(due));
    case 'timer':
      return nowIf(!due.cleared);
    case 'promise':
      for (const strike of due.detail.strikes) run.faultLog.end(strike);
      return nowIf(due.detail.isAwaited);
    case 'detector':
      return nowIf(due.detail.watch.kept && due.detail.watch.watcher.alive);
    case 'platform':
      return due.detail.arrive(due);
    case 'workload':
      return nowIf(due.target.up);
    case 'start':
    case 'restart':
      return 'now';
  }
}

export function takeStep(run: RunState, due: Stimulus): void {
  const { kind, target: node } = due;

  // 1. What is due may be lost, or have to wait for a node that is suspended.
  const travels = kind === 'message' || kind === 'detector';
  const arrival = arrivalOf(run, due);
  if (arrival !== 'now') {
    if (travels && arrival === 'never') run.bus.inFlight--;
    if (due.kind === 'message' && arrival === 'never') run.watcher?.lost(due);
    if (travels || kind === 'promise') run.judge.judge(undefined);
    else if (due.kind === 'workload' && !run.chosen?.sourceOf(due)) run.watcher?.missed(due);
    return;
  }
  if (node.suspendedBy) return void run.backlogs.get(node)!.push(due);
  if (travels) run.bus.inFlight--;
  if (kind === 'workload' && run.chosen?.sourceOf(due)) offer(run, due);
  else finishStep(run, runStep(run, due));
}

/** A chosen event that turns out to do nothing was no step. One that a guard refuses by chance is, as it may be taken next time. */
function offer(run: RunState, due: Input): void {
  const { target: node } = due;
  run.chosen!.offer(due, (input) => {
    const [draws, pending] = [node.randomDraws, run.queue.entries.length];
    const step = runStep(run, input);
    if (run.ending || !step.isRefused || node.randomDraws !== draws || run.queue.entries.length !== pending) {
      finishStep(run, step);
      return true;
    }
    Object.assign(run, { step: undefined, steps: step.index, stepsUndone: run.stepsUndone + 1 });
    node.steps--;
    return false;
  });
}

function runStep(run: RunState, due: Stimulus): Step {
  const { kind, target: node } = due;

  // 2. The node's code runs, and so do the promise callbacks that it sets off.
  const step = (run.step = new Step(due, node, run.steps++, run.now));
  const life = kind === 'start' || kind === 'restart' ? incarnate(run, step) : prepare(run, step);
  node.steps++;
  if (kind === 'message' || kind === 'workload') node.isReached = true;
  life.beforeStep?.();
  running.scope = run.acting = life;
  try {
    if (step.index + run.stepsUndone === run.options.stuckAt) throw neverReturns(step, run.plan.limits.stepMs);
    runCode(run, life, due);
  } catch (error) {
    life.fail(error);
  }
  running.scope = undefined;
  if (run.unsettled) settle();
  run.unsettled = false;
  checkExitCode(life);
  life.afterStep?.();
  run.acting = undefined;
  return step;
}

function finishStep(run: RunState, step: Step): void {
  const { target: node } = step;
  const life = node.life!;
  if (run.ending?.kind === 'rerun' || run.ending?.kind === 'mistake') return;
  if (step.afterCut) step.afterCut();
  else {
    node.show(life.process);
    node.isBlank = false;
    step.after = node.state;
  }
  if (life.hasExited) node.status = 'done';
  if (step.after && step.after !== step.before) life.reached(step.after);

  // 3. The faults that wait for this step strike.
  if (node.stepsWatched && !run.ending) {
    if (!step.afterCut) run.watcher?.ran(step, run.world);
    run.injector.afterStep(step);
  }

  // 4. Its messages leave and the results of its promises set out. They meet the faults that wait for them.
  const { sent } = step;
  for (let i = 0; i < sent.length; i++) send(run, node, sent[i]);
  if (run.settled.length > 0) queueResults(run, step);

  // 5. It is recorded and judged.
  run.watcher?.stepped(step, run.world);
  if (!run.ending) run.judge.judge(step);
  if (!run.ending) run.step = undefined;
}

function prepare(run: RunState, step: Step): Life {
  const node = step.target;
  step.before = node.state;
  if (node.stepsWatched && node.planned.spec.sendsBeforePersisting) step.saved = takeDurable(run, node, step.due);
  return node.life!;
}

function incarnate(run: RunState, step: Step): Life {
  const { target: node, due } = step;
  // A restored snapshot enters nothing.
  if (node.remains?.json !== undefined) step.before = node.state;
  node.life = new Incarnation(run, node);
  node.up = true;
  node.incarnation++;
  if (due.kind === 'restart') {
    run.faultLog.end(due.detail);
    run.detector?.review(node);
  }
  return node.life;
}

function runCode(run: RunState, life: Life, due: Stimulus): void {
  const { process, node } = life;
  process.beginStep();
  switch (due.kind) {
    case 'message':
      due.fate = 'delivered';
      if (due.port) return due.port.deliver(due);
      return process.deliver(
        due.mentionsReceiver ? life.withSelf(due.event) : due.event,
        due.sender.node.address.ref,
        due.child?.ref,
      );
    case 'timer':
      node.clock.reach(due.localDue);
      return due.alarm.fire();
    case 'promise':
    case 'platform':
      return due.detail.deliver();
    case 'workload':
      return process.deliver(life.modules?.ownWithin(due.detail) ?? due.detail);
    case 'detector':
      return process.deliver(due.detail.event);
    case 'start':
    case 'restart':
      run.options.boot?.(life);
      giveGlobals(life);
      process.start();
      for (const { delayed, localDue } of node.remains?.timers ?? [])
        life.process.schedule(delayed, localDue - node.clock.running);
  }
}

function giveGlobals(life: Life): void {
  const { node } = life;
  const { spec } = node.planned;
  if (!spec.globals) return;
  const made: unknown = spec.globals(node.globals);
  if (typeof made !== 'object' || made === null || made instanceof Promise)
    throw new InputError(`The \`globals\` of node "${node.id}" must return an object, as in () => ({ name: value }).`);
  addGlobals(life, (node.globals = { ...made }));
}

function send({ bus, injector, now }: RunState, sender: SimNode, message: Message): void {
  // A message to the sender's own address never touches the network.
  if (message.target === sender) return bus.dispatch(message, now);
  bus.accept(message, now);
  if (sender.messagesWatched) injector.leaving(message);
  bus.carry(message);
}

function queueResults(run: RunState, step: Step): void {
  const { plan, seedKey, schedule, queue, now } = run;
  const atOnce: Result[] = [];
  for (const promise of run.settled.splice(0)) {
    const { life, cause } = promise;
    if (!promise.isAwaited) {
      for (const strike of promise.strikes) run.faultLog.end(strike);
      continue;
    }
    if (cause === step.index) {
      promise.settledIn = cause;
      if (life.node.promisesWatched && !run.ending) run.injector.promiseSettled(promise);
    }
    const result = new Entry('promise', life.node, promise, cause);
    promise.dueAt = now + promise.latency(plan.system, seedKey, schedule.jitter) + promise.delay;
    if (promise.dueAt === now) atOnce.push(result);
    else queue.push(result, promise.dueAt, run.ties.rank(promise.key, promise.dueAt));
  }
  queue.pushAhead(atOnce, now);
}
