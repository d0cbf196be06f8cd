import type { AnyEventObject } from 'xstate';
import type { Outcome, PageData, PageMachine, PageMessage, PageNode } from '../data.ts';
import { apply } from '../patch.ts';
import { type Moment, type Span, type Timeline, timelineOf } from './moments.ts';
import { time } from './numbers.ts';
import { countBefore } from './sorted.ts';

/** A node's context is kept after every so many of its steps, and patched forward from there. */
const CHECKPOINT = 128;

interface History {
  readonly node: PageNode;
  readonly steps: number[];
  readonly checkpoints: unknown[];
}

/** Answers questions about the run. */
export class Run {
  readonly timeline: Timeline;
  private readonly histories = new Map<string, History>();
  private readonly sends = new Map<number, PageMessage[]>();

  constructor(readonly data: PageData) {
    this.timeline = timelineOf(data);
    for (const node of data.nodes) {
      this.histories.set(node.id, { node, steps: [], checkpoints: [data.machines[node.machine].context] });
    }
    data.steps.forEach(({ node }, index) => this.histories.get(node)!.steps.push(index));
    for (const message of data.messages) {
      const earlier = this.sends.get(message.sentBy);
      if (earlier) earlier.push(message);
      else this.sends.set(message.sentBy, [message]);
    }
  }

  /** What a step sent, and the duplicates that the network made of it. */
  sentBy(step: number): readonly PageMessage[] {
    return this.sends.get(step) ?? [];
  }

  sender({ sentBy }: PageMessage): string {
    return this.data.steps[sentBy].node;
  }

  received(step: number): PageMessage | undefined {
    return this.data.messages[this.data.steps[step].message ?? -1];
  }

  event(step: number): AnyEventObject {
    return this.data.steps[step].event ?? this.received(step)!.event;
  }

  outcome(step: number): Outcome {
    return this.data.outcomes[this.data.steps[step].outcome];
  }

  machine(node: string): PageMachine {
    return this.data.machines[this.histories.get(node)!.node.machine];
  }

  /** The node's last step up to and including `step`. */
  lastStep(node: string, step: number): number | undefined {
    const { steps } = this.histories.get(node)!;
    return steps[countBefore(steps, (own) => own <= step) - 1];
  }

  /** The node's innermost active states after `step`; none before it starts. */
  leaves(node: string, step: number): string[] {
    const last = this.lastStep(node, step);
    return last === undefined ? [] : this.outcome(last).state.split(' + ').filter(Boolean);
  }

  /** The innermost states that a step entered. */
  entered(step: number): string[] {
    const { node, kind } = this.data.steps[step];
    const before = kind === 'restart' ? [] : this.leaves(node, step - 1);
    return this.leaves(node, step).filter((leaf) => !before.includes(leaf));
  }

  context(node: string, step: number): unknown {
    const { steps, checkpoints } = this.histories.get(node)!;
    const taken = countBefore(steps, (own) => own <= step);
    if (taken === 0) return undefined;
    const nearest = Math.min(Math.floor(taken / CHECKPOINT), checkpoints.length - 1);
    let context = checkpoints[nearest];
    for (let i = nearest * CHECKPOINT; i < taken; i++) {
      context = apply(context, this.data.steps[steps[i]].patch);
      if (i + 1 === checkpoints.length * CHECKPOINT) checkpoints.push(context);
    }
    return context;
  }

  /** The lasting faults that a node is under. */
  troubles(node: string, { index }: Moment): Span[] {
    return this.timeline.spans.filter(({ nodes, from, to }) => from <= index && index < to && nodes.includes(node));
  }

  /** What the node's own clock showed at its last step up to a moment, in words; nothing if it shows the usual time. */
  clock(node: string, { step }: Moment): string | undefined {
    const { skew, at } = this.data.steps[this.lastStep(node, step) ?? -1] ?? {};
    if (skew === undefined) return undefined;
    const reading = this.data.startDate + at + skew;
    // A `clockOffset` is either a date or a small number.
    return Math.abs(skew) < reading
      ? `its own clock is ${time(Math.abs(skew))} ${skew > 0 ? 'ahead' : 'behind'}`
      : `its own clock showed ${time(reading)} at its last step`;
  }
}
