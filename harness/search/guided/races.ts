import { clamp, high, low } from '../../base/range.ts';
import { crashEnds } from '../../faults/crash.ts';
import { mayStrikeMessage, mayStrikeNode } from '../../faults/scope.ts';
import type { Fault } from '../../model/fault.ts';
import type { PinnedLatency } from '../../model/schedule.ts';
import { abandon } from './abandon.ts';
import type { Scene } from './places.ts';

export interface Race {
  readonly faults: readonly Fault[];
  readonly latencies?: readonly PinnedLatency[];
}

/** Changes that ask of one step what it owed to luck: to the order of arrivals, or to its node's memory. */
export class Races {
  constructor(private readonly scene: Scene) {}

  provoke(atAnchor: boolean): Race | undefined {
    const { places, random, sites } = this.scene;
    const step = atAnchor ? places.anchor : places.step(() => 1);
    if (step === undefined || step >= sites.early) return undefined;
    const choice = random.fraction();
    if (choice < 0.34) return { faults: abandon(this.scene, step) };
    if (choice < 0.55) return this.restartBefore(step);
    if (sites.log.stepMessage[step] < 0) return this.swap(this.neighbour(step, -1), step);
    if (choice < 0.72) return this.olderBefore(step);
    return choice < 0.86 ? this.swap(this.neighbour(step, -1), step) : this.swap(step, this.neighbour(step, 1));
  }

  /** A step of the same node that matters, in one direction; usually the nearest. */
  private neighbour(step: number, direction: 1 | -1): number | undefined {
    const { steps, stepNode } = this.scene.sites.log;
    for (let i = step + direction; i >= 0 && i < steps; i += direction) {
      if (stepNode[i] === stepNode[step] && this.scene.interest.matters[i] && this.scene.random.chance(0.7)) return i;
    }
    return undefined;
  }

  /** The delay that makes a message arrive at a time, if the fault model allows one. */
  private arriveAt(message: number, time: number): Fault[] {
    const { delay } = this.scene.plan.faults;
    const { messageAt, messageDelay, messageStep } = this.scene.sites.log;
    const name = this.scene.sites.nameMessage(message);
    const by = Math.ceil(time - messageAt[message] + messageDelay[message]);
    if (!delay || name.nth === 0 || by > high(delay.by) || messageStep[message] >= this.scene.sites.early) return [];
    return mayStrikeMessage(delay, name) ? [{ kind: 'delay', ...name, by: clamp(delay.by, by) }] : [];
  }

  /** Puts one step's message behind another step, by a delay or else by latencies alone. */
  private swap(first: number | undefined, second: number | undefined): Race | undefined {
    if (first === undefined || second === undefined) return undefined;
    const { stepMessage, stepAt, messageNth } = this.scene.sites.log;
    const [overtaken, overtaking] = [stepMessage[first], stepMessage[second]];
    if (!(messageNth[overtaken] > 0)) return undefined;
    const faults = this.arriveAt(overtaken, stepAt[second] + 1);
    if (faults.length > 0) return { faults };
    const fast: PinnedLatency[] =
      messageNth[overtaking] > 0 ? [{ ...this.scene.sites.nameMessage(overtaking), latency: 'min' }] : [];
    return { faults, latencies: [{ ...this.scene.sites.nameMessage(overtaken), latency: 'max' }, ...fast] };
  }

  /** Makes one or two earlier messages of the same type arrive just ahead of a step, where they may pass for new. */
  private olderBefore(step: number): Race | undefined {
    const { random, sites } = this.scene;
    const { stepMessage, stepAt, messageTo, messageType, messageAt, messageStep } = sites.log;
    const own = stepMessage[step];
    const asked = messageStep[stepMessage[messageStep[own]]] ?? messageStep[own];
    const isOlder = (m: number): boolean =>
      messageTo[m] === messageTo[own] && messageType[m] === messageType[own] && messageStep[m] < asked;
    const older = random.index(own, (m) => (isOlder(m) ? 1 / (1 + stepAt[step] - messageAt[m]) : 0));
    if (older === undefined) return undefined;
    const time = random.chance(0.5) ? stepAt[asked] + 1 : stepAt[step];
    const faults = [older, ...random.some(sites.fellowsOf(older), random.below(2))].flatMap((m) =>
      this.arriveAt(m, time),
    );
    return faults.length > 0 ? { faults } : undefined;
  }

  /** Restarts a node between a step and the one before, and holds back what it would miss meanwhile. */
  private restartBefore(step: number): Race | undefined {
    const { plan, sites, random, interest } = this.scene;
    const { steps, stepAt, stepNode, stepMessage } = sites.log;
    const node = sites.nodeOf(step);
    const previous = this.neighbour(step, -1);
    if (!plan.faults.crash || !mayStrikeNode(plan.faults.crash, node) || previous === undefined) return undefined;
    const { downFor: range } = crashEnds(plan.faults.crash, node);
    if (range === undefined) return undefined;
    const downFor = low(range);
    const back = stepAt[previous] + downFor;
    const missed = stepAt[step] <= back && stepMessage[step] >= 0 ? [step] : [];
    for (let i = previous + 1; i < steps && stepAt[i] <= back; i++) {
      if (
        i !== step &&
        stepNode[i] === stepNode[step] &&
        stepMessage[i] >= 0 &&
        interest.matters[i] &&
        random.chance(0.5)
      )
        missed.push(i);
    }
    const delays = missed.flatMap((i, order) => this.arriveAt(stepMessage[i], back + 1 + order));
    return { faults: [{ kind: 'crash', node, at: sites.nameStep(previous, node), downFor }, ...delays] };
  }
}
