import { hashText, mix } from '../../base/hash.ts';
import type { Transition } from '../../model/outline.ts';
import type { Plan } from '../../model/plan.ts';
import type { World } from '../../model/world.ts';
import type { Fingerprint } from '../../checks/fingerprint.ts';
import type { Timer } from '../../world/due.ts';
import { type Judge, Watcher } from '../../world/hooks.ts';
import type { Step } from '../../world/step.ts';
import { DataTrack } from './data-signature.ts';
import { type Features, Tier } from './features.ts';
import type { Log } from './log.ts';
import { Milestones } from './milestones.ts';

/** A transition counts as another feature each time that a run takes it, up to so many times. */
const MAX_TIMES = 12;

/** What the collector remembers of one node. */
class Track extends DataTrack {
  state = 0;
}

/**
 * Watches a run of the search. It gives each step a kind, which is the same for like steps at any node of a machine:
 * the transitions taken, what was sent, and what happened to the data. It notes those kinds and the scenario's milestones
 * as the run's features, and logs the run so that faults can be aimed at it.
 */
export class FeatureCollector extends Watcher {
  private readonly tracks: (Track | undefined)[];
  /** By the hash of a transition: how often it has been taken. */
  private times: Map<number, number> | undefined = undefined;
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

  override begin(judge: Judge): void {
    const { milestones } = this.plan.system;
    this.milestones = milestones && new Milestones(milestones, judge);
  }

  /** A generated workload is aimed at those that no run has taken, and builds on a run that takes one more often. */
  override took({ hash }: Transition): void {
    if (this.plan.generated.length === 0) return;
    const times = (this.times ??= new Map<number, number>()).get(hash) ?? 0;
    this.times.set(hash, times + 1);
    if (times === 0) this.features.note(Tier.step, hash, this.log.steps);
    else if (times < MAX_TIMES) this.features.note(Tier.repeat, mix(hash, times), this.log.steps);
  }

  override drew({ index }: Step, nth: number): void {
    this.log.addDraw(index, nth);
  }

  override timerSet(timer: Timer): void {
    this.log.addTimer(timer);
  }

  override stepped(step: Step, world: World): void {
    const { features, log } = this;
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
    const effects =
      step.effects.length === 0 ? 0 : step.effects.reduce((all, { name }) => all | (1 << hashText(name)), 0);
    const changed =
      effects !== 0 ||
      track.changed ||
      state !== track.state ||
      step.childMoved ||
      step.promises.length > 0 ||
      step.isPacket;
    // A late reply may find its receiver in any state, and these would crowd out the kinds in which something happens.
    const isIgnored = !changed && step.kind === 'message' && step.signature === 0;
    const kind = isIgnored
      ? mix(target.planned.chart.hash, step.message!.typeKey)
      : mix((taken + sends + effects) | 0, (change + stale) | 0);
    // A restart follows directly from a fault, so its kind is rare without being hard to reach.
    step.isRare = !restarted && features.note(Tier.step, kind, step.index);
    track.state = state;
    if (changed && sent.length > 0) track.staleness(sent[0].event);
    if (changed && sent.length > 1) track.staleness(sent[sent.length - 1].event);
    if (this.milestones) {
      for (const hash of this.milestones.advances(world)) {
        features.note(Tier.milestone, hash, step.index);
        log.lastMilestone = step.index;
      }
    }
    log.addStep(step, kind, changed);
    this.fingerprint?.stepped(step);
  }
}
