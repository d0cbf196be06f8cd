// What a scenario hands to a node: its input, its events, its state or its globals.

import { InputError } from '../base/errors.ts';
import { isPlainData } from '../base/plain.ts';
import type { Plan, PlannedNode } from '../model/plan.ts';
import { moduleOfLogic } from './bench/from-module.ts';
import { fieldsOf, recipes } from './bench/recipes.ts';
import { isObject } from './loader/namespace.ts';
import { type Provenance, reachIn } from './needs.ts';
import { type Reach, placeText } from './state/reach.ts';

/** The payloads of so many seeds stand for all that an arbitrary has. */
const SEEDS = Array.from({ length: 50 }, (_, seed) => [seed]);

/** The code of `fromModule` cannot be read beforehand, so it may compare any imported object that it is given by identity. */
export function importsGivenToModules({ nodes, workload, generated }: Plan): object[] {
  const ids = new Set(nodes.flatMap(({ id, spec }) => (moduleOfLogic.has(spec.machine) ? id : [])));
  const sources = generated.flatMap(({ to, sources: byType }) => (ids.has(to) ? [...byType.values()] : []));
  const parts = new Set<unknown>([
    ...nodes.flatMap(({ id, spec }) => (ids.has(id) ? [spec.input] : [])),
    ...workload.flatMap(({ to, event }) => (ids.has(to) ? event : [])),
    ...sources.flatMap((source) => SEEDS.map((draw) => source.drawn(draw)!.event)),
  ]);
  const isImported = (part: unknown): part is object =>
    isObject(part) && 'specifier' in (recipes.get(part)?.source ?? {});
  for (const part of parts)
    if (isObject(part) && isPlainData(part) && !isImported(part))
      for (const [, inner] of fieldsOf(part)) parts.add(inner);
  return [...parts].filter(isImported);
}

/** A node gets a copy of its input, and a service one of its state. Code that takes the original for that sees nothing. */
export function rejectUseOfOriginal(node: PlannedNode, reach: Reach, ofProperties: Reach): void {
  const isService = node.site?.kind === 'service';
  if (!isService && (!reach.changesInPlace || ofProperties.data.size === 0)) return;
  const parts = new Set<unknown>([node.spec.input]);
  for (const part of parts)
    if (isObject(part) && isPlainData(part)) for (const [, inner] of fieldsOf(part)) parts.add(inner);
  for (const part of parts) {
    const written = reach.writes.get(part as object);
    const isSpy = written ? written.name === undefined : Array.isArray(part) && part.length === 0;
    const place = isService ? written : isSpy && ofProperties.data.get(part as object);
    if (!place) continue;
    throw new InputError(
      isService
        ? `Service "${node.id}" changes ${placeText(place)}, but its state is a copy of that. Use what \`start\` is given, or write state: () => ….`
        : `A property reads ${placeText(place)}, but node "${node.id}" gets a copy of its input. Read the node's context instead.`,
    );
  }
}

/** What `globals` gives out outlives the node's modules, so it cannot be made anew with those. */
export function rejectSharedDevice(globals: object, provenance: Provenance): void {
  const { values, reads } = reachIn(provenance).add([globals]);
  for (const value of values) {
    if (typeof value === 'function' || !('args' in recipes.get(value)!.source) || !reads.has(value)) continue;
    if (!reachIn(provenance).addImported(value).mayChange) continue;
    throw new InputError(
      `\`globals\` gives out ${placeText(reads.get(value)!)}, which keeps state that all runs would share. Make it within that ` +
        'function, as in (before) => ({ keychain: before?.keychain ?? new Keychain() }).',
    );
  }
}
