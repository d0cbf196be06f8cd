// Who calls a method has to handle its error. For `fromInstance` that is the scenario, which does so by reading it.
// Which predicates are judged at a step depends on earlier steps and runs. So here all of them are tried, and the
// observers on copies of their states: the answer then depends on the step and the world alone, in a run and in a proof.

import { copyInput, copyTree } from '../base/copy.ts';
import { isMethodError, type MethodError, unreadText, watchingError } from '../model/method-error.ts';
import { messageHistory, type Observer } from '../model/observer.ts';
import type { Plan } from '../model/plan.ts';
import { NO_THROW } from '../model/violation.ts';
import type { StepView, World } from '../model/world.ts';
import type { RunState } from '../world/state.ts';
import type { Evaluator } from './evaluator.ts';
import { OBSERVER } from './reads.ts';

/** The same object, with another value for one member. */
function having<T extends object, Key extends keyof T>(object: T, key: Key, value: T[Key]): T {
  return new Proxy(object, { get: (target, asked): unknown => (asked === key ? value : Reflect.get(target, asked)) });
}

/** To keep an event for later is to read it, so the state is gone through afterwards. */
function tryObserver(observer: Observer<unknown>, state: unknown, world: World): void {
  observer.update(state, world);
  copyInput(state);
}

/** Each way in which the scenario may look at the step of a world, the cheapest first. */
function* looksAt(world: World, { properties, system }: Plan): Generator<() => unknown> {
  const { node } = world.step!;
  const observers = (system.observers ?? []).filter((observer) => observer !== messageHistory);
  for (const observer of observers) yield () => tryObserver(observer, observer.start(), world);
  for (const { goal, when, each } of properties) {
    if (each && !each.includes(node)) continue;
    for (const predicate of when ? [when, goal] : [goal]) yield () => predicate(world, (each && node)!);
  }
  for (const observer of observers) yield () => tryObserver(observer, copyTree(world.read(observer)), world);
}

function isRead({ world, source }: Evaluator, step: StepView, event: MethodError): boolean {
  let wasRead = false;
  const emitted = step.emitted.map((other) =>
    isMethodError(other) && other === event ? watchingError(other, () => (wasRead = true)) : other,
  );
  for (const look of looksAt(having(world, 'step', having(step, 'emitted', emitted)), source.plan)) {
    try {
      look();
    } catch {
      // A throw counts only if it comes again when the step is judged.
    }
    if (wasRead) return true;
  }
  return false;
}

/** The first failure of a method in a step that nothing reads. The observers must not have seen that step yet. */
export function unreadError(evaluator: Evaluator, step: StepView): MethodError | undefined {
  evaluator.reads.begin(OBSERVER, -1);
  return step.emitted.filter(isMethodError).find((event) => !isRead(evaluator, step, event));
}

/** Ends a run in which such a failure has just happened. */
export function requireErrorsRead(run: RunState, evaluator: Evaluator, step: StepView): void {
  const unread = step.emitted.some(isMethodError) && unreadError(evaluator, step);
  if (!unread) return;
  const { node } = step;
  const detail = `${node} threw: ${unreadText(unread, 'property or observer')}`;
  run.end({
    kind: 'violation',
    violation: { kind: 'error', property: NO_THROW, detail, at: run.now, node, error: unread.error },
  });
}
