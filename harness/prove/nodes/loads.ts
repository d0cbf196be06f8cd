// The modules of the nodes that have their own. Those that keep nothing, and do nothing as they load, serve all lives of
// their node, so that their constants are the same in every state.

import type { Loaded } from '../../model/plan.ts';
import { recipes } from '../../modules/bench/recipes.ts';
import type { Isolation } from '../../modules/isolation.ts';
import { isNamespace, isObject } from '../../modules/loader/namespace.ts';
import { reachIn } from '../../modules/needs.ts';
import { changeable } from '../../modules/state/literals.ts';
import { outside } from '../../platform/in-scope.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { Constants } from './constants.ts';

export class Loads {
  /** By the index of a node that has loaded its modules: those, unless they may keep state. */
  private readonly kept = new Map<number, Incarnation['modules']>();

  constructor(
    private readonly isolation: Isolation | undefined,
    private readonly constants: Constants,
  ) {}

  prepare(life: Incarnation): (() => Loaded | Promise<Loaded>) | undefined {
    const { node, run } = life;
    const load = this.isolation?.prepare(node.planned, life, false);
    life.modules = this.kept.get(node.index);
    if (!load || this.kept.has(node.index)) return load;
    const doings = (): string => `${node.randomDraws} ${run.queue.entries.length} ${!life.globals}`;
    return () => {
      const before = doings();
      const note = (loaded: Loaded): Loaded => {
        this.kept.set(node.index, doings() === before && this.keepsNothing(life, loaded) ? life.modules : undefined);
        return loaded;
      };
      const loaded = load();
      return loaded instanceof Promise ? loaded.then(note) : note(loaded);
    };
  }

  /** Whether each life of a node, by its index, loads modules of its own. */
  isAnew(node: number): boolean {
    return this.kept.has(node) && !this.kept.get(node);
  }

  /** Whether a node may have state in its modules, or on `process`. */
  keepsState({ node }: Incarnation): boolean {
    if (this.isAnew(node.index)) return true;
    const uses = this.isolation?.needsOf(node.planned).reach.builtIns ?? [];
    return uses.some(({ root, write }) => write === 'object' && (root === process || root === process.env));
  }

  private keepsNothing({ modules, node, run }: Incarnation, { spec, exports }: Loaded): boolean {
    const needs = this.isolation!.needsOf(node.planned);
    if (needs.keeps || Object.keys(run.plan.system.mocks ?? {}).length > 0) return false;
    const imported = [...needs.reach.reads.keys()].filter(
      (value) => isObject(value) && recipes.has(value) && !isNamespace(value),
    );
    const roots = [spec.machine, spec.input, spec.restart, exports, ...imported.map((value) => modules!.own(value))];
    const reach = outside(() => reachIn(this.isolation!.provenance).add(roots));
    if (reach.mayChange || reach.loads.length > 0 || reach.builtIns.some(({ write }) => write === 'object'))
      return false;
    for (const literal of reach.changesInPlace ? reach.literals : []) changeable.add(literal);
    this.constants.add(reach, spec.machine);
    return true;
  }
}
