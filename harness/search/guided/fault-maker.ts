import { low } from '../../base/range.ts';
import { crashEnds, mayStrikeMessage, mayStrikeNode } from '../../faults/admit.ts';
import type { CrashFault, Fault, FaultKind, MessageFault, Moment, PinnedLatency } from '../../model/schedule.ts';
import type { FaultScope, MessageFaultScope } from '../../model/system.ts';
import type { Machines } from '../../model/world.ts';
import type { Scene } from './aim.ts';

const MAX_BURST = 20;
/** How much likelier a step with several sends is to be struck. */
const BROADCAST = 2.5;

/** Where and when a fault strikes a node. */
interface Blow {
  readonly step: number;
  readonly node: string;
  readonly at: Moment;
  readonly time: number;
}

/** Makes faults of each kind for a run that has been seen. A method returns none if the run has no place for it. */
export class FaultMaker {
  constructor(private readonly scene: Scene) {}

  /** One fault of a kind, or a burst of up to `room`. */
  faults(kind: FaultKind, room: number): Fault[] {
    if (kind === 'drop' || kind === 'duplicate' || kind === 'delay') return this.onMessages(kind, room);
    if (kind === 'drift') return this.drift(room);
    const blow = this.blow(this.scene.plan.faults[kind]!, kind === 'crash' ? 0.1 : 0.35);
    if (!blow) return [];
    if (kind === 'crash') return this.crash(blow, room);
    const { node, at, time } = blow;
    const length = this.scene.aim.length(this.scene.plan.faults[kind]!.for, time, this.indexOf(node));
    if (kind === 'partition') return [{ kind, ...this.sides(blow), at, for: length }];
    const by = kind === 'suspect' && this.scene.random.chance(0.5) ? this.another(blow) : node;
    return [{ kind, node, ...(by !== node && { by }), at, for: length }];
  }

  /** Makes a few messages as fast or as slow as they may be, which reorders them without a fault. */
  latencies(): PinnedLatency[] {
    const { aim, random, sites } = this.scene;
    const messages = Array.from({ length: 1 + random.below(4) }, () => aim.message(() => true));
    return messages
      .filter((m) => m !== undefined)
      .map((m) => ({ ...sites.nameMessage(m), latency: random.chance(0.5) ? 'min' : 'max' }));
  }

  private indexOf(id: string): number {
    return this.scene.plan.byId.get(id)!.index;
  }

  private inScope(scope: FaultScope<Machines>): readonly string[] {
    return scope.nodes ?? this.scene.plan.nodes.map(({ id }) => id);
  }

  private covers(scope: MessageFaultScope<Machines>, message: number): boolean {
    if (!scope.nodes && !scope.types) return true;
    const { from, to, type } = this.scene.sites.nameMessage(message);
    return mayStrikeMessage(scope, from, to, type);
  }

  private onMessages(kind: MessageFault['kind'], room: number): MessageFault[] {
    const { aim, random, plan, sites } = this.scene;
    const scope = plan.faults[kind]!;
    const message = aim.message((m) => this.covers(scope, m));
    if (message === undefined) return [];
    const name = sites.nameMessage(message);
    let names = [name];
    if (room > 1 && random.chance(0.45)) {
      // Redundancy hides single faults, so a burst takes part of a broadcast or of its replies, or a run of retries.
      const size = Math.min(MAX_BURST, random.chance(0.6) ? 2 : 2 + random.below(room - 1));
      const fellows = sites.fellowsOf(message).filter((m) => this.covers(scope, m));
      if (fellows.length > 0 && random.chance(0.7))
        names.push(...random.some(fellows, size - 1).map((m) => sites.nameMessage(m)));
      else names = Array.from({ length: size }, (_, i) => ({ ...name, nth: name.nth + i }));
    }
    if (kind !== 'delay') return names.map((each) => ({ kind, ...each }));
    const { messageAt, messageDelay, messageTo } = sites.log;
    const by = aim.length(
      plan.faults.delay!.by,
      messageAt[message] - messageDelay[message],
      messageTo[message],
      messageDelay[message] > 0,
    );
    return names.map((each) => ({ kind, ...each, by }));
  }

  private drift(room: number): Fault[] {
    const { random } = this.scene;
    const scope = this.scene.plan.faults.drift!;
    return random.some(this.inScope(scope), Math.min(room, 1 + random.below(3))).map((node) => ({
      kind: 'drift',
      node,
      rate: scope.rate * random.pick([-1, 1]) * (random.chance(0.8) ? 1 : random.fraction()),
    }));
  }

  /** Mostly the victim is the node that takes the step; otherwise it is one that the step concerns, or any. */
  private blow(scope: FaultScope<Machines>, justBefore: number): Blow | undefined {
    const { aim, random, plan, sites } = this.scene;
    const own = random.chance(0.8);
    const step = aim.step((i) =>
      own && scope.nodes && !mayStrikeNode(scope, sites.nodeOf(i)) ? 0 : sites.sendsOf(i) > 1 ? 1 : 1 / BROADCAST,
    );
    if (step === undefined || scope.nodes?.length === 0) return undefined;
    const concerned = own ? [] : sites.concernedBy(step).filter((id) => mayStrikeNode(scope, id));
    const node = own
      ? sites.nodeOf(step)
      : random.pick(concerned.length > 0 && random.chance(0.7) ? concerned : this.inScope(scope));
    const stepAt = sites.log.stepAt[step];
    const choice = random.fraction();
    if (choice > justBefore + 0.08) return { step, node, at: sites.nameStep(step, node), time: stepAt };
    const later = (): number =>
      Math.ceil(stepAt) + random.bySize([0, Math.max(0, Math.floor(plan.until - stepAt - 1))]);
    const time = choice < justBefore ? Math.max(0, Math.ceil(stepAt - 1)) : later();
    return { step, node, at: time, time };
  }

  private crash({ step, node, at, time }: Blow, room: number): Fault[] {
    const { aim, random, plan, sites } = this.scene;
    const crashOf = (victim: string, moment: Moment): CrashFault => {
      const { downFor: range, forever } = crashEnds(plan, victim);
      const crash = { kind: 'crash', node: victim, at: moment } as const;
      if (range === undefined || (forever && random.chance(0.3))) return crash;
      // A quick restart is the hardest test of what a node remembers, since nobody else has noticed anything.
      return { ...crash, downFor: random.chance(0.4) ? low(range) : aim.length(range, time, this.indexOf(victim)) };
    };
    const receivers = [...new Set(sites.concernedBy(step))].filter((id) => mayStrikeNode(plan.faults.crash!, id));
    if (room > 1 && receivers.length > 1 && random.chance(0.12)) {
      const victims = random.some(receivers, Math.min(MAX_BURST, random.chance(0.6) ? room : 2));
      return victims.map((victim) => crashOf(victim, sites.nameStep(step, victim)));
    }
    const crash = crashOf(node, at);
    const sent = typeof at !== 'number' && node === sites.nodeOf(step) ? sites.sendsOf(step) : 0;
    // A broadcast that reaches only some is the likeliest to do harm.
    const sends = sent > 1 && random.chance(0.5) ? random.bySize([1, sent - 1]) : random.below(sent + 1);
    return [sends < sent ? { ...crash, sends } : crash];
  }

  private another({ step }: Blow): string {
    const concerned = this.scene.sites.concernedBy(step);
    return concerned.length > 0 && this.scene.random.chance(0.7)
      ? this.scene.random.pick(concerned)
      : this.scene.random.pick(this.scene.plan.nodes).id;
  }

  /** The victim alone, or with some of those it talks to, or cut off from only some of them. */
  private sides(blow: Blow): { nodes: string[]; others?: string[]; oneWay?: 'out' | 'in' } {
    const { random } = this.scene;
    const scope = this.scene.plan.faults.partition!;
    const peers = [...new Set([this.another(blow), ...(random.chance(0.5) ? [this.another(blow)] : [])])].filter(
      (id) => id !== blow.node,
    );
    const shape = peers.length === 0 ? 1 : random.fraction();
    return {
      nodes: [blow.node, ...(shape < 0.25 ? peers.filter((id) => mayStrikeNode(scope, id)) : [])],
      ...(shape >= 0.25 && shape < 0.5 && { others: peers }),
      ...(scope.oneWay !== false && random.chance(0.3) && { oneWay: random.pick(['out', 'in'] as const) }),
    };
  }
}
