// Which of the bench's calls a node repeats for their effect, and when.

import { isInPackage } from '../base/packages.ts';
import type { Bench } from './bench/bench.ts';
import type { TriggerFiles } from './bench/node-modules.ts';
import { recipes } from './bench/recipes.ts';
import { type Provenance, reachIn } from './needs.ts';
import type { Reach } from './state/reach.ts';

/** By each object that the project's modules export: their files. */
function exportersIn(bench: Bench): Map<unknown, string[]> {
  const exporters = new Map<unknown, string[]>();
  for (const { module, exports } of bench.instances.values()) {
    for (const value of isInPackage(module.file) || module.compiled.isBench ? [] : Object.values(exports ?? {}))
      if (typeof value === 'object') exporters.set(value, [...(exporters.get(value) ?? []), module.file]);
  }
  return exporters;
}

/** A value of the bench, and all that it is a part of. */
function wholesOf(value: object): object[] {
  const partOf = recipes.get(value)?.partOf;
  return partOf ? [value, ...wholesOf(partOf[0])] : [value];
}

/** For each of the bench's set-ups: the project's modules that it may have changed, or nothing if it changed none. */
export function effectsOf(provenance: Provenance, ofNodes: readonly Reach[]): TriggerFiles[] {
  const { bench, setUps } = provenance;
  if (!bench || setUps.length === 0) return [];
  const used = new Set(ofNodes.flatMap(({ values }) => [...values].map((value) => recipes.get(value)!.source)));
  const exporters = exportersIn(bench);
  const reaches = new Map<object, Reach>();
  return setUps.map((setUp) => {
    const { subject, callee } = setUp;
    // The nodes that use what a function has made call it for that. Others have no reason to.
    if (subject === callee && used.has(setUp)) return undefined;
    if (!reaches.has(subject)) reaches.set(subject, reachIn(provenance).addImported(subject));
    const { reads, writes, mayChange } = reaches.get(subject)!;
    if (subject === callee && !mayChange) return undefined;
    const owners = [...wholesOf(subject), ...reads.keys(), ...writes.keys()].flatMap((key) => exporters.get(key) ?? []);
    const writers = [...writes.values()].flatMap(({ file }) => (file && !isInPackage(file) ? file : []));
    return [...new Set([...owners, ...writers])];
  });
}
