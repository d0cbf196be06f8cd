// Finds the machines that a module exports: as they are, in an actor, or from a function.

import type { AnyActor, AnyStateMachine } from 'xstate';
import { isMachine } from '../actors/chart/validate.ts';
import { InputError } from '../base/errors.ts';
import { isRecord } from '../base/plain.ts';
import { shownPath } from '../base/text.ts';
import { isNamespace } from '../modules/loader/namespace.ts';
import { descendantsOf, familyOf, keyOf, lackingIn } from './chart.ts';
import { type Draft, type DraftNode, nodeFor, type Source, Unknown } from './draft.ts';
import { EMPTY } from './guess.ts';
import type { Probe } from './probe.ts';
import { isStandIn } from './shape.ts';

/** Makes a few runs of a draft, and gives it what they have needed. */
type Look = () => Promise<Probe>;

interface Found {
  readonly source: Source;
  readonly machine: AnyStateMachine;
}

const MOST_FUNCTIONS = 30;
/** A function is called again for as long as more is learnt about its arguments, but no more often than this. */
const MOST_CALLS = 4;

/** A value, and those in it down to some depth, each with the keys that lead to it. */
function partsOf(value: unknown, depth: number, path: readonly string[] = []): [readonly string[], unknown][] {
  if (isStandIn(value)) return [];
  const isOpen = depth > 0 && typeof value === 'object' && value !== null && (isNamespace(value) || isRecord(value));
  const inner = isOpen ? Object.entries(value) : [];
  return [[path, value], ...inner.flatMap(([key, part]) => partsOf(part, depth - 1, [...path, key]))];
}

function machinesIn(value: unknown, sourceOf: (path: readonly string[]) => Source): Found[] {
  return partsOf(value, 2).flatMap(([path, part]): Found[] => {
    const { logic, stop } = Object(part) as Partial<AnyActor>;
    if (isMachine(part)) return [{ source: sourceOf(path), machine: part }];
    return stop && isMachine(logic) ? [{ source: { ...sourceOf(path), isActor: true }, machine: logic }] : [];
  });
}

async function madeBy(draft: Draft, look: Look, path: readonly string[], code: () => unknown): Promise<Found[]> {
  const names = /\(([^(){}]*)/.exec(String(code))?.[1].split(',') ?? [];
  const args = Array.from({ length: code.length }, (_, index) => {
    const name = names[index]?.trim() || 'options';
    return new Unknown(name, (guesser, shape) => guesser.guess(shape, EMPTY), false);
  });
  draft.nodes = [nodeFor('app', { path, call: { args, path: [] } })];
  for (let calls = 0; calls < MOST_CALLS; calls++) {
    const { found } = await look();
    if (found !== undefined) return machinesIn(found, (within) => ({ path, call: { args, path: within } }));
    if (args.every(({ shape }) => shape.isBlank)) break;
  }
  return [];
}

/** Of the ways to one machine, the best is the most complete, and then the one with the least to guess. */
function rankOf({ machine, source: { path, call, isActor } }: Found): number {
  const lacking = [...familyOf(machine).keys()].flatMap(lackingIn).length;
  const way = call ? 2 + call.args.length : isActor ? 0 : 1;
  return 1000 * lacking + 10 * way + path.length + Number(path[0] === 'default');
}

function idFor(draft: Draft, { machine, source }: Found): string {
  const exported = source.call ? undefined : source.path.findLast((name) => name !== 'default');
  const names = [machine.config.id, exported, draft.name, 'app'];
  const [wanted] = names.filter((name) => name !== undefined && /^[A-Za-z][\w-]*$/.test(name)) as string[];
  return draft.freeId(wanted);
}

/** Gives a draft a node for each machine that is not another's child. */
export async function addNodes(draft: Draft, look: Look): Promise<void> {
  const shown = shownPath(draft.module);
  draft.nodes = [nodeFor('app', { path: [] })];
  const { found: exports, failures } = await look();
  if (exports === undefined) throw new InputError(`Cannot load ${shown}, so nothing was written. ${failures[0].text}`);
  const found = machinesIn(exports, (path) => ({ path }));
  const parts = partsOf(exports, 2);
  const functions = parts.filter(
    (entry): entry is [string[], () => unknown] => typeof entry[1] === 'function' && !/^class\b/.test(String(entry[1])),
  );
  const callAll = async (some: typeof functions): Promise<void> => {
    for (const [path, code] of some.slice(0, MOST_FUNCTIONS)) found.push(...(await madeBy(draft, look, path, code)));
  };
  const isLikely = ([, code]: (typeof functions)[number]): boolean => /\b(createMachine|provide)\b/.test(String(code));
  await callAll(functions.filter(isLikely));
  if (found.length === 0) await callAll(functions.filter((entry) => !isLikely(entry)));
  if (found.length === 0) {
    const isVersion4 = parts.some(([, part]) => typeof Object(part).withConfig === 'function');
    throw new InputError(
      isVersion4
        ? `The machine in ${shown} was made by XState 4, so nothing was written. Statequake needs XState 5: see https://stately.ai/docs/migration.`
        : `${shown} exports no machine, so nothing was written. Export what createMachine() returns, an actor of it, or a function that returns one.`,
    );
  }
  const below = new Set(found.flatMap(({ machine }) => descendantsOf(machine).filter(isMachine).map(keyOf)));
  const best = new Map<string, Found>();
  for (const one of found) {
    const rival = best.get(keyOf(one.machine));
    if (!rival || rankOf(one) < rankOf(rival)) best.set(keyOf(one.machine), one);
  }
  const roots = [...best].filter(([key]) => !below.has(key));
  const nodes: DraftNode[] = (draft.nodes = []);
  for (const [, one] of roots.length > 0 ? roots : best)
    nodes.push(nodeFor(idFor(draft, one), one.source, one.machine));
}
