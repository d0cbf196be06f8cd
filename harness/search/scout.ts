import { mix } from '../hash.ts';
import type { Fingerprint } from '../trace/fingerprint.ts';
import type { Task } from '../world/task.ts';
import { Watcher } from '../world/watcher.ts';
import type { Features } from './features.ts';
import type { Log } from './log.ts';

/** What a step did, whichever node of that machine took it: its transitions, or else what it ignored, and what it sent. */
function classOf(step: Task): number {
  const { sent, signature } = step;
  const taken = signature === 0 ? mix(step.after?.hash ?? 0, step.typeKey + step.kind.length) : signature;
  return sent.length === 0 ? taken : (taken + sent[0].typeKey + 31 * sent[sent.length - 1].typeKey) | 0;
}

/** Watches a run of the search: notes what is new in it, and keeps the steps and timers that faults could be aimed at. */
export class Scout extends Watcher {
  /** The sum of the hashes of all nodes' states, which is the same whichever node of a kind is in which state. */
  private combination = 0;
  private readonly states: Int32Array;
  private readonly lastClasses: Int32Array;

  constructor(
    nodes: number,
    private readonly log: Log,
    private readonly features: Features,
    readonly fingerprint: Fingerprint | undefined,
  ) {
    super();
    this.states = new Int32Array(nodes);
    this.lastClasses = new Int32Array(nodes);
    log.clear();
    features.beginRun();
  }

  override timerSet(timer: Task): void {
    this.log.addTimer(timer);
  }

  override stepped(step: Task): void {
    const { features, states, lastClasses } = this;
    const { index } = step.target.planned;
    const kind = classOf(step);
    this.log.addStep(step, kind);
    features.step(kind);
    if (kind !== lastClasses[index]) {
      features.pair(kind, lastClasses[index]);
      lastClasses[index] = kind;
    }
    const state = step.after?.hash ?? 0;
    if (state !== states[index]) {
      this.combination = (this.combination + state - states[index]) | 0;
      states[index] = state;
      features.combination(this.combination);
    }
    this.fingerprint?.stepped(step);
  }
}
