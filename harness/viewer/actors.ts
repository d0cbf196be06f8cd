// What each moment of a run did to the nodes, their children, their disks and their storage.

import { brief } from '../base/text.ts';
import { leavesOf, pathsOf } from '../model/outline.ts';
import type { TraceChild, TraceFiles, TraceKept, TraceStep, TraceStorage } from '../model/trace.ts';
import type { Account } from '../story/account.ts';
import type { Moment } from '../story/lines.ts';
import type { Outcome, PageActor, PageData, Update } from './data.ts';
import { Machines } from './machines.ts';
import { apply, diff, type Patch, whole } from './patch.ts';

type Shown = Pick<TraceChild, 'value' | 'status' | 'context' | 'error'> & Partial<Pick<TraceChild, 'transitions'>>;

interface TrackedActor {
  readonly index: number;
  readonly actor: PageActor;
  machine?: number;
  last?: Shown;
  context: unknown;
  /** Whether its next update goes on from its last. */
  continues: boolean;
}

const NO_ITEMS: TraceStorage = { localStorage: {}, sessionStorage: {} };

function storagePatch(changed: TraceStorage): Patch {
  const ofArea = (items: [string, string | null][]): Patch => ({
    set: items.flatMap(([key, value]) => (value === null ? [] : [[key, whole(value)] as const])),
    drop: items.flatMap(([key, value]) => (value === null ? key : [])),
  });
  const areas = Object.entries(changed).map(([area, items]) => [area, Object.entries(items)] as const);
  return { set: areas.flatMap(([area, items]) => (items.length > 0 ? [[area, ofArea(items)] as const] : [])) };
}

export class Actors {
  private readonly machines = new Machines();
  private readonly actors: PageActor[] = [];
  private readonly outcomes: Outcome[] = [];
  private readonly outcomeIndexes = new Map<string, number>();
  private readonly bases: unknown[] = [];
  /** By node, and then by kind and path. */
  private readonly known = new Map<string, Map<string, TrackedActor>>();

  constructor(private readonly account: Account) {
    const firstContexts = new Map(account.trace.steps.toReversed().map(({ node, context }) => [node, context]));
    for (const { id, chart } of account.sim.plan.nodes) {
      const machine = this.machines.indexOf(chart);
      if (machine === this.bases.length) this.bases.push(firstContexts.get(id));
      this.known.set(id, new Map());
      Object.assign(this.find({ node: id, path: '', kind: 'root', base: machine }), {
        machine,
        context: this.bases[machine],
      });
    }
  }

  /** Call it for each moment, in order. */
  updatesOf({ kind, subject, files }: Moment): Update[] {
    const { steps, faults } = this.account.trace;
    if (kind === 'step') return this.ofStep(steps[subject]);
    if (kind !== 'fault') return [];
    const { episode, step } = faults[subject];
    if (episode?.condition !== 'down') return [];
    const kept = episode.nodes.includes(steps[step]?.node) ? steps[step].kept : undefined;
    const saved = kept ? this.ofNode(steps[step].node, kept) : [];
    return [...saved, ...episode.nodes.flatMap((node) => this.stopChildren(node)), ...this.ofDisks(files)];
  }

  private stopChildren(node: string): Update[] {
    return [...this.known.get(node)!.values()]
      .filter(({ actor, last }) => actor.kind === 'child' && last?.status === 'active')
      .map((child) => this.update(child, { ...child.last!, status: 'stopped', transitions: [] }));
  }

  /** Call it last. */
  data(): Pick<PageData, 'machines' | 'actors' | 'rootMachines' | 'bases' | 'outcomes'> {
    const { actors, outcomes } = this;
    const rootMachines = actors.flatMap(({ base }) => base ?? []);
    return { machines: this.machines.all, actors, rootMachines, bases: this.bases.map(whole), outcomes };
  }

  private find(actor: PageActor): TrackedActor {
    const [ofNode, key] = [this.known.get(actor.node)!, actor.kind + actor.path];
    if (!ofNode.has(key))
      ofNode.set(key, { index: this.actors.push(actor) - 1, actor, context: undefined, continues: false });
    return ofNode.get(key)!;
  }

  private ofStep(step: TraceStep): Update[] {
    const stored = Object.entries(step.storage ?? {}).map(([node, changed]): Update => {
      const [actor, outcome, first] = this.update(this.find({ node, path: '', kind: 'storage' }), {
        status: 'active',
        context: NO_ITEMS,
      });
      const patch = storagePatch(changed);
      return [actor, outcome, first ? whole(apply(NO_ITEMS, patch)) : patch];
    });
    // A page that reloads is never shown as down.
    const gone = step.kind === 'restart' ? this.stopChildren(step.node) : [];
    return [...gone, ...this.ofNode(step.node, step), ...stored, ...this.ofDisks(step.files)];
  }

  private ofDisks(files: TraceFiles = {}): Update[] {
    return Object.entries(files).map(([node, changed]) => {
      const disk = this.find({ node, path: '', kind: 'disk' });
      const all = Object.entries({ ...(disk.context as object), ...changed }).filter(([, text]) => text !== null);
      return this.update(disk, { status: 'active', context: Object.fromEntries(all) });
    });
  }

  private ofNode(node: string, root: TraceKept): Update[] {
    const children = (root.children ?? []).map((child) => {
      const known = this.find({ node, path: child.path, kind: 'child' });
      known.machine = this.machines.indexOf(this.account.outlines.get(child)!);
      const update = this.update(known, child);
      known.continues = child.status === 'active';
      return update;
    });
    return [this.update(this.find({ node, path: '', kind: 'root' }), root), ...children];
  }

  private update(known: TrackedActor, shown: Shown): Update {
    const { value, status, context, transitions = [] } = shown;
    const { machine, continues } = known;
    const error = 'error' in shown ? brief(shown.error, Infinity) : undefined;
    const key = JSON.stringify([machine, value, status, error, transitions, continues]);
    if (!this.outcomeIndexes.has(key)) {
      const [paths, leaves] = [pathsOf(value ?? {}), leavesOf(value).map((keys) => keys.at(-1)!)];
      const outcome = {
        machine,
        value,
        status,
        error,
        transitions,
        paths,
        leaves,
        ...(!continues && { isNew: true as const }),
      };
      this.outcomeIndexes.set(key, this.outcomes.push(outcome) - 1);
    }
    const [outcome, patch] = [this.outcomeIndexes.get(key)!, diff(known.context, context)];
    Object.assign(known, { last: shown, context, continues: true });
    return patch ? [known.index, outcome, patch] : [known.index, outcome];
  }
}
