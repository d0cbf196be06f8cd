// Gives a draft what its machines show that they need.

import type { AnyStateMachine } from 'xstate';
import type { ImplementationKind } from '../actors/chart/validate.ts';
import { messageOf, type Need } from '../base/errors.ts';
import type { SimPromise } from '../world/promise.ts';
import { delaysOf, endOf, eventsOf, familyOf, isSentWithin, keyOf, lackingIn } from './chart.ts';
import { type Draft, type DraftNode, Unknown } from './draft.ts';
import { EMPTY, values } from './guess.ts';
import type { Part, Probe } from './probe.ts';

/** If runs take more steps than this, the longest delay is no longer waited for. */
const MOST_STEPS = 300;

function resultOf(machine: AnyStateMachine, kind: ImplementationKind, name: string): Unknown | undefined {
  if (kind === 'guards') return new Unknown(name, (guesser) => guesser.either(false, true), false);
  const end = kind === 'actors' ? endOf(machine, name) : 'ignored';
  if (end === 'ignored') return undefined;
  return new Unknown('output', (guesser, shape) => {
    if (end === 'tested') return guesser.guess(shape, guesser.either(true, false));
    return shape.isBlank ? values(undefined) : guesser.guess(shape, EMPTY);
  });
}

/** Stubs a name in those of a node's machines that `fit`. Returns whether that is new. */
function addStub(
  node: DraftNode,
  fits: (machine: AnyStateMachine) => boolean,
  { kind, name }: { kind: ImplementationKind; name: string },
  why?: string,
): boolean {
  const known = node.stubs.length;
  for (const [machine, path] of familyOf(node.machine!)) {
    const isKnown = node.stubs.some((it) => it.kind === kind && it.name === name && String(it.path) === String(path));
    if (fits(machine) && !isKnown) node.stubs.push({ path, kind, name, result: resultOf(machine, kind, name), why });
  }
  return node.stubs.length > known;
}

/** Replaces a part that cannot run in a simulation. Returns false if it is out of reach, or is a stub already. */
export function replace(part: Part, why: string): boolean {
  return addStub(part.node, (machine) => keyOf(machine) === part.owner, part, why);
}

export function readChart(draft: Draft, node: DraftNode): void {
  const root = node.machine!;
  for (const machine of familyOf(root).keys())
    for (const [kind, name] of lackingIn(machine)) addStub(node, (it) => it === machine, { kind, name });
  for (const type of eventsOf(root).filter((it) => !node.events.has(it) && !it.endsWith('*'))) {
    const payload = new Unknown(
      'event',
      (guesser, shape) => guesser.declaredPayload(type, shape) ?? guesser.record(shape),
    );
    node.events.set(type, { payload, sender: isSentWithin(root, type) ? 'meant to be' : 'user' });
  }
  for (const [name, delay] of delaysOf(root)) draft.delays.set(name, delay);
}

/** Returns whether the draft has changed. */
export function meet(draft: Draft, need: Need): boolean {
  if (need.kind === 'page') return !draft.isPage && (draft.isPage = true);
  if (need.kind === 'node') {
    if (draft.freeId(need.id) !== need.id) return false;
    const meant = draft.nodes.find(({ source }) => source.path.at(-1) === need.id);
    if (meant) meant.id = need.id;
    else draft.strangers.push(need.id);
    return true;
  }
  if (need.kind !== 'server')
    return (
      draft.nodes.filter((node) => node.machine && addStub(node, ({ id }) => id === need.machine, need)).length > 0
    );
  const { host, hostname } = new URL(need.origin);
  if (draft.servers.some(({ origin }) => new URL(origin).host === host)) return false;
  const id = draft.freeId(
    draft.servers.length === 0 ? 'api' : (/^(?:www\.|api\.)?([a-z][\w-]*)/.exec(hostname)?.[1] ?? 'api'),
  );
  return draft.servers.push({ id, origin: need.origin, answers: new Map(), hasSockets: need.client === 'socket' }) > 0;
}

/** Stubs the promise actors that have always failed of their own accord, as for want of a key or a device. */
export function replaceFailing({ runs }: Probe): boolean {
  const byPart = new Map<string, { part: Part; promises: SimPromise[] }>();
  for (const [promise, part] of runs.flatMap(({ promises }) => [...promises])) {
    if (!part || !promise.outcome || promise.strikes.length > 0) continue;
    const key = JSON.stringify([part.node.id, part.owner, part.name]);
    if (!byPart.has(key)) byPart.set(key, { part, promises: [] });
    byPart.get(key)!.promises.push(promise);
  }
  const failing = [...byPart.values()].filter(({ promises }) =>
    promises.every(({ outcome, hasMadeRequest, waitsFor }) => outcome!.failed && !hasMadeRequest && !waitsFor),
  );
  return failing.filter(({ part, promises }) => replace(part, messageOf(promises[0].outcome!.value))).length > 0;
}

/** Takes in what some runs have shown, other than their failures. */
export function learnFrom(draft: Draft, probe: Probe): void {
  for (const { need } of probe.failures) if (need) meet(draft, need);
  // What a function makes may depend on its arguments.
  for (const [node, machine] of probe.machines)
    if (node.source.call) readChart(draft, Object.assign(node, { machine }));
  const roots = draft.nodes.filter(({ machine }) => !machine || !probe.children.has(keyOf(machine)));
  if (roots.length > 0) draft.nodes = roots;
  for (const event of probe.sentWithin) if (event.sender !== 'both') event.sender = 'sent within';
  if (probe.hasPromises) draft.faults ??= ['reject', 'stall'];
  const { runs, steps } = probe.result!;
  const waitedFor = [...draft.delays.values()].filter((delay) => delay <= draft.longestDelay);
  if (steps > MOST_STEPS * runs && waitedFor.length > 0) draft.longestDelay = Math.max(...waitedFor) - 1;
  draft.guessAgain();
}
