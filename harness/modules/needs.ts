// What the nodes that run one logic need, so that they share nothing that processes would not.

import { isBuiltin } from 'node:module';
import { InputError } from '../base/errors.ts';
import { isInPackage, ownModule } from '../base/packages.ts';
import { shownPath } from '../base/text.ts';
import { stateMakers } from '../model/service.ts';
import { choose } from '../platform/choose.ts';
import type { Bench } from './bench/bench.ts';
import { moduleOfLogic } from './bench/from-module.ts';
import { holders, recipes, type SetUp } from './bench/recipes.ts';
import { compile } from './loader/compile.ts';
import { isObject } from './loader/namespace.ts';
import { keptOnBuiltIn } from './state/built-ins.ts';
import { noteOwnFile } from './state/closures.ts';
import { changeable } from './state/literals.ts';
import { type Place, Reach, placeText } from './state/reach.ts';
import { changed, Watch } from './state/watch.ts';

noteOwnFile(choose, ownModule('net/choose').href);

/** Where a system was built. */
export interface Provenance {
  /** Undefined if Statequake has not loaded the scenario itself. */
  readonly bench: Bench | undefined;
  /** Those of the calls that led to its definition, the innermost first. */
  readonly files: readonly string[];
  readonly setUps: readonly SetUp[];
}

export const LOAD_IT =
  'Statequake can give each node its own only if it loads the scenario itself. Define the scenario at the top level of ' +
  'a module that is not a test, and import it from there; or give the node its machine with fromModule().';

const OF_A_PAGE = /^(window|self|document|location|navigator|localStorage|sessionStorage)$/;
const OF_A_PROCESS = /^(Math\.random|crypto|setTimeout|setInterval|BroadcastChannel)$/;

export const firstPlace = (places: Iterable<Place>, isImported: boolean): Place | undefined =>
  [...places].find((place) => place.isImported === isImported);

export function reachIn({ bench, files }: Provenance): Reach {
  return new Reach((file) => bench?.isBenchFile(file) ?? files.includes(file!));
}

const globalsByFile = new Map<string, readonly string[]>();

function globalsAtLoad(file: string): readonly string[] {
  try {
    if (!globalsByFile.has(file))
      globalsByFile.set(
        file,
        compile(file, '', { root: '', isEntry: false, define: {}, compilerOptions: () => ({}) }).globalsAtLoad,
      );
  } catch {
    // It is in a language that only the test runner knows.
    globalsByFile.set(file, []);
  }
  return globalsByFile.get(file)!;
}

export class Needs {
  readonly reach: Reach;
  readonly usesImports: boolean;
  readonly isFromModule: boolean;
  /** In words: why their modules keep state. */
  keeps: string | undefined;
  /** What they change and read, and cannot have their own of. */
  shared: Place | undefined;
  keptOnBuiltIn: Place | undefined;
  readonly watch: Watch | undefined;
  private isUnread: boolean;

  /** `others` are the inputs and `restart` functions of the nodes. */
  constructor(
    logic: object,
    others: Iterable<unknown>,
    private readonly provenance: Provenance,
  ) {
    const { bench, files, setUps } = provenance;
    const reach = (this.reach = reachIn(provenance).add([logic, ...others]));
    const { reads, writes, opaque, loads, values, imports, data } = reach;
    this.usesImports = values.size > 0 || [...imports].some(({ specifier }) => !isBuiltin(specifier));
    this.isFromModule = this.isUnread = [logic, ...values].some((value) => moduleOfLogic.has(value));
    const handedOver = setUps.flatMap(({ args }) => args).filter((arg) => !recipes.has(arg as object));
    if (this.usesImports) reach.add(handedOver);
    for (const [object, place] of data) if (changed.has(object) && bench) writes.set(object, place);
    for (const [key, { isImported }] of writes) if (!isImported && isObject(key)) holders.delete(key);
    for (const literal of reach.changesInPlace ? reach.literals : []) changeable.add(literal);
    const late = !bench && loads.find(({ name, file = '' }) => name === 'import()' && !isInPackage(file));
    if (late) throw new InputError(`Node code calls ${placeText(late)}, and so needs modules of its own. ${LOAD_IT}`);

    const ofState = reachIn(provenance).add([stateMakers.get(logic)]);
    const kept = firstPlace(
      [writes, opaque, ofState.writes, ofState.opaque].flatMap((places) => [...places.values()]),
      true,
    );
    this.keeps = kept ? `${placeText(kept)} may keep state` : loads[0] && 'it loads modules as it runs';
    this.keptOnBuiltIn = keptOnBuiltIn(reach.builtIns);
    // Node's own namespaces do not show which variable an export is.
    const isRead = ([key, { file }]: [unknown, Place]): boolean =>
      reads.has(key as object) || (!bench && typeof key === 'string' && !files.includes(file!));
    const used = [...writes].filter(isRead).map(([, place]) => place);
    this.shared = firstPlace([...used, ...opaque.values()], false) ?? (bench ? undefined : (kept ?? loads[0]));
    // What that function gives out is for the service to change.
    if (firstPlace(ofState.data.values(), true)) this.keeps ??= 'its `state` comes from a module';
    // Nodes with modules of their own never touch the bench's imports, though a property may fill their caches.
    const isWatched = ([object, { isImported }]: [object, Place]): boolean =>
      !writes.has(object) && !(isImported && bench && this.keeps);
    const watch = reach.changesInPlace ? new Watch([...data].filter(isWatched)) : undefined;
    this.watch = watch?.isEmpty ? undefined : watch;
  }

  /** Code that comes from `fromModule` can be read only when a node has loaded it. */
  noteLoaded(logic: unknown): void {
    if (this.isUnread) this.keptOnBuiltIn ??= keptOnBuiltIn(reachIn(this.provenance).addImported(logic).builtIns);
    this.isUnread = false;
  }

  /** Why one of the nodes is to have modules of its own, in words, if it is. */
  reasonFor(hasOwnGlobals: boolean, hasMocks: boolean): string | undefined {
    const { bench } = this.provenance;
    if (this.isFromModule) return 'it comes from fromModule';
    if (!bench) return undefined;
    if (this.keeps) return this.keeps;
    if (hasMocks && (this.usesImports || this.reach.imports.size > 0)) return 'its modules have mocks';
    if (!this.usesImports && bench.preludes.size === 0) return undefined;
    return bench.effect ?? (hasOwnGlobals ? 'its modules load with its own globals' : undefined);
  }

  /** In words: what one of the nodes lacks because Statequake has not loaded the scenario, if anything. */
  lack(isPage: boolean, hasMocks: boolean): string | undefined {
    if (this.shared) return `may keep state in ${placeText(this.shared)}, which all nodes and runs share`;
    for (const file of this.reach.files) {
      if (this.provenance.files.includes(file)) continue;
      if (hasMocks) return `runs ${shownPath(file)}, which was loaded without the scenario's \`mocks\``;
      const read = globalsAtLoad(file).find((name) => OF_A_PROCESS.test(name) || (isPage && OF_A_PAGE.test(name)));
      if (read) return `runs ${shownPath(file)}, which used \`${read}\` as it loaded outside any node`;
    }
    return undefined;
  }
}
