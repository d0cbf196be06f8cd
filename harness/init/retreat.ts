// Takes back the guesses that may have caused a failure, and leaves the failures that need none.

import { mayIgnoreResult } from './chart.ts';
import { Code } from './code.ts';
import { type Draft, hasFields, type Unknown } from './draft.ts';
import { CAUTION } from './guess.ts';
import { replace } from './learn.ts';
import type { Failure, Probe } from './probe.ts';

/** The guesses that a failure rests on, the latest first. */
function guessesOf(draft: Draft, { observed, schedule, isUnhandled }: Failure): Unknown[] {
  const guards = draft.nodes.flatMap(({ stubs }) => stubs.filter(({ kind }) => kind === 'guards'));
  const hasError = hasFields(draft.error) && schedule.faults.some(({ kind }) => kind === 'reject');
  const all = [...guards.map(({ result }) => result!), ...observed.used, ...(hasError ? [draft.error] : [])];
  const answers = draft.servers.flatMap((server) => [...server.answers.values()]);
  // An answer whose JSON is not read may still be refused, for its status or its headers.
  const matters = (unknown: Unknown): boolean => isUnhandled || !answers.includes(unknown) || !unknown.shape.isBlank;
  return [...new Set(all.toReversed())].filter((unknown) => !unknown.withdrawal && matters(unknown));
}

/** Whether something in a run may have done other than the real thing would: a user, a stub or a silent server. */
function lacksBehaviour({ nodes, strangers }: Draft, failure: Failure): boolean {
  const { observed } = failure;
  const events = nodes.flatMap((node) => [...node.events.values()]);
  return (
    events.some(({ sender, payload }) => sender === 'both' && observed.used.includes(payload)) ||
    (isStuck(failure) && events.some(({ payload }) => payload.withdrawal)) ||
    strangers.length > 0 ||
    nodes.some(({ stubs }) => stubs.some(({ kind, result }) => kind !== 'actors' || !result || result.withdrawal)) ||
    [...observed.servers].some(({ answers, hasSockets }) => hasSockets || answers.size === 0)
  );
}

const isStuck = ({ kind }: Failure): boolean => kind !== undefined && kind !== 'error' && kind !== 'loop';

const unsettledIn = ({ observed }: Failure): Failure['part'][] =>
  [...observed.promises].flatMap(([promise, part]) => (promise.outcome || !promise.isAwaited ? [] : [part]));

/** Whether the runs that fail in one way show a bug, whatever is right in the places that have been guessed. */
async function isBug(draft: Draft, probe: Probe, failures: readonly Failure[]): Promise<boolean> {
  const [first] = failures;
  if (first.kind === undefined) return false;
  // A promise has failed, as any can, and its machine has no transition for that. A withdrawn answer is such a failure.
  const isRejected = ({ observed }: Failure): boolean =>
    observed.used.some(({ withdrawal }) => withdrawal) ||
    [...observed.promises.keys()].some(({ outcome, strikes }) => outcome?.failed && strikes.length > 0);
  if (failures.every((failure) => failure.isUnhandled && isRejected(failure))) return true;
  const needsFault = failures.every(({ schedule }) => schedule.faults.length > 0);
  if (draft.needsSetting && !needsFault && !isStuck(first)) return false;
  const whole = failures.filter((failure) => !lacksBehaviour(draft, failure));
  if (whole.length === 0) return false;
  if (whole.some((failure) => guessesOf(draft, failure).length === 0)) return true;
  if (
    isStuck(first) &&
    unsettledIn(first).length === 0 &&
    !draft.nodes.some(({ machine }) => mayIgnoreResult(machine!))
  )
    return true;
  // Nothing shows what is read from a copy of an input, so its guess may lack what only a fault calls for.
  const isCopied = ({ isOptional, shape }: Unknown): boolean => !isOptional && shape.uses.has('spread');
  if (first.error instanceof TypeError && guessesOf(draft, first).some(isCopied)) return false;
  return needsFault && !(await probe.needsNoFault(first));
}

/** Takes one step back from a failure. */
function stepBack(draft: Draft, failure: Failure): void {
  const { key, text, node, observed } = failure;
  const guesses = guessesOf(draft, failure);
  const codeAt = (unknown: Unknown, caution: number): string =>
    new Code().value(unknown.guessWith(draft.hints, caution), true);
  for (const caution of [CAUTION.oneValue, CAUTION.numbers]) {
    const changing = guesses.filter((it) => it.caution < caution && codeAt(it, caution) !== codeAt(it, it.caution));
    for (const unknown of changing) unknown.setbacks.set(key, { caution, text });
    if (changing.length > 0) return;
  }
  for (const { setbacks } of draft.unknowns) if (setbacks.get(key)?.caution !== CAUTION.withdrawn) setbacks.delete(key);
  const cannotRun = failure.kind === undefined || (draft.needsSetting && guesses.length === 0);
  const parts = isStuck(failure) ? unsettledIn(failure) : cannotRun ? [failure.part] : [];
  if (parts.some((part) => part && replace(part, text))) return;
  const cause = guesses.find(({ isOptional }) => isOptional) ?? observed.lastEvent?.payload;
  if (cause) cause.setbacks.set(key, { caution: CAUTION.withdrawn, text });
  else if (node && draft.nodes.length > 1) {
    draft.nodes = draft.nodes.filter((other) => other !== node);
    draft.omissions.push(`a node for ${node.id}, which could not run on guesses: ${text}`);
  } else draft.obstacle = text;
}

/** Returns whether any failure was in doubt. Those that are known to be `bugs` are added to. */
export async function retreat(draft: Draft, probe: Probe, bugs: Set<string>): Promise<boolean> {
  for (const key of new Set(probe.failures.map((failure) => failure.key))) {
    if (bugs.has(key)) continue;
    const failures = probe.failures.filter((failure) => failure.key === key);
    if (await isBug(draft, probe, failures)) {
      bugs.add(key);
      // What was taken back for it was not to blame.
      if (draft.unknowns.filter(({ setbacks }) => setbacks.delete(key)).length === 0) continue;
    } else stepBack(draft, failures.toSorted((a, b) => guessesOf(draft, a).length - guessesOf(draft, b).length)[0]);
    // Other failures may go with this one.
    draft.guessAgain();
    return true;
  }
  return false;
}
