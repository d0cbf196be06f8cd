import type { Plan } from '../scenario/plan.ts';
import { clamp, high, low } from '../scenario/range.ts';
import { crashEnds, mayStrikeMessage, mayStrikeNode } from '../schedule/admit.ts';
import type { Fault, PinnedLatency } from '../schedule/schedule.ts';
import type { Aim } from './aim.ts';
import type { Dice } from './dice.ts';
import type { Interest } from './interest.ts';
import type { Sites } from './sites.ts';

const P_RESTART = 0.22;
const P_OLD = 0.18;
const P_ALONE = 0.3;

export interface Race {
  readonly faults: readonly Fault[];
  readonly latencies?: readonly PinnedLatency[];
}

/** Changes that ask of one step what it owed to luck: to the order of arrivals, or to its node's memory. */
export class Races {
  constructor(
    private readonly plan: Plan,
    private readonly sites: Sites,
    private readonly interest: Interest,
    private readonly aim: Aim,
    private readonly dice: Dice,
  ) {}

  provoke(atAnchor: boolean): Race | undefined {
    const { aim, dice, sites } = this;
    const { stepMessage } = sites.log;
    const onAnchor = stepMessage[aim.anchor] >= 0 && atAnchor;
    const step = onAnchor ? aim.anchor : aim.step((i) => (stepMessage[i] >= 0 ? 1 : 0));
    if (step === undefined) return undefined;
    const choice = dice.fraction();
    if (choice < P_RESTART) return this.restartBefore(step);
    if (choice < P_RESTART + P_OLD) return this.olderBefore(step);
    if (choice < P_RESTART + P_OLD + P_ALONE) return this.leaveAlone(step);
    return dice.chance(0.5) ? this.swap(this.neighbour(step, -1), step) : this.swap(step, this.neighbour(step, 1));
  }

  /** A step of the same node that matters, in one direction; usually the nearest. */
  private neighbour(step: number, direction: 1 | -1): number | undefined {
    const { steps, stepNode } = this.sites.log;
    for (let i = step + direction; i >= 0 && i < steps; i += direction) {
      if (stepNode[i] === stepNode[step] && this.interest.matters[i] && this.dice.chance(0.7)) return i;
    }
    return undefined;
  }

  /** The delay that makes a message arrive at a time, if the fault model allows one. */
  private arriveAt(message: number, time: number): Fault[] {
    const { delay } = this.plan.faults;
    const { messageAt, messageDelay, messageStep } = this.sites.log;
    const name = this.sites.nameMessage(message);
    const by = Math.ceil(time - messageAt[message] + messageDelay[message]);
    if (!delay || name.nth === 0 || by > high(delay.by) || messageStep[message] >= this.sites.early) return [];
    return mayStrikeMessage(delay, name.from, name.to, name.type)
      ? [{ kind: 'delay', ...name, by: clamp(delay.by, by) }]
      : [];
  }

  /** Puts one step's message behind another step, by a delay or else by latencies alone. */
  private swap(first: number | undefined, second: number | undefined): Race | undefined {
    if (first === undefined || second === undefined) return undefined;
    const { stepMessage, stepAt, messageNth } = this.sites.log;
    const [overtaken, overtaking] = [stepMessage[first], stepMessage[second]];
    if (!(messageNth[overtaken] > 0)) return undefined;
    const faults = this.arriveAt(overtaken, stepAt[second] + 1);
    if (faults.length > 0) return { faults };
    const fast: PinnedLatency[] =
      messageNth[overtaking] > 0 ? [{ ...this.sites.nameMessage(overtaking), latency: 'min' }] : [];
    return { faults, latencies: [{ ...this.sites.nameMessage(overtaken), latency: 'max' }, ...fast] };
  }

  /** Makes one or two earlier messages of the same type arrive just ahead of a step, where they may pass for new. */
  private olderBefore(step: number): Race | undefined {
    const { dice, sites } = this;
    const { stepMessage, stepAt, messageTo, messageType, messageAt, messageStep } = sites.log;
    const own = stepMessage[step];
    const asked = messageStep[stepMessage[messageStep[own]]] ?? messageStep[own];
    const isOlder = (m: number): boolean =>
      messageTo[m] === messageTo[own] && messageType[m] === messageType[own] && messageStep[m] < asked;
    const older = dice.index(own, (m) => (isOlder(m) ? 1 / (1 + stepAt[step] - messageAt[m]) : 0));
    if (older === undefined) return undefined;
    const time = dice.chance(0.5) ? stepAt[asked] + 1 : stepAt[step];
    const faults = [older, ...dice.some(sites.fellowsOf(older), dice.below(2))].flatMap((m) => this.arriveAt(m, time));
    return faults.length > 0 ? { faults } : undefined;
  }

  /**
   * Takes away what could make up for a step. What its node was waiting to hear back from is cut off, or the node is
   * isolated or crashed afterwards, so that the others have to go on from what the step left them.
   */
  private leaveAlone(step: number): Race | undefined {
    const { plan, sites, dice, aim } = this;
    const { partition, crash, drop } = plan.faults;
    const { stepAt, stepNode, messageNth } = sites.log;
    const node = sites.nodeOf(step);
    const faults: Fault[] = [];
    let asking = step - 1;
    while (
      asking >= 0 &&
      !(stepNode[asking] === stepNode[step] && sites.sendsOf(asking) > 0 && this.interest.matters[asking])
    )
      asking--;
    const asked =
      asking < 0
        ? []
        : sites
            .sentBy(asking)
            .filter((m) => messageNth[m] > 0)
            .map((m) => sites.nameMessage(m));
    const unheard = dice.some(asked, dice.chance(0.5) ? asked.length - 1 || 1 : 1 + dice.below(asked.length));
    const choice = dice.fraction();
    if (partition && mayStrikeNode(partition, node) && choice < 0.6) {
      const early = unheard.length > 0 && choice < 0.35;
      const from = early ? asking : step;
      faults.push({
        kind: 'partition',
        nodes: [node],
        ...(early && {
          others: unheard.map(({ to }) => to),
          ...(partition.oneWay !== false && { oneWay: 'out' as const }),
        }),
        at: sites.nameStep(from, node),
        for: dice.chance(0.5) ? high(partition.for) : aim.length(partition.for, stepAt[from], stepNode[step]),
      });
    } else if (drop) faults.push(...unheard.map((name): Fault => ({ kind: 'drop', ...name })));
    if (crash && mayStrikeNode(crash, node) && dice.chance(0.4)) {
      const { downFor } = crashEnds(plan, node);
      faults.push({
        kind: 'crash',
        node,
        at: sites.nameStep(step, node),
        ...(downFor !== undefined && { downFor: dice.chance(0.5) ? high(downFor) : dice.bySize(downFor) }),
      });
    }
    return faults.length > 0 ? { faults } : undefined;
  }

  /** Restarts a node between a step and the one before, and holds back what it would miss meanwhile. */
  private restartBefore(step: number): Race | undefined {
    const { plan, sites, dice, interest } = this;
    const { steps, stepAt, stepNode, stepMessage } = sites.log;
    const node = sites.nodeOf(step);
    const previous = this.neighbour(step, -1);
    if (!plan.faults.crash || !mayStrikeNode(plan.faults.crash, node) || previous === undefined) return undefined;
    const { downFor: range } = crashEnds(plan, node);
    if (range === undefined) return undefined;
    const downFor = low(range);
    const back = stepAt[previous] + downFor;
    const missed = stepAt[step] <= back ? [step] : [];
    for (let i = previous + 1; i < steps && stepAt[i] <= back; i++) {
      if (
        i !== step &&
        stepNode[i] === stepNode[step] &&
        stepMessage[i] >= 0 &&
        interest.matters[i] &&
        dice.chance(0.5)
      )
        missed.push(i);
    }
    const delays = missed.flatMap((i, order) => this.arriveAt(stepMessage[i], back + 1 + order));
    return { faults: [{ kind: 'crash', node, at: sites.nameStep(previous, node), downFor }, ...delays] };
  }
}
