// A name that refers to nothing is quietly false or never strikes, which can disarm a property or accuse a correct
// machine. Many names can be told only by running, so the runs of a check keep a list, which is judged at the end.

import { closest } from 'fastest-levenshtein';
import { InputError, isSlip, suggestion, unlessIntended } from '../base/errors.ts';
import { isRange } from '../base/range.ts';
import type { AskedNames } from '../checks/child-view.ts';
import type { MessageFaultScope, PromiseFaultScope } from '../faults/scope.ts';
import type { FaultKind } from '../model/fault.ts';
import type { Outline } from '../model/outline.ts';
import type { Plan } from '../model/plan.ts';
import type { AnyScenario } from './scenario/define.ts';
import type { Simulation } from './simulation.ts';

/** The `node-` sorts are those of the nodes' own machines, and the `child-` sorts those of any machine. */
type NameSort = `${'node' | 'child'}-${'state' | 'tag'}` | 'child' | 'promise actor' | 'message type' | UnusedSort;

/** A name that a scenario relies on. `user` says what does: a property, or a setting. */
interface UsedName {
  readonly sort: NameSort;
  readonly name: string;
  readonly user: string;
}

/** What some runs have shown about names. It is JSON data, and lists add up. */
export interface NameList {
  /** By `keyOf` a used name: whether a run has met what it names, where its user could act on it. */
  met: Record<string, boolean>;
  /** Some of the names that there are, and the states and tags that no snapshot shows. */
  existing: Partial<Record<NameSort | 'transient', string[]>>;
}

/** Names can be made up at run time, and these serve only to suggest one. */
const MAX_EXISTING = 2000;

export const keyOf = ({ sort, name, user }: UsedName): string => JSON.stringify([sort, name, user]);

/** An event of a generated workload counts as met once any node with the same machine has taken it. */
export function keyOfEvent({ nodes, byId }: Plan, to: string, type: string): string {
  const { hash } = byId.get(to)!.chart;
  return keyOf({ sort: 'event', name: type, user: nodes.find(({ chart }) => chart.hash === hash)!.id });
}

export function addExisting({ existing }: NameList, sort: NameSort | 'transient', names: Iterable<string>): void {
  const all = new Set([...(existing[sort] ?? []), ...names]);
  if (all.size > (existing[sort]?.length ?? 0))
    existing[sort] = [...all]
      .toSorted()
      .slice(0, sort === 'message type' || sort === 'promise actor' ? MAX_EXISTING : undefined);
}

export function addNames(total: NameList, part: NameList): void {
  for (const [key, met] of Object.entries(part.met)) total.met[key] ||= met;
  for (const [sort, names] of Object.entries(part.existing)) addExisting(total, sort as NameSort, names);
}

export function addOutline(list: NameList, { shownPaths, tags, transient, descendants }: Outline): void {
  addExisting(list, 'transient', transient);
  addExisting(list, 'child-state', shownPaths);
  addExisting(list, 'child-tag', tags);
  addExisting(
    list,
    'child',
    descendants.flatMap(({ names }) => names),
  );
  addExisting(
    list,
    'promise actor',
    descendants.flatMap(({ names, isPromise }) => (isPromise ? names : [])),
  );
}

export function addNodeOutline(list: NameList, { shownPaths, tags }: Outline): void {
  addExisting(list, 'node-state', shownPaths);
  addExisting(list, 'node-tag', tags);
}

/** The names in a plan's settings. `kind` is the kind of fault that each narrows, if any. */
export function namesInSettings({ faults, kinds, system }: Plan): (UsedName & { readonly kind?: FaultKind })[] {
  const ofFaults = kinds.flatMap((kind) => {
    const { types = [], actors = [] } = faults[kind] as Partial<MessageFaultScope & PromiseFaultScope>;
    return [
      ...types.map((name) => ({ sort: 'message type' as const, name, user: `faults.${kind}.types`, kind })),
      ...actors.map((name) => ({ sort: 'promise actor' as const, name, user: `faults.${kind}.actors`, kind })),
    ];
  });
  const timed = Object.keys(isRange(system.promiseLatency) ? {} : (system.promiseLatency ?? {}));
  const named = timed.filter((name) => name !== '*');
  return [...ofFaults, ...named.map((name) => ({ sort: 'promise actor' as const, name, user: 'promiseLatency' }))];
}

/** Notes the names that the properties of a run asked about. */
export function addAsked({ met }: NameList, { strays, children }: AskedNames): void {
  const user = 'A property';
  for (const stray of strays) {
    const space = stray.indexOf(' ');
    met[keyOf({ sort: stray.slice(0, space) as NameSort, name: stray.slice(space + 1), user })] ??= false;
  }
  for (const [name, found] of children) met[keyOf({ sort: 'child', name, user })] ||= found;
}

interface UnmetName {
  readonly name: string;
  readonly sort: NameSort;
  readonly problem: string;
  /** Whether it is one slip from a name that exists, and whether it is of a sort whose names are all known. */
  readonly isSlip: boolean;
  readonly isUnknown: boolean;
  /** Whether it can have made a property false. */
  readonly accuses: boolean;
}

const NO_MACHINE = 'no machine of the scenario has';
const ABSENT: Record<Exclude<NameSort, UnusedSort>, string> = {
  'node-state': NO_MACHINE,
  'node-tag': NO_MACHINE,
  'child-state': NO_MACHINE,
  'child-tag': NO_MACHINE,
  child: 'no node ever had',
  'promise actor': 'no node ever started',
  'message type': 'no node ever sent to another',
};

/** What a scenario declares, though its runs may never bring it into play. */
export type UnusedSort = 'service' | 'listener' | 'mock' | 'event' | 'pause';

const isUnusedSort = (sort: string): sort is UnusedSort => sort in UNUSED;

const UNUSED: Record<UnusedSort, (name: string, user: string) => string> = {
  service: (id) =>
    `No run reached the service "${id}". If \`fetch\` or a client is mocked, the mock has taken its requests: remove the mock, or the service.`,
  listener: (id) =>
    `Node "${id}" refused every connection. Check that it is a service or listens, and that its clients have the right port.`,
  mock: (key) => `\`mocks\` names "${key}", which no node ever imported.`,
  event: (type, node) => `The workload lists the event "${type}", but ${node} never took it.`,
  pause: (id) =>
    `Node "${id}" makes a synchronous call on a file that another node uses, right after another or after it reads the clock, and \`pause\` cannot strike in between. Use node:fs/promises there, or leave the node out of faults.pause.nodes.`,
};

/** The names that no run has met. */
export function unmetNames({ met, existing }: NameList): UnmetName[] {
  return Object.keys(met)
    .toSorted()
    .flatMap((key) => {
      const [sort, name, user] = JSON.parse(key) as [NameSort, string, string];
      if (isUnusedSort(sort))
        return met[key]
          ? []
          : { name, sort, problem: UNUSED[sort](name, user), isSlip: false, isUnknown: false, accuses: false };
      const known = existing[sort] ?? [];
      const exists = known.includes(name);
      const isStatic = ABSENT[sort] === NO_MACHINE;
      const word = sort.replace(/.*-/, '');
      if (met[key] || (exists && (isStatic || user === 'promiseLatency'))) return [];
      const subject = `${user} ${user === 'A property' ? 'asks about' : 'names'} the ${word} "${name}"`;
      if (isStatic && existing.transient?.includes(name)) {
        const problem = `${subject}, which no snapshot shows, since an \`always\` leaves it at once. Have that state emit an event or change the context, and ask about that.`;
        return { name, sort, problem, isSlip: false, isUnknown: true, accuses: true };
      }
      if (isStatic && existing[`child-${word}` as NameSort]?.includes(name)) {
        const problem = `${subject} of a node, but only a child actor has it. Ask the child, as in nodes.a.child(id).`;
        return { name, sort, problem, isSlip: false, isUnknown: true, accuses: true };
      }
      const nearest = exists ? undefined : (closest(name, known) as string | undefined);
      const why = exists && sort !== 'child' ? 'no run had where and when that fault may strike' : ABSENT[sort];
      const hint = nearest === undefined ? '' : ` ${suggestion(name, known)}`;
      return {
        name,
        sort,
        problem: `${subject}, which ${why}.${hint}`,
        isSlip: sort !== 'message type' && nearest !== undefined && isSlip(name, nearest),
        isUnknown: !exists && (isStatic || sort === 'promise actor'),
        accuses: isStatic,
      };
    });
}

/** Throws an `InputError` for the first unmet name that `isMistake`. */
export function rejectNames(list: NameList, isMistake: (unmet: UnmetName) => boolean): void {
  const mistake = unmetNames(list).find(isMistake);
  if (mistake) throw new InputError(mistake.problem);
}

const isFixed = ({ params }: AnyScenario): boolean => Object.keys(params).length === 0;

/** While more runs are to come, which may bring other children or, with other parameters, other machines. */
export function rejectNamesSoFar(list: NameList, scenario: AnyScenario): void {
  if (isFixed(scenario)) rejectNames(list, (unmet) => unmet.isSlip && unmet.sort.startsWith('node-'));
}

/**
 * Once there will be no more runs, though they may not have seen all that a scenario can do: a slip is a mistake. So is
 * a state or tag that does not exist if a property `isViolated`, unless other parameters might bring other machines.
 */
export function rejectEvidentNames(list: NameList, scenario: AnyScenario, isViolated: boolean): void {
  if (isViolated && isFixed(scenario)) rejectNames(list, ({ accuses }) => accuses);
  rejectNamesSoFar(list, scenario);
  const { intendedNames = [] } = scenario;
  const slip = unmetNames(list).find((unmet) => unmet.isSlip && !intendedNames.includes(unmet.name));
  if (slip) throw new InputError(`${slip.problem} ${unlessIntended(slip.name)}`);
}

/** The same for a single run. */
export function requireNames(scenario: AnyScenario, sim: Simulation): void {
  const list: NameList = { met: {}, existing: {} };
  addAsked(list, sim.judge.asked);
  for (const used of namesInSettings(sim.plan)) list.met[keyOf(used)] = false;
  if (Object.values(list.met).every(Boolean)) return;
  for (const outline of new Set(sim.nodes.map(({ planned }) => planned.chart))) {
    addNodeOutline(list, outline);
    for (const known of [outline, ...outline.descendants.map((below) => below.outline)]) addOutline(list, known);
  }
  for (const outline of sim.judge.asked.outlines) addOutline(list, outline);
  addExisting(
    list,
    'promise actor',
    sim.nodes.flatMap(({ promiseCounts }) => [...(promiseCounts?.keys() ?? [])].filter((name) => name !== undefined)),
  );
  rejectEvidentNames(list, scenario, sim.violation !== undefined);
}
