import { createRequire } from 'node:module';
import type { AnyActor, AnyActorLogic } from 'xstate';
import type { Host } from '../model/host.ts';
import type { Outline } from '../model/outline.ts';
import type { PlannedNode } from '../model/plan.ts';
import type { Engine, Origin, Process } from '../model/process.ts';
import { running } from '../platform/scope.ts';
import { watchRoots } from './chart/actor-adapter.ts';
import { outlineOf } from './chart/outline-of.ts';
import { type Inspector, StockProcess } from './stock/stock-process.ts';
import { Family } from './tables/family.ts';
import { TableProcess } from './tables/table-process.ts';

/** A node's code may make actors of its own, as a class that wraps a machine does. They belong to the node like any child. */
function adopt(root: AnyActor): void {
  const { process } = (running.scope?.host ?? {}) as { process?: Process };
  if (process instanceof StockProcess) process.adopt(root);
  else if (process instanceof TableProcess) process.refuse('it makes actors of its own');
}

watchRoots(adopt);

const { cache } = createRequire(import.meta.url);
const XSTATE = /[\\/]dist[\\/]xstate(\.development)?\.cjs\.js$/;

/** A library that pins its version of XState brings a copy of its own. Node loads each copy as CommonJS, however it is imported. */
function watchOtherCopies(): void {
  for (const file in cache) {
    const { Actor } = (XSTATE.test(file) ? cache[file]!.exports : {}) as { Actor?: { prototype: object } };
    if (Actor) watchRoots(adopt, Actor);
  }
}

/** Chooses the engine of each machine, for one check. */
export class Engines {
  private readonly families = new WeakMap<Outline, Family>();

  constructor() {
    watchOtherCopies();
  }

  /** Why a node's logic cannot run on the tables, if it cannot. */
  reasonForStock(outline: Outline): string | undefined {
    return this.families.get(outline)?.reasonForStock;
  }

  /** Whether a machine has had so many children that XState, which copies them all for each, takes seconds over a run. */
  isSlowOnStock(outline: Outline): boolean {
    return this.families.get(outline)?.hasManyChildren ?? false;
  }

  /** `logic` is the node's own version of that in its spec. A table would not pay for one life. */
  createProcess(
    node: PlannedNode,
    logic: AnyActorLogic,
    host: Host,
    origin: () => Origin,
    engine: Engine,
    inspector?: Inspector,
  ): Process {
    if (logic !== node.spec.machine) return new StockProcess(logic, outlineOf(logic), host, origin, inspector);
    const family = engine === 'tables' && this.familyOf(node);
    return family && family.reasonForStock === undefined
      ? new TableProcess(family, host, origin)
      : new StockProcess(logic, node.chart, host, origin, inspector);
  }

  private familyOf({ spec, chart }: PlannedNode): Family {
    let family = this.families.get(chart);
    if (!family) this.families.set(chart, (family = new Family(spec.machine, chart)));
    return family;
  }
}
