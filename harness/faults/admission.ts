import { InputError, isInputError, messageOf } from '../base/errors.ts';
import type { Fault, FaultKind } from '../model/fault.ts';
import { notAnAnswer } from '../model/properties.ts';
import { unstartedHint } from '../model/violation.ts';
import type { RunState } from '../world/state.ts';
import { kindNamed } from './kinds.ts';
import { budgetOf } from './scope.ts';

/** Lets a fault strike if the fault model allows it at that moment, and keeps the reason if not. */
export class Admission {
  readonly refusals = new Map<Fault, string>();
  private readonly spent: Partial<Record<FaultKind, number>> = {};

  constructor(private readonly run: Pick<RunState, 'plan' | 'now' | 'world' | 'judge'>) {}

  /** Whether a fault may strike now, given the `obstacle` that its kind sees, if any. If so, it counts against `max`. */
  admits(fault: Fault, obstacle: string | undefined): boolean {
    const refusal = obstacle ?? (fault.script ? undefined : this.refusal(fault));
    if (refusal) this.refusals.set(fault, refusal);
    else if (!fault.script) this.spent[fault.kind] = (this.spent[fault.kind] ?? 0) + 1;
    return !refusal;
  }

  private refusal(fault: Fault): string | undefined {
    const { plan, now, world, judge } = this.run;
    const { kind } = fault;
    const hasMoment = kindNamed(kind).strikes !== 'from the start';
    if (now < plan.from && hasMoment) return 'its moment came before faults.from';
    if (now > plan.until) return 'its moment came after faults.until';
    if ((this.spent[kind] ?? 0) >= budgetOf(plan, kind)) return `faults.${kind}.max was reached`;
    const { when } = plan.faults[kind]!;
    try {
      const allows: unknown = !when || judge.ask(`faults.${kind}.when`, () => when(world, fault));
      if (typeof (allows ?? false) !== 'boolean') throw notAnAnswer(`faults.${kind}.when`, allows);
      return allows ? undefined : `faults.${kind}.when was false at that moment`;
    } catch (error) {
      if (isInputError(error)) throw error;
      // It is written for a world whose nodes have contexts.
      if (!judge.isReady && hasMoment) return `faults.${kind}.when cannot be judged until the nodes have started`;
      throw new InputError(`faults.${kind}.when threw at ${now} ms: ${messageOf(error)}${unstartedHint(world)}`, {
        cause: error,
      });
    }
  }
}
