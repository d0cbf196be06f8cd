// Properties use the bench's instance of each module, which no node with its own ever changes. So one that reads a
// module's state is a mistake. Its code shows most of those, and the rest show in its answers.

import { InputError } from '../base/errors.ts';
import { isInPackage } from '../base/packages.ts';
import type { Predicate, PropertyData } from '../model/properties.ts';
import type { System } from '../model/system.ts';
import { running } from '../platform/scope.ts';
import { seeingAs } from './bench/dispatch.ts';
import type { NodeModules } from './bench/node-modules.ts';
import { recipes } from './bench/recipes.ts';
import { firstPlace, type Provenance, reachIn } from './needs.ts';
import { type Place, type Reach, placeText } from './state/reach.ts';

function staleRead(problem: string): InputError {
  return new InputError(
    `${problem}. Each node has its own instance of each module, so a property never sees a node's through an import. ` +
      'Give the node its machine with fromModule(), and read nodes[id].exports.',
  );
}

export const readsState = (place: Place): InputError =>
  staleRead(`A property reads ${placeText(place)}, which nodes change`);

export class PropertyImports {
  /** What the properties and the scenario's other functions reach. */
  readonly reach: Reach;
  readonly usesImports: boolean;

  constructor({ properties, observers, milestones, metrics, faults }: System, provenance: Provenance) {
    this.reach = reachIn(provenance).add([properties, observers, milestones, metrics, faults]);
    this.usesImports = [...this.reach.reads.values()].some(({ isImported }) => isImported);
  }

  /** Whether they hold imported objects, which they could tell from those of a node. */
  get knowIdentities(): boolean {
    const { compared, data } = this.reach;
    const keysOf = (object: object): unknown[] =>
      object instanceof Map || object instanceof Set ? [...object.keys()] : Array.isArray(object) ? object : [];
    const holdsObjects = (object: object): boolean => keysOf(object).some((key) => /object|symbol/.test(typeof key));
    return (
      !!firstPlace(compared.values(), true) || [...data].some(([object, at]) => at.isImported && holdsObjects(object))
    );
  }

  /** Throws an `InputError` if they read what nodes change, by the reaches of those. */
  rejectStaleReads(ofNodes: readonly Reach[]): void {
    const { reads, writes, compared } = this.reach;
    const isPackaged = ({ file = '' }: Place): boolean => isInPackage(file);
    // A package that changes as it is read, as one for schemas does, is filling its caches.
    const fillsCaches = [...writes.values()].some(isPackaged);
    for (const [key, place] of reads) {
      const isChanged = ofNodes.some((node) => node.writes.has(key) && !writes.has(key));
      const isHidden = ofNodes.some((node) => node.opaque.has(key) && recipes.has(key as object));
      if (place.isImported && (isChanged || isHidden) && !(fillsCaches && isPackaged(place))) throw readsState(place);
    }
    const place = firstPlace(compared.values(), true);
    if (place) throw staleRead(`A property compares something with ${placeText(place)}`);
  }

  /** A property that throws an `InputError` if the modules of one of some nodes would give it another answer. */
  compared(property: PropertyData, hasOwn: (id: string) => boolean): PropertyData {
    const attempt = (ask: () => unknown): unknown => {
      try {
        return ask();
      } catch {
        return 'throws';
      }
    };
    const comparing =
      (predicate: Predicate): Predicate =>
      (world, id) => {
        for (const host of running.scope?.hosts?.() ?? []) {
          if (!host.modules || !hasOwn(host.id)) continue;
          const theirs = attempt(() => seeingAs(host.modules as NodeModules, predicate, (own) => own(world, id)));
          if (
            !Object.is(
              theirs,
              attempt(() => predicate(world, id)),
            )
          )
            throw staleRead(`Property "${property.name}" would answer otherwise with the modules of node "${host.id}"`);
        }
        return predicate(world, id);
      };
    return { ...property, goal: comparing(property.goal), when: property.when && comparing(property.when) };
  }
}
