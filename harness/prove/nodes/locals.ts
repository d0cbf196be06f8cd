// The states of each node, and what each trigger does in each. User code runs here, once for each pair, and the search
// itself only looks the answers up.

import { InputError } from '../../base/errors.ts';
import { eventLabel } from '../../base/event-label.ts';
import { standingOf } from '../../checks/stuck/standing.ts';
import type { Plan } from '../../model/plan.ts';
import { urgentAmong, waitsForTimer } from '../../schedulers/rules.ts';
import { timed } from '../../run/watchdog.ts';
import { isOpenTo } from '../../world/chosen-events.ts';
import type { Message } from '../../world/due.ts';
import type { SimNode } from '../../world/node.ts';
import { type Refinements, StartOver } from '../refinements.ts';
import { Describer, type Description } from './describe.ts';
import { Local, type LocalView, type Outcome, type Phase } from './local.ts';
import type { MessageTable } from './message-table.ts';
import { Restorer } from './restorer.ts';
import { type Effects, refusal, type Stepper } from './stepper.ts';
import { type Act, type CrashEnd, type Mail, type Trigger, triggerAt } from './trigger.ts';
import { sitesAfter, Variations } from './variations.ts';
import { waitsAfter, waitsBefore, waitsIn } from './waits.ts';

const MAX_OUTCOMES = 10_000;
/** Steps are repeated from the start of their node, to see that they do the same: so many, and then a share of all. */
const REPEATED_STEPS = 2000;
const REPEATED_SHARE = 0.1;
/** So many of the first outcomes are repeated once more at the end, when shared variables would have changed. */
const REPEATED_AT_END = 300;
/** To load a node's modules anew counts as so many steps. */
const STEPS_OF_A_LOAD = 100;

const NONE: readonly never[] = [];
const CHILDLESS = {
  output: undefined,
  error: undefined,
  hidden: undefined,
  child: () => undefined,
  children: () => NONE,
};

/** Stands for whatever a step has made that cannot be seen. What went before a crash counts only if the restart gets it. */
function historyOf(from: Local, { trigger, decisions }: Act): string {
  return `${from.remains ?? from.id} ${trigger.key} ${decisions.join()}`;
}

export class Locals {
  /** By node. The first of each is that before it starts. */
  readonly all: Local[][];
  /** By node id: what it has had whose state cannot be seen. */
  readonly hidden = new Map<string, string>();
  /** Whether a step has drawn random bytes, which have one value each. */
  hasMadeIds = false;
  /** The id of a node whose random numbers have more options than the values that are tried take. */
  undersampled: string | undefined = undefined;
  readonly describer: Describer;
  private readonly byKey: Map<string, Local>[];
  private readonly restorer: Restorer;
  private readonly variations: Variations;
  private readonly first: Outcome[] = [];
  private repeated = 0;
  private passed = 0;

  constructor(
    private readonly plan: Plan,
    readonly stepper: Stepper,
    private readonly messageTable: MessageTable,
    private readonly refinements: Refinements,
  ) {
    this.all = plan.nodes.map(({ index }) => [new Local(0, index, '', 'unstarted', 0)]);
    this.byKey = plan.nodes.map(() => new Map<string, Local>());
    this.describer = new Describer(stepper, messageTable, refinements);
    this.restorer = new Restorer(stepper);
    this.variations = new Variations(stepper, this.restorer, this.describer, refinements.dependence);
  }

  /** All that a trigger may do to a node, with `crash` if that is to end its step. */
  outcomes(from: Local, trigger: Trigger, crash?: CrashEnd): Outcome[] {
    let known = from.outcomes.get(trigger);
    if (!known) from.outcomes.set(trigger, (known = {}));
    return (known[crash ?? 'up'] ??= this.tryAll(from, trigger, crash));
  }

  private tryAll(from: Local, trigger: Trigger, crash: CrashEnd | undefined): Outcome[] {
    const outcomes: Outcome[] = [];
    const untried: (readonly number[])[] = [NONE];
    let site: string | undefined;
    for (const decisions of untried) {
      const [outcome, effects] = this.attempt(from, { trigger, decisions, crash });
      const met = effects.decisions;
      this.variations.test(outcome, effects);
      outcomes.push(outcome);
      site ??= effects.sites.find((one) => !this.refinements.dependence.idSites.has(one));
      for (let place = decisions.length; place < met.length; place++) {
        const before = Array.from({ length: place }, (_, index) => decisions[index] ?? 0);
        const { options } = met[place];
        for (let option = 1; option < options; option++) untried.push([...before, (option + 0.5) / options]);
      }
      if (untried.length > MAX_OUTCOMES)
        throw refusal(this.plan.nodes[from.node].id, `one of its steps can go over ${MAX_OUTCOMES} ways`);
      const load = this.stepper.loads.isAnew(from.node) ? STEPS_OF_A_LOAD : 0;
      if (this.first.length * (1 + load) < REPEATED_AT_END) this.first.push(outcome);
      const cost = load + from.depth + 1;
      if (this.repeated + cost > REPEATED_STEPS + REPEATED_SHARE * this.stepper.steps) continue;
      this.repeated += cost;
      this.repeat(outcome);
    }
    if (site && !crash && !this.undersampled && outcomes.every(({ failure }) => !failure))
      if (this.variations.missesOption(outcomes, site)) this.undersampled = this.plan.nodes[from.node].id;
    return outcomes;
  }

  /** Whether a random number that is not tried may take a step to a state, or to messages, that no tried one does. */
  mayGoOtherwise(outcome: Outcome): boolean {
    return this.variations.mayGoOtherwise(outcome, this.outcomes(outcome.from, outcome.act.trigger));
  }

  /** Hands the nodes over to someone else, as they are before they start. */
  resetAll(): void {
    for (const node of this.stepper.nodes) {
      this.stepper.reset(node);
      this.restorer.leave(node);
    }
  }

  repeatFirst(): void {
    for (const outcome of this.first) this.repeat(outcome);
  }

  private repeat({ from, act, next, sent, step, failure }: Outcome): void {
    if (failure) return;
    const [again] = this.attempt(from, act, true);
    if (again.next === next && again.sent.length === sent.length && again.sent.every((mail, i) => mail === sent[i]))
      return;
    throw new InputError(
      `Node "${this.plan.nodes[from.node].id}" is not deterministic: from one state, it handles ` +
        `${eventLabel(step?.event.type ?? 'a crash')} in two ways. Look for state that is kept outside any module, as in a file or process.env.`,
    );
  }

  private attempt(from: Local, act: Act, fromStart = false): [Outcome, Effects] {
    const { stepper, describer, restorer, refinements } = this;
    const node = stepper.nodes[from.node];
    restorer.goTo(from, fromStart);
    restorer.leave(node);
    const before = waitsBefore(stepper, node);
    const mayTake = !act.trigger.chosen || isOpenTo(node, act.trigger.event!.type);
    const name = (): string => [node.id, from.key, act.trigger.key, ...act.decisions].join(' ');
    const isStuck = refinements.stuck.size > 0 && refinements.stuck.has(name());
    const effects = timed(
      () => stepper.perform(node, act, isStuck),
      () => refinements.stuck.add(name()),
    );
    if (from.base && describer.keyOfSaved(from.base.saved!) !== from.base.savedKey) {
      refinements.mutating.add(node.index);
      throw new StartOver();
    }
    const { step, failure, decisions, rejects, covered } = effects;
    this.hasMadeIds ||= node.byteDraws > 0;
    const description = failure || !step ? undefined : describer.describe(node);
    const { watching, ...watches } = this.watchesAfter(from, effects);
    const next = failure
      ? from
      : act.crash && !node.up
        ? this.crashed(from, act, node, description, effects)
        : description
          ? this.stepped(from, act, node, description, watching, effects)
          : from;
    const take = (message: Message, place: number): Mail =>
      this.messageTable.take(message, () => `${historyOf(from, act)} ${place}`);
    const outcome: Outcome = {
      from,
      act,
      next,
      sent: step && step.sent.length > 0 ? step.sent.map(take) : NONE,
      waits: failure || next.phase === 'gone' ? NONE : waitsAfter(stepper, node, before, effects.step),
      passing: failure || effects.passing.length === 0 ? NONE : this.passingOf(from, act, node, effects),
      step: step && {
        kind: step.kind,
        node: node.id,
        event: act.trigger.event ?? stepper.constants.copy(step.event),
        from: step.from,
        emitted: step.emitted.length > 0 ? stepper.constants.copy(step.emitted) : NONE,
      },
      failure,
      chosen: decisions.length > 0 ? decisions.map(({ chosen }) => chosen) : NONE,
      isSampled: effects.sites.length > 0,
      rejects,
      isRefused: !mayTake || (!failure && decisions.length === 0 && step?.isRefused === true),
      ...watches,
      covered,
      promises: step && step.promises.length > 0 ? step.promises.flatMap(({ names }) => names) : NONE,
    };
    // Properties have been given the very objects, which a later step of these actors could change.
    if (step && stepper.constants.settle([!act.trigger.event && step.event, step.emitted])) restorer.leave(node);
    return [outcome, effects];
  }

  private passingOf(from: Local, act: Act, node: SimNode, { passing }: Effects): Outcome['passing'] {
    return passing.map((soFar, index) => {
      const halted = { ...act, crash: undefined, haltsAt: index + 1 };
      return { ...soFar, local: new Local(-++this.passed, node.index, '', 'up', node.incarnation, from, halted) };
    });
  }

  private watchesAfter(
    from: Local,
    { requests }: Effects,
  ): Record<'watching' | 'watched' | 'unwatched', readonly number[]> {
    if (requests.length === 0) return { watching: from.watched, watched: NONE, unwatched: NONE };
    const watching = new Set(from.watched);
    const ended = new Set<number>();
    for (const { type, node } of requests) {
      const { index } = this.plan.byId.get(node)!;
      if (type === 'WATCH') watching.add(index);
      else if (watching.delete(index) && from.watched.includes(index)) ended.add(index);
    }
    const watched = [...watching].filter((index) => ended.has(index) || !from.watched.includes(index));
    return { watching: [...watching].sort((a, b) => a - b), watched, unwatched: [...ended] };
  }

  /** The state with a key, and whether it is new. */
  private find(from: Local, act: Act, node: SimNode, phase: Phase, text: string, sessions: string): [Local, boolean] {
    const { countsStarts, dependence } = this.refinements;
    const { machine } = node.planned.spec;
    const drawn = this.stepper.samples.drawnBy(node).join();
    const counted = dependence.sessions.get(machine) === 'counted' ? sessions : '';
    const key = `${phase} ${countsStarts ? node.incarnation : ''} ${drawn} ${counted} ${text}`;
    const known = this.byKey[node.index].get(key);
    if (known && known.sessions !== sessions && !dependence.sessions.has(machine)) {
      dependence.sessions.set(machine, 'tested');
      throw new StartOver();
    }
    if (known) return [known, false];
    const local = new Local(this.all[node.index].length, node.index, key, phase, node.incarnation, from, act);
    this.all[node.index].push(local);
    this.byKey[node.index].set(key, local);
    Object.assign(local, { base: from.base, drawn, sessions });
    return [local, true];
  }

  private crashed(from: Local, act: Act, node: SimNode, after: Description | undefined, effects: Effects): Local {
    const isUndone = !after || (node.planned.spec.sendsBeforePersisting && from.phase === 'up');
    const { actors, sessions } = isUndone ? from : after;
    const [remains, isSeen] = this.describer.describeRemains(node);
    const isWhole = isSeen && (isUndone ? !from.isUnseen : !after.isUnseen);
    // After a step that is undone, its context is a copy.
    const text = `${actors} ${this.describer.seenOf(node.context)} ${remains} ${isWhole ? '' : historyOf(from, act)}`;
    const [local, isNew] = this.find(from, act, node, act.crash === 'restart' ? 'down' : 'gone', text, sessions);
    if (!isNew) return local;
    local.waits = waitsIn(local.phase === 'down' ? (node.remains?.timers ?? []) : [], []);
    if (isSeen && typeof node.planned.spec.restart !== 'function') local.remains = `(${local.drawn} ${remains})`;
    if (!isWhole) local.sites = sitesAfter(from, effects);
    this.restorer.arrive(local, false);
    return local;
  }

  /** Whether an event has passed a node by, so that not even what cannot be seen of it has changed. */
  private isIgnored(from: Local, act: Act, node: SimNode, after: Description, effects: Effects): boolean {
    const { step, covered, requests } = effects;
    if (!node.planned.chart.isMachine || !act.trigger.event || step!.message?.child) return false;
    // A guard or a subscriber runs even if no transition is taken.
    if (after.isUnseen || after.hasSubscribers || [...node.life!.process.activity].length > 0) return false;
    const isSame = after.actors === from.actors && after.pending === from.pending;
    return isSame && covered.length + requests.length === 0 && this.stepper.samples.drawnBy(node).join() === from.drawn;
  }

  private stepped(
    from: Local,
    act: Act,
    node: SimNode,
    description: Description,
    watching: readonly number[],
    effects: Effects,
  ): Local {
    const { stepper, plan, restorer } = this;
    const { actors, pending, lengths, sessions, hidden, isUnseen, isPlain } = description;
    if (this.isIgnored(from, act, node, description, effects)) {
      restorer.arrive(from, isPlain);
      return from;
    }
    if (hidden && !this.hidden.has(node.id)) this.hidden.set(node.id, hidden);
    const history = hidden ? historyOf(from, act) : '';
    const [timers, results] = [stepper.timersOf(node), stepper.resultsOf(node)];
    const isUrgent = urgentAmong(plan, results).length > 0;
    const ready = isUrgent ? [] : [...timers.keys()].filter((place) => !waitsForTimer(timers[place], timers));
    const text = `${actors} ${pending} ${lengths} ${watching.join()} ${ready.join()} ${history}`;
    const [local, isNew] = this.find(from, act, node, 'up', text, sessions);
    if (!isNew) {
      restorer.leave(node, isPlain);
      return local;
    }
    const ofPromises = (isUrgent ? results.slice(0, 1) : results).map((_, place) => triggerAt('promise', place));
    const triggers = [...ofPromises, ...ready.map((place) => triggerAt('timer', place))];
    const waits = waitsIn(timers, results);
    Object.assign(local, { actors, pending, isUnseen, isUrgent, waits, triggers, watched: watching });
    if (hidden) local.sites = sitesAfter(from, effects);
    if (node.life!.promises) local.standing = standingOf(stepper, node);
    const { mutating, dependence } = this.refinements;
    if (isPlain && !mutating.has(node.index) && !dependence.readsPid.has(node.index)) {
      local.saved = stepper.save(node);
      local.savedKey = this.describer.keyOfSaved(local.saved);
      local.base = local;
      local.view = viewOf(node, CHILDLESS);
    }
    restorer.arrive(local, isPlain);
    return local;
  }

  viewOf(local: Local): LocalView {
    if (local.view) return local.view;
    const node = this.stepper.nodes[local.node];
    // These steps are known to end, and their time is not that of the property which looks.
    timed(() => this.restorer.goTo(local), undefined);
    // Its actors are kept as they are, for the view.
    this.restorer.leave(node);
    this.stepper.constants.settle(node.context);
    return (local.view = viewOf(node, node.life?.process));
  }
}

function viewOf({ state, context, status, exports }: SimNode, actor: LocalView['actor']): LocalView {
  return { state, context, status, exports, actor };
}
