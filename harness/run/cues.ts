// What a script does between steps. A script in progress and the replay of its schedule both do it through this file.

import type { NodeEvent } from '../base/actor-ref.ts';
import type { FaultInjector } from '../faults/injector.ts';
import { kindNamed } from '../faults/kinds.ts';
import type { Cue, Fault, MessageName } from '../model/fault.ts';
import type { Schedule } from '../model/schedule.ts';
import { betweenSteps } from '../world/advance.ts';
import type { RunState } from '../world/state.ts';

export type Action =
  | { readonly does: 'start' | 'end'; readonly fault: Fault }
  | { readonly does: 'send'; readonly to: string; readonly event: NodeEvent };

/** The actions of the script that made a schedule, the last first. */
export function actionsOf({ faults, events = [] }: Schedule): [Cue, Action][] {
  const actions = events.map(({ cue, to, event }): [Cue, Action] => [cue, { does: 'send', to, event }]);
  for (const fault of faults) {
    if (!fault.script) continue;
    const { start, end } = fault.script;
    if (start) actions.push([start, { does: 'start', fault }]);
    if (end && end !== 'never') actions.push([end, { does: 'end', fault }]);
  }
  return actions.sort(([a], [b]) => b[0] - a[0] || b[1] - a[1]);
}

export function act(run: RunState & { readonly injector: FaultInjector }, action: Action): void {
  run.turn++;
  if (action.does === 'send') return run.give(action.to, action.event, run.now);
  const { injector, faultLog } = run;
  const { does, fault } = action;
  const kind = kindNamed(fault.kind);
  const strike = faultLog.strikes.find((struck) => struck.fault === fault);
  betweenSteps(run, () => {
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
  });
}
