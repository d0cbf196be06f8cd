// Gives the nodes of one system modules of their own, where they need them.

import { keepIdentity } from '../base/copy.ts';
import type { Host } from '../model/host.ts';
import type { Loaded, Plan, PlannedNode } from '../model/plan.ts';
import { StartAgain } from '../model/process.ts';
import type { NodeSpec } from '../model/system.ts';
import type { Bench } from './bench/bench.ts';
import { dispatchUntilEnd } from './bench/dispatch.ts';
import { moduleOfLogic } from './bench/from-module.ts';
import { type TriggerFiles, NodeModules } from './bench/node-modules.ts';
import { recipes } from './bench/recipes.ts';
import { importsGivenToModules, rejectSharedDevice, rejectUseOfOriginal } from './given-objects.ts';
import { InertPackages } from './inert-packages.ts';
import { Graph, type Mocks } from './loader/graph.ts';
import { isObject } from './loader/namespace.ts';
import type { Project } from './loader/project.ts';
import { Realm } from './loader/realm.ts';
import { LOAD_IT, Needs, type Provenance, reachIn } from './needs.ts';
import { PropertyImports, readsState } from './property-imports.ts';
import { effectsOf } from './set-ups.ts';
import { type Place, placeText } from './state/reach.ts';

const MOVE_IT = 'Move it to a variable of one of your own modules.';

/** A node as another evaluation of the scenario's file has it. */
export interface Twin extends Pick<Provenance, 'bench' | 'setUps'> {
  readonly spec: NodeSpec;
}

export class Isolation {
  /** Has to be set before the first run, if any node has a `reason`. */
  project: Project | undefined;
  /** Whether any node changes and reads what it cannot have its own of. */
  isShared: boolean;
  private readonly ofProperties: PropertyImports;
  private readonly byLogic = new Map<unknown, Needs>();
  private readonly byPlatform = new Map<string, InertPackages>();
  private readonly triggers: readonly TriggerFiles[];
  /** The imported objects that nodes compare by identity. An input or a workload event holds those very ones. */
  private readonly compared: readonly object[];
  private readonly mocks: Mocks | undefined;

  constructor(
    private readonly plan: Plan,
    readonly provenance: Provenance,
  ) {
    const { nodes, system } = plan;
    const { mocks = {} } = system;
    const { bench, files } = provenance;
    this.project = bench?.graph.project;
    this.mocks = Object.keys(mocks).length > 0 ? { file: files[0], modules: mocks } : undefined;
    this.ofProperties = new PropertyImports(system, provenance);
    const roots = new Map<object, Set<unknown>>();
    for (const { machine, input, restart } of nodes.map(({ spec }) => spec))
      roots.set(machine, (roots.get(machine) ?? new Set()).add(input).add(restart));
    for (const [logic, parts] of roots) this.byLogic.set(logic, new Needs(logic, parts, provenance));
    this.isShared = this.all.some(({ shared }) => shared);
    const reaches = this.all.map(({ reach }) => reach);
    this.triggers = effectsOf(provenance, reaches);
    const compared = reaches.flatMap(({ compared, writes }) =>
      [...compared.keys()].filter((key) => isObject(key) && recipes.has(key) && !writes.has(key)),
    ) as object[];
    this.compared = [...compared, ...importsGivenToModules(plan)];
    this.compared.forEach(keepIdentity);
    for (const node of nodes) rejectUseOfOriginal(node, this.needsOf(node).reach, this.ofProperties.reach);
    for (const globals of new Set(nodes.map(({ spec }) => spec.globals)))
      if (globals) rejectSharedDevice(globals, provenance);
    if (bench && this.ofProperties.usesImports && this.hasOwnModules) this.guardProperties(bench);
  }

  private get all(): Needs[] {
    return [...this.byLogic.values()];
  }

  needsOf({ spec }: PlannedNode): Needs {
    return this.byLogic.get(spec.machine)!;
  }

  private guardProperties(bench: Bench): void {
    const { ofProperties, all, plan } = this;
    const reaches = all.map(({ reach }) => reach);
    // What a mock or a module from `fromModule` does is not known yet, so it may do whatever those that the bench has offer.
    if (this.mocks || all.some(({ isFromModule }) => isFromModule))
      reaches.push(reachIn(this.provenance).add(bench.offered));
    ofProperties.rejectStaleReads(reaches);
    const hasOwn = (id: string): boolean => this.reasonFor(plan.byId.get(id)!) !== undefined;
    plan.properties.forEach((property, index) => (plan.properties[index] = ofProperties.compared(property, hasOwn)));
  }

  /** Why a node has modules of its own, in words, if it has. */
  reasonFor(node: PlannedNode): string | undefined {
    return this.needsOf(node).reasonFor(node.site?.kind === 'page' || !!node.spec.globals, !!this.mocks);
  }

  get hasOwnModules(): boolean {
    return this.plan.nodes.some((node) => this.reasonFor(node));
  }

  /** Whether a verdict could rest on Statequake having loaded the scenario. */
  get needsBench(): boolean {
    return this.isShared || this.hasOwnModules || this.all.some(({ watch }) => watch);
  }

  /** Why "holds" would not be earned, if it would not. */
  get doubt(): string | undefined {
    for (const node of this.plan.nodes) {
      const needs = this.needsOf(node);
      const kept = needs.keptOnBuiltIn;
      if (kept)
        return `Node "${node.id}" keeps state in ${placeText(kept)}, which all nodes and runs share. ${MOVE_IT}`;
      const lack = !this.provenance.bench && needs.lack(node.site?.kind === 'page', !!this.mocks);
      if (lack) return `Node "${node.id}" ${lack}. ${LOAD_IT}`;
    }
    return undefined;
  }

  /** A variable of the bench that nodes change and properties read, if there is one. */
  get spy(): Place | undefined {
    const isSpy = ([key, { isImported }]: [unknown, Place]): boolean =>
      !isImported && this.ofProperties.reach.reads.has(key as object);
    return this.all.flatMap(({ reach }) => [...reach.writes]).find(isSpy)?.[1];
  }

  /** Whether nodes write anything that a test could read afterwards. */
  get hasSpies(): boolean {
    return this.all.some(({ reach }) => reach.writes.size + reach.mocks.size > 0);
  }

  /** Whether node code reads other values than in another load of the same scenario, as it does if a test has set some. */
  differsFrom(other: Isolation): boolean {
    const valuesOf = ({ all, ofProperties }: Isolation): Map<string, unknown> =>
      new Map([ofProperties, ...all].flatMap(({ reach }) => [...reach.constants]));
    const theirs = valuesOf(other);
    return [...valuesOf(this)].some(([place, value]) => theirs.has(place) && !Object.is(theirs.get(place), value));
  }

  get mockFunctions(): number {
    return this.all.reduce((sum, { reach }) => sum + reach.mocks.size, 0);
  }

  /** The keys of `mocks` that some node has imported. */
  get mocksUsed(): string[] {
    return [...this.byPlatform.values()].flatMap(({ graph }) => [...graph.mocksUsed]);
  }

  /** Whether the last run has to be made again, because it has changed a package that its nodes shared. */
  hasChangedPackage(): boolean {
    return [...this.byPlatform.values()].filter((inert) => inert.hasChanged()).length > 0;
  }

  /**
   * Prepares one life of a node. If it is to have modules of its own, returns the function that loads them. In a
   * reference run it has them even if it seems not to need them, unless a property could tell the difference. A host
   * that has been given the `modules` of an earlier life keeps them.
   */
  prepare(
    node: PlannedNode,
    host: Host,
    isReference: boolean,
    twin?: Twin,
  ): (() => Loaded | Promise<Loaded>) | undefined {
    const needs = this.needsOf(node);
    const { bench, setUps } = twin ?? this.provenance;
    const { spec } = twin ?? node;
    if (needs.watch) host.afterStep = () => this.look(needs, host);
    // A reference run has fresh modules, and so confirms that a node could do without them.
    const isOwn =
      this.reasonFor(node) || (isReference && bench && needs.usesImports && !this.ofProperties.knowIdentities);
    if (!isOwn) return twin && (() => ({ spec, exports: undefined }));
    const platform = node.site?.kind === 'page' ? 'browser' : 'node';
    return () => {
      if (!this.byPlatform.has(platform))
        this.byPlatform.set(platform, new InertPackages(Graph.of(this.project!, platform, this.mocks)));
      const inert = this.byPlatform.get(platform)!;
      const modules = (host.modules ??= new NodeModules(
        new Realm(inert.graph, bench, isReference ? undefined : inert),
        setUps,
        this.triggers,
      )) as NodeModules;
      const { afterStep } = host;
      host.afterStep = () => {
        afterStep?.();
        if (!isReference && inert.stepHasChanged()) host.fail(new StartAgain());
      };
      dispatchUntilEnd(host);
      const { imports = [], preludes } = this.provenance.bench ?? {};
      this.provenance.bench?.globals.giveTo(host);
      return modules.whenLoaded(() => {
        for (const wanted of imports)
          if (needs.reach.imports.has(wanted) || preludes!.has(wanted)) modules.import(wanted);
        for (const value of twin ? [] : needs.reach.values) modules.own(value);
        const [machine, input, restart] = [spec.machine, spec.input, spec.restart].map((part) =>
          modules.ownWithin(part),
        );
        modules.catchUp();
        needs.noteLoaded(machine);
        for (const object of this.compared) if (modules.has(object)) keepIdentity(modules.own(object));
        return {
          spec: { ...spec, machine, input, restart } as NodeSpec,
          exports: modules.own(moduleOfLogic.get(spec.machine)),
        };
      });
    };
  }

  /** Looks for a change to what nodes share. */
  private look(needs: Needs, host: Host): void {
    const change = needs.watch!.change();
    if (!change) return;
    const [object, place] = change;
    if (!place.isImported || !this.provenance.bench) {
      needs.shared ??= place;
      this.isShared = true;
      return;
    }
    for (const other of this.all) if (other.reach.data.has(object)) other.keeps ??= `${placeText(place)} keeps state`;
    host.fail(this.ofProperties.reach.reads.has(object) ? readsState(place) : new StartAgain());
  }
}
