// All that can happen at one node, given its state and the mail that is on its way to it.

import type { Model } from '../model.ts';
import type { Outcome } from '../nodes/local.ts';
import { CRASH, type CrashEnd, type Mail, NO_MORE, RESTART, START, type Trigger } from '../nodes/trigger.ts';
import type { Amounts } from './costs.ts';
import { type Loss, Move, type Part, type Use } from './part.ts';
import { crashEndsOf, mayStrike } from './faults.ts';

export class Moves {
  private readonly ends: readonly CrashEnd[][];

  constructor(private readonly model: Model) {
    this.ends = model.plan.nodes.map(({ id }) => crashEndsOf(model.plan, id));
  }

  /** All but those that the workload sets off. */
  of(part: Part): Move[] {
    const { local, inbox } = part;
    const { plan, costs } = this.model;
    const moves: Move[] = [];
    if (local.phase === 'down') moves.push(...this.steps(part, RESTART));
    if (local.phase === 'unstarted' && !plan.nodes[local.node].spec.startAt) return this.steps(part, START);
    for (const trigger of local.triggers) moves.push(...this.steps(part, trigger));
    for (const [place, mail] of local.isUrgent ? [] : inbox.entries()) {
      const before = inbox[place - 1] as Mail | undefined;
      if (before === mail || (mail.lane >= 0 && before?.lane === mail.lane)) continue;
      if (local.phase === 'up') {
        moves.push(...this.steps(part, mail.orphanOf ?? mail, {}, mail, 'taken'));
        if (mayStrike(plan, 'duplicate', mail))
          moves.push(...this.steps(part, mail.orphanOf ?? mail, { duplicate: 1 }, mail, 'copied'));
      }
      const loss = this.model.seesLosses && this.lossOf(part, mail);
      if (loss)
        moves.push(new Move(part, local.node, costs.of({ drop: loss === 'drop' ? 1 : 0 }), undefined, mail, loss));
    }
    if (local.phase === 'up') moves.push(...this.crashes(part));
    return moves.filter(({ cost }) => costs.allows(cost));
  }

  /** Those that one trigger sets off. A workload event is missed by a node that is not up. */
  by(part: Part, trigger: Trigger): Move[] {
    const { local } = part;
    const { costs } = this.model;
    if (trigger === CRASH) return this.crashes(part);
    if (local.isUrgent && !local.triggers.includes(trigger)) return [];
    const isMissed = local.phase !== 'up' && trigger.kind === 'workload';
    if (trigger.chosen && isMissed) return [];
    const isIdle = isMissed || trigger === NO_MORE;
    const moves = isIdle ? [new Move(part, local.node, costs.all[0], undefined)] : this.steps(part, trigger);
    for (const move of moves) move.trigger = trigger;
    return moves.filter(({ cost, outcome }) => costs.allows(cost) && !(trigger.chosen && outcome!.isRefused));
  }

  private crashes(part: Part): Move[] {
    const { model } = this;
    const { local } = part;
    return this.ends[local.node]
      .flatMap((end) => model.outcomes(local, CRASH, end))
      .map((outcome) => new Move(part, local.node, model.costs.one.crash, outcome));
  }

  private lossOf({ local }: Part, mail: Mail): Loss | undefined {
    const { plan } = this.model;
    if (local.phase !== 'up') return 'receiver down';
    if (mail.orphanOf) return 'sender crashed';
    return mayStrike(plan, 'partition', mail) ? 'partition' : mayStrike(plan, 'drop', mail) ? 'drop' : undefined;
  }

  /** The ways in which a step may go, and in which a crash may cut it short. */
  private steps(part: Part, trigger: Trigger, amounts: Amounts = {}, mail?: Mail, use?: Use): Move[] {
    const { model } = this;
    const { local } = part;
    const { node } = local;
    const moveOf = (outcome: Outcome, sends?: number): Move => {
      const timeouts = Number(trigger.kind === 'timer');
      const cost = model.costs.of(amounts, { timeouts, reject: outcome.rejects, crash: outcome.act.crash ? 1 : 0 });
      return new Move(part, node, cost, outcome, mail, use, sends);
    };
    const outcomes = model.outcomes(local, trigger);
    const moves = outcomes.map((outcome) => moveOf(outcome));
    // Otherwise such a crash is the same as one after the step, whose messages then never arrive.
    const isOwnCase = model.plan.nodes[node].spec.sendsBeforePersisting && local.phase === 'up';
    if (!isOwnCase && !(model.seesUnsent && outcomes.some(({ sent }) => sent.length > 0))) return moves;
    for (const end of this.ends[node]) {
      for (const outcome of model.outcomes(local, trigger, end)) {
        if (!outcome.step || outcome.failure) continue;
        for (let sends = 0; model.seesUnsent && sends < outcome.sent.length; sends++)
          moves.push(moveOf(outcome, sends));
        if (isOwnCase) moves.push(moveOf(outcome));
      }
    }
    return moves;
  }
}
