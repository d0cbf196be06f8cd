// The one account of a run. A story lays it out for a terminal, and the viewer draws it.

import { printable } from '../base/text.ts';
import type { Outline } from '../model/outline.ts';
import type { Trace, TraceChild } from '../model/trace.ts';
import { Clocks } from './clocks.ts';
import { finalState, type StateRow } from './final-state.ts';
import { Lines } from './lines.ts';
import type { StoryInput } from './story-input.ts';

export interface Account extends StoryInput {
  readonly lines: Lines;
  /** The state that broke the property. Empty if none did, or if a history did. */
  readonly state: readonly StateRow[];
  /** Where the user's code threw, if it did. */
  readonly site: readonly string[];
  /** What the scenario says of the violation. */
  readonly remark: string | undefined;
  /** The logic of each child in the trace. */
  readonly outlines: WeakMap<TraceChild, Outline>;
}

/** A result is the user's plain data, so its account is kept beside it. */
const accounts = new WeakMap<Trace, Account>();

const NOT_THE_USERS =
  /node_modules|node:|[\\/]harness[\\/](base|model|platform|modules|actors|world|faults|devices|checks|run|search)[\\/]/;

/** The frames of a thrown error that lie in the user's own code. */
function throwSite(error: unknown): string[] {
  const frames = error instanceof Error ? (error.stack ?? '').split('\n').filter((line) => /^\s+at /.test(line)) : [];
  const ours = frames.findIndex((frame) => NOT_THE_USERS.test(frame));
  return frames.slice(0, Math.min(3, ours < 0 ? 3 : ours)).map((frame) => printable(frame.trim()));
}

export function makeAccount(input: StoryInput, rest: Pick<Account, 'remark' | 'outlines'>): Account {
  const { sim, trace, history } = input;
  const violation = sim.ending?.kind === 'violation' ? sim.ending.violation : undefined;
  const clocks = new Clocks(sim, trace);
  const state = violation && !history ? finalState(input, clocks) : [];
  const account = { ...input, ...rest, lines: new Lines(input, clocks), state, site: throwSite(violation?.error) };
  accounts.set(trace, account);
  return account;
}

/** The account that a trace came with. */
export function accountOf(trace: Trace): Account {
  return accounts.get(trace)!;
}
