// Each run of a search follows its waiting timers for a few steps. Beside a heartbeat, that does not get to a long one.
// So once the search is over, some of those runs are made again, and go on for as long as it takes.

import { count } from '../../base/text.ts';
import { reachOf } from '../../checks/overtime.ts';
import { addTally, type Tally } from './tally.ts';
import type { Stop, Trials, UnfollowedRun } from './trials.ts';

/** How many situations are kept for each timer. */
const MAX_SITUATIONS = 64;
/** Each timer is followed in its first situation, and in a few more if that is not too long. The rest get what is spare. */
const FEW = { situations: 8, steps: 250_000 };
const SPARE_STEPS_PER_RUN = 30;

/** The runs that have left one timer waiting, one for each situation. */
class Situations {
  /** Those that were the first to have some kind of step or fault, or to lack one. They are the likeliest to differ. */
  private readonly novel: UnfollowedRun[] = [];
  private readonly others: UnfollowedRun[] = [];
  private readonly hashes = new Set<number>();
  private readonly inSome = new Set<number>();
  private inAll: readonly number[] | undefined = undefined;

  get runs(): UnfollowedRun[] {
    return [...this.novel, ...this.others];
  }

  add(run: UnfollowedRun): void {
    const { hashes, inSome, inAll = run.situation } = this;
    const { situation } = run;
    if (hashes.size === hashes.add(situation.reduce((sum, part) => (sum + part) | 0, 0)).size) return;
    const { size } = inSome;
    for (const part of situation) inSome.add(part);
    this.inAll = inAll.filter((part) => situation.includes(part));
    const list = inSome.size > size || this.inAll.length < inAll.length ? this.novel : this.others;
    if (list.length < MAX_SITUATIONS) list.push(run);
  }
}

export class FarTimers {
  private readonly byTimer = new Map<number, Situations>();

  add(runs: readonly UnfollowedRun[]): void {
    for (const run of runs) {
      if (!this.byTimer.has(run.timer)) this.byTimer.set(run.timer, new Situations());
      this.byTimer.get(run.timer)!.add(run);
    }
  }

  /** Makes the runs, and adds to `tally` their steps and what they leave undecided. */
  async follow(trials: Trials, tally: Tally, isOver: () => boolean): Promise<Stop | undefined> {
    const lists = [...this.byTimer.values()].map(({ runs }) => runs);
    let spent = 0;
    for (let turn = 0; turn < MAX_SITUATIONS; turn++) {
      for (const { candidate } of lists.flatMap((runs) => runs[turn] ?? [])) {
        const budget = Math.max(turn < FEW.situations ? FEW.steps : 0, SPARE_STEPS_PER_RUN * tally.runs);
        if (turn > 0 && (spent > budget || isOver())) return undefined;
        const follow = reachOf(trials.runner.plans.for(candidate.schedule.params));
        const schedule = { ...candidate.schedule, follow };
        const { steps, violation, ending, judge } = await trials.runLonger(schedule);
        addTally(tally, trials.takeTally());
        spent += steps;
        if (violation)
          return { kind: 'violation', candidate: { ...candidate, schedule }, property: violation.property };
        const unfired = judge.end.timers!.unfollowed?.unfired;
        const doubt =
          unfired &&
          `${unfired} that was still waiting ${count(follow, 'step')} past the horizon, so what it does is untested. ` +
            'Shorten it or slow the heartbeats, as with machine.provide({ delays }), or raise limits.steps.';
        const cut = ending?.kind === 'limit' ? ending.message : doubt;
        if (cut) return void tally.cuts.push(cut);
      }
    }
    return undefined;
  }
}
