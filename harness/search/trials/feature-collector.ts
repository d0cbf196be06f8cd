import { hashText, mix } from '../../base/hash.ts';
import { fieldOf } from '../../base/plain.ts';
import type { Plan } from '../../model/plan.ts';
import type { World } from '../../model/world.ts';
import type { Fingerprint } from '../../checks/fingerprint.ts';
import type { Timer } from '../../world/due.ts';
import type { FaultLog } from '../../world/fault-log.ts';
import { type Judge, Watcher } from '../../world/hooks.ts';
import type { Step } from '../../world/step.ts';
import { DataTrack } from './data-signature.ts';
import { type Features, Tier } from './features.ts';
import type { Log } from './log.ts';
import { Milestones } from './milestones.ts';

/** Larger numbers in a context are mostly times and ids. */
const MAX_LEVEL = 100;

/** What the collector remembers of one node. */
class Track extends DataTrack {
  state = 0;
  /** The kind of its last step that changed anything. */
  lastKind = 0;
}

/**
 * Watches a run of the search. It gives each step a kind, which is the same for like steps at any node of a machine:
 * the transitions taken, what was sent, and what happened to the data. It notes kinds, pairs of kinds and combinations
 * of states as the run's features, and logs the run so that faults can be aimed at it.
 */
export class FeatureCollector extends Watcher {
  /** The sum of the hashes of all nodes' states, which is the same whichever node of a machine is in which state. */
  private combination = 0;
  private readonly tracks: (Track | undefined)[];
  private faultLog!: FaultLog;
  milestones: Milestones | undefined = undefined;

  constructor(
    private readonly plan: Plan,
    private readonly log: Log,
    private readonly features: Features,
    readonly fingerprint: Fingerprint | undefined,
  ) {
    super();
    this.tracks = plan.nodes.map(() => undefined);
    log.clear();
    features.beginRun();
  }

  override begin(judge: Judge, faultLog: FaultLog): void {
    this.faultLog = faultLog;
    const { milestones } = this.plan.system;
    this.milestones = milestones && new Milestones(milestones, judge);
  }

  override drew({ index }: Step, nth: number): void {
    this.log.addDraw(index, nth);
  }

  override timerSet(timer: Timer): void {
    this.log.addTimer(timer);
  }

  override stepped(step: Step, world: World): void {
    const { features } = this;
    const { target, sent, unsent } = step;
    const track = (this.tracks[target.index] ??= new Track());
    const state = step.after?.hash ?? 0;
    const restarted = step.kind === 'restart';
    const change = track.change(target.context, restarted);
    const stale = step.kind === 'message' ? track.staleness(step.event) : 0;
    // A step that takes no transition is known by the state that it leaves the node in, and a restart by both states.
    const taken =
      step.signature || state + (step.message?.typeKey ?? 0) + step.kind.length + (restarted ? 7 * track.state : 0);
    const meant = unsent.length === 0 ? sent : [...sent, ...unsent];
    const sends = meant.length === 0 ? 0 : meant[0].typeKey + 31 * meant[meant.length - 1].typeKey;
    const changed =
      track.changed || state !== track.state || step.childMoved || step.promises.length > 0 || step.isPacket;
    // A late reply may find its receiver in any state, and these would crowd out the kinds in which something happens.
    const isIgnored = !changed && step.kind === 'message' && step.signature === 0;
    const kind = isIgnored
      ? mix(target.planned.chart.hash, step.message!.typeKey)
      : mix((taken + sends) | 0, (change + stale) | 0);
    // Restarts and cut steps follow directly from a fault, so they are rare without being hard to reach.
    const anomalous = changed && !restarted && (stale !== 0 || track.regressed);
    step.isRare = features.note(restarted ? Tier.pair : Tier.step, kind, step.index);
    if (unsent.length > 0) features.note(Tier.pair, kind + Math.min(2, sent.length), step.index);
    if (changed || (stale !== 0 && !isIgnored))
      features.note(Tier.pair, Math.imul(track.lastKind, 0x9e3779b1) + kind, step.index);
    if (changed) {
      track.lastKind = kind;
      if (sent.length > 0) track.staleness(sent[0].event);
      if (sent.length > 1) track.staleness(sent[sent.length - 1].event);
      if (this.log.draws > 0 && this.faultLog.strikes.length === 0) this.noteLevels(step, track.changedKeys);
      if (anomalous) features.note(Tier.anomaly, kind, step.index);
    }
    if (state !== track.state) {
      // It matters which state the slow clock is in, and which the fast one.
      const pace = 5 + 2 * Math.sign(target.clock.rate - 1);
      this.combination = (this.combination + Math.imul(state - track.state, pace)) | 0;
      track.state = state;
      features.note(Tier.combination, this.combination, step.index);
    }
    if (this.milestones)
      for (const hash of this.milestones.advances(world)) this.features.note(Tier.milestone, hash, step.index);
    this.log.addStep(step, kind, changed, anomalous);
    this.fingerprint?.stepped(step);
  }

  private noteLevels({ target, index }: Step, keys: readonly string[]): void {
    for (const key of keys) {
      const value = fieldOf(target.context as object, key);
      const level = typeof value === 'string' || Array.isArray(value) ? value.length : (value as number);
      if (Number.isInteger(level) && Math.abs(level) <= MAX_LEVEL)
        this.features.note(Tier.level, mix(target.planned.chart.hash + hashText(key), level), index);
    }
  }
}
