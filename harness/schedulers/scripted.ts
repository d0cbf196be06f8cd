import type { NodeEvent } from '../base/actor-ref.ts';
import { kindNamed } from '../faults/kinds.ts';
import type { Cue, Fault, MessageName } from '../model/fault.ts';
import type { Schedule } from '../model/schedule.ts';
import { betweenSteps } from './scheduler.ts';
import { TimedScheduler } from './timed.ts';

/** What a script does between steps. */
type Action =
  | { readonly does: 'start' | 'end'; readonly fault: Fault }
  | { readonly does: 'send'; readonly to: string; readonly event: NodeEvent };

export function isScripted({ faults, events }: Schedule): boolean {
  return events !== undefined || faults.some((fault) => fault.script);
}

/** The actions of the script that made a schedule, the last first. */
function actionsOf({ faults, events = [] }: Schedule): [Cue, Action][] {
  const actions = events.map(({ cue, to, event }): [Cue, Action] => [cue, { does: 'send', to, event }]);
  for (const fault of faults) {
    if (!fault.script) continue;
    const { start, end } = fault.script;
    if (start) actions.push([start, { does: 'start', fault }]);
    if (end && end !== 'never') actions.push([end, { does: 'end', fault }]);
  }
  return actions.sort(([a], [b]) => b[0] - a[0] || b[1] - a[1]);
}

/** The timed order, with the actions of a script in between: those of one in progress, or those that a schedule holds. */
export class ScriptedScheduler extends TimedScheduler {
  private readonly actions = actionsOf(this.run.schedule);

  /** Where the run is now. */
  get cue(): Cue {
    return [this.run.now, this.happened];
  }

  override next(): void {
    const { actions } = this;
    if (actions.length > 0 && this.hasReached(actions.at(-1)![0])) this.act(actions.pop()![1]);
    else if (!this.run.ending) super.next();
  }

  /** Whether the run has come to a cue. If nothing is due before it, the clock is moved there. */
  hasReached([at, happened]: Cue): boolean {
    const { now } = this.run;
    if (now === at && this.happened >= happened) return true;
    return (this.peek()?.at ?? Infinity) > at && (now >= at || this.moveTo(at));
  }

  act(action: Action): void {
    const { run } = this;
    this.happened++;
    if (action.does === 'send') run.give(action.to, action.event, run.now);
    else betweenSteps(run, () => this.actOnFault(action.does, action.fault));
  }

  private actOnFault(does: 'start' | 'end', fault: Fault): void {
    const { run } = this;
    const { injector, faultLog } = run;
    const kind = kindNamed(fault.kind);
    const strike = faultLog.strikes.find((struck) => struck.fault === fault);
    if (kind.strikes !== 'a message') {
      if (does === 'start') injector.start(fault);
      else if (strike) injector.end(strike);
      return;
    }
    const { from, to, type, nth } = fault as MessageName;
    const message = [...injector.held].find(
      (held) => held.from === from && held.to === to && held.type === type && held.nth === nth,
    );
    if (!message) return;
    if (does === 'end') injector.held.delete(message);
    kind.strikeHeld(run, strike ?? faultLog.begin(fault), message);
  }
}
