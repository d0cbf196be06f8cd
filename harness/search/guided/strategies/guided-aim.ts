import type { RandomSource } from '../../../base/random-source.ts';
import { clamp, type Range } from '../../../base/range.ts';
import type { Aim, Target } from '../../../faults/aim.ts';
import {
  type FaultScope,
  mayStrikeMessage,
  mayStrikeNode,
  type MessageFaultScope,
  nodesInScope,
  type PromiseFaultScope,
} from '../../../faults/scope.ts';
import type { Plan } from '../../../model/plan.ts';
import type { Effect } from '../../../world/step.ts';
import type { LoggedRun } from '../../trials/logged-run.ts';
import type { Region } from '../region.ts';

const MAX_BURST = 20;
/** How much likelier a step with several sends is to be struck. */
const BROADCAST = 2.5;
/** The share of faults that take no notice of where the steps are. */
const ANY_TIME = 0.04;

/** Finds the places at which a kind of fault is to strike a run that has been seen. */
export class GuidedAim implements Aim {
  readonly plan: Plan;
  readonly run: LoggedRun;
  readonly random: RandomSource;

  constructor(private readonly region: Region) {
    this.plan = region.plan;
    this.run = region.run;
    this.random = region.random;
  }

  /** Mostly the victim is the node that takes the step; otherwise it is one that the step concerns, or any. */
  target(scope: FaultScope, justBefore = 0.35): Target | undefined {
    const { region, random, plan, run } = this;
    const own = random.chance(0.8);
    const step = region.step((i) =>
      own && scope.nodes && !mayStrikeNode(scope, run.nodeOf(i)) ? 0 : run.sendsOf(i) > 1 ? BROADCAST : 1,
    );
    if (scope.nodes?.length === 0) return undefined;
    if (step === undefined || random.chance(ANY_TIME)) return this.anyTarget(scope);
    const concerned = own ? [] : run.concernedBy(step).filter((id) => mayStrikeNode(scope, id));
    const node = own
      ? run.nodeOf(step)
      : random.pick(concerned.length > 0 && random.chance(0.7) ? concerned : nodesInScope(plan, scope));
    const stepAt = run.log.stepAt[step];
    const choice = random.fraction();
    if (choice > justBefore + 0.08) return { step, node, at: run.nameStep(step, node), time: stepAt };
    const later = (): number =>
      Math.ceil(stepAt) + random.bySize([0, Math.max(0, Math.floor(plan.until - stepAt - 1))]);
    const time = clamp([plan.from, plan.until], choice < justBefore ? Math.ceil(stepAt - 1) : later());
    return { step, node, at: time, time };
  }

  /** Any node at any time of the window, whether or not a step falls near it. */
  private anyTarget(scope: FaultScope): Target {
    const { random, plan, run } = this;
    const window = [plan.from, plan.until] as const;
    const time = random.chance(0.1) ? random.pick(window) : random.evenly(window);
    const step = Math.max(0, run.log.firstStepAfter(time) - 1);
    return { step, node: random.pick(nodesInScope(plan, scope)), at: time, time };
  }

  effect(scope: FaultScope, fit: (effect: Effect) => boolean): ReturnType<Aim['effect']> {
    const { region, random, run } = this;
    const effectsOf = (i: number): Effect[] =>
      mayStrikeNode(scope, run.nodeOf(i)) ? run.effectsOf(i).filter(fit) : [];
    const step = run.hasEffects ? region.step((i) => Math.sqrt(effectsOf(i).length)) : undefined;
    if (step === undefined) return undefined;
    return { step, node: run.nodeOf(step), time: run.log.stepAt[step], effect: random.pick(effectsOf(step)) };
  }

  bystander({ step }: Target): string {
    const { run, random, plan } = this;
    const concerned = run.concernedBy(step);
    return concerned.length > 0 && random.chance(0.7) ? random.pick(concerned) : random.pick(plan.nodes).id;
  }

  messages(scope: MessageFaultScope, room: number): ReturnType<Aim['messages']> {
    const { region, random, run } = this;
    const covers = (m: number): boolean =>
      (!scope.nodes && !scope.types) || mayStrikeMessage(scope, run.nameMessage(m));
    const message = region.message(covers);
    if (message === undefined) return undefined;
    const name = run.nameMessage(message);
    let names = [name];
    if (room > 1 && random.chance(0.45)) {
      // Redundancy hides single faults, so a burst takes part of a broadcast or of its replies, or a run of retries.
      const size = Math.min(MAX_BURST, random.chance(0.6) ? 2 : 2 + random.below(room - 1));
      const siblings = run.siblingsOf(message).filter(covers);
      if (siblings.length > 0 && random.chance(0.7))
        names.push(...random.some(siblings, size - 1).map((m) => run.nameMessage(m)));
      else names = Array.from({ length: size }, (_, i) => ({ ...name, nth: name.nth + i }));
    }
    const { messageAt, messageDelay, messageTo } = run.log;
    const undelayed = messageAt[message] - messageDelay[message];
    return { names, length: (range) => region.length(range, undelayed, messageTo[message], run.isDelayed(message)) };
  }

  promises(scope: PromiseFaultScope, room: number): ReturnType<Aim['promises']> {
    const { region, random, run } = this;
    const step =
      run.log.promises.size > 0 ? region.step((i) => Math.min(1, run.promisesOf(i, scope).length)) : undefined;
    if (step === undefined) return undefined;
    const { name, dueAt, isStalled } = random.pick(run.promisesOf(step, scope));
    // Retries hide single faults.
    const size = room > 1 && random.chance(0.45) ? Math.min(MAX_BURST, 2 + random.below(room - 1)) : 1;
    const names = Array.from({ length: size }, (_, i) => ({ ...name, nth: name.nth + i }));
    return { names, length: (range) => region.length(range, dueAt, run.log.stepNode[step], isStalled) };
  }

  length(range: Range, start: number, node: string): number {
    return this.region.length(range, start, this.plan.byId.get(node)!.index);
  }
}
