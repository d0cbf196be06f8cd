import type { AnyScenario, Fault, Params, Schedule } from 'statequake';

export interface Bug {
  readonly name: string;
  readonly buggy: AnyScenario;
  /** The same machines without the mistake. It takes none of `params`. */
  readonly correct: AnyScenario;
  /** The parameters that switch the mistake on in `buggy`. */
  readonly params?: Params;
  /** The number of faults in `witness`: the fewest known to be enough, not a proven bound. */
  readonly minimum: number;
  /** A schedule that violates `buggy`, and no longer does without any one of its faults. */
  readonly witness: Schedule;
}

/** Plants bugs in a protocol. `version` builds its scenario with some parts replaced, and with none for the twin. */
export function planter<Parts>(protocol: string, version: (name: string, parts: Partial<Parts>) => AnyScenario) {
  const correct = version(protocol, {});
  return (mistake: string, parts: Partial<Parts>, seed: number, faults: Fault[]): Bug => {
    const name = `${protocol}:${mistake}`;
    const witness = { seed, params: {}, faults };
    return { name, buggy: version(name, parts), correct, minimum: faults.length, witness };
  };
}
