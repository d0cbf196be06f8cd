import { Read, type Reads } from '../../checks/reads.ts';
import type { Plan } from '../../model/plan.ts';
import type { StepView } from '../../model/world.ts';
import { type StandIn, tryKeyOf } from '../nodes/key.ts';
import type { Outcome } from '../nodes/local.ts';

/** A step as properties see it. Equal ones are one object, whichever states they are taken in. */
export interface SeenStep {
  /** From 1. */
  readonly id: number;
  readonly node: number;
  readonly view: StepView;
}

export class Steps {
  private readonly byKey = new Map<string, SeenStep>();
  private count = 0;

  constructor(
    private readonly plan: Plan,
    private readonly reads: Reads,
    private readonly standIn: StandIn,
  ) {}

  /** Stands for every message that a node ignores. What would tell them apart cannot be read. */
  idle(node: number): SeenStep {
    const unknown = (): never => {
      throw new Error('It depends on the message.');
    };
    const view: StepView = {
      kind: 'message',
      node: this.plan.nodes[node].id,
      sent: [],
      emitted: [],
      get event() {
        return unknown();
      },
      get from() {
        return unknown();
      },
    };
    return { id: ++this.count, node, view };
  }

  /** It is shown with only its first `sends` messages, and its first `emits` events. */
  of(outcome: Outcome, sends = Infinity, emits = Infinity): SeenStep | undefined {
    const { step, act, from } = outcome;
    if (!step) return undefined;
    const emitted = step.emitted.slice(0, emits);
    const mail = outcome.sent.slice(0, sends);
    const cause = act.trigger.event ? act.trigger.key : step.event;
    const key = tryKeyOf([from.node, step.kind, cause, emitted, mail.map((sent) => sent.key)], this.standIn);
    const known = key === undefined ? undefined : this.byKey.get(key);
    if (known) return known;
    const { reads } = this;
    const sent = mail.map(({ to, event }) => ({ from: step.node, to: this.plan.nodes[to].id, event }));
    const view: StepView = {
      ...step,
      emitted,
      get sent() {
        reads.flags |= Read.sent;
        return sent;
      },
    };
    const seen = { id: ++this.count, node: from.node, view };
    if (key !== undefined) this.byKey.set(key, seen);
    return seen;
  }
}
