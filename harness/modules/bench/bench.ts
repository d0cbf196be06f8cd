// The test bench: a scenario's file, evaluated outside any node, with modules that only it and its properties use.

import { isBuiltin } from 'node:module';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { isInPackage } from '../../base/packages.ts';
import { shownPath } from '../../base/text.ts';
import type { Loading, Scope } from '../../model/host.ts';
import { inScope } from '../../platform/in-scope.ts';
import { loadingScope, whileLoading } from '../../platform/loading.ts';
import { real } from '../../platform/real.ts';
import { running } from '../../platform/scope.ts';
import { NoNode } from '../../platform/caller.ts';
import { Graph, type Import, type Module } from '../loader/graph.ts';
import type { Namespace } from '../loader/namespace.ts';
import { importOf } from '../loader/open.ts';
import type { Project } from '../loader/project.ts';
import { type Instance, Realm } from '../loader/realm.ts';
import { dispatcherFor, own } from './dispatch.ts';
import { BenchGlobals } from './globals.ts';
import { addRecipes, type Recipe, recipes } from './recipes.ts';
import { recorded, Recording } from './recording.ts';

/** A module that has not loaded by now is taken to wait for ever. */
const LOAD_LIMIT_MS = 60_000;

/** Rejects if the promise is still pending when nothing is left that could settle it, or at the limit. */
function unlessStuck<T>(loading: Promise<T>): Promise<T> {
  return new Promise((done, fail) => {
    const never = (): void =>
      fail(new Error('a top-level await in it, or in a module that it imports, never settles.'));
    const late = (): void => fail(new Error(`a top-level await has not settled in ${LOAD_LIMIT_MS / 1000} s.`));
    const timer = setTimeout(late, LOAD_LIMIT_MS).unref();
    process.once('beforeExit', never);
    void loading.then(done, fail).finally(() => {
      clearTimeout(timer);
      process.off('beforeExit', never);
    });
  });
}

const loaded = new WeakSet<Graph>();
const benches = new WeakMap<Loading, Bench>();

/** The bench that is loading, if the code that is running is part of one. */
export function loadingBench(): Bench | undefined {
  return benches.get(running.scope?.loading as Loading);
}

export class Bench extends Realm {
  exports: Namespace = {};
  /** In the order of their definitions. */
  readonly scenarios: { build: object }[] = [];
  readonly recording = new Recording((file) => this.isBenchFile(file));
  /** What its files import, in order. */
  readonly imports: Import[] = [];
  /** Those of the project's modules that it imports only for their effects, and so every node loads. */
  readonly preludes = new Set<Import>();
  /** In words: the first thing that a module did as it loaded, and that each node would do for itself. */
  effect: string | undefined = undefined;
  readonly globals = new BenchGlobals();
  private isOver = false;
  /** How many packages that are imported only for their effects are loading. All nodes share what these install. */
  private polyfills = 0;
  private readonly undos: (() => void)[] = [];
  private readonly benchScope: Scope;

  private constructor(
    graph: Graph,
    readonly isRepeat: boolean,
  ) {
    super(graph);
    this.isFirstBench = !loaded.has(graph);
    loaded.add(graph);
    this.benchScope = loadingScope(this.loadingOf(graph.project.entry, true), 0, this.recording);
  }

  /** With `isRepeat`, the file has been evaluated before, so what it prints is not shown. */
  static async load(project: Project, isRepeat: boolean): Promise<Bench> {
    const bench = new Bench(Graph.of(project, 'node'), isRepeat);
    const entry = importOf(project.entry);
    try {
      await whileLoading(async () => {
        const waiting = bench.prepare(entry);
        if (waiting) await unlessStuck(waiting);
        bench.exports = bench.import(entry);
        // What its modules have begun without waiting for it has to run as theirs, or it would get the real files.
        await new Promise((resolve) => real.setImmediate(resolve));
      });
    } catch (error) {
      throw bench.explained(error);
    } finally {
      bench.isOver = true;
      bench.recording.close();
      for (const undo of bench.undos) undo();
    }
    const stateful = bench.globals.findStateful();
    if (stateful) bench.effect ??= `the global ${String(stateful)} keeps state`;
    return bench;
  }

  private explained(error: unknown): unknown {
    const culprit = [...this.instances.values()].findLast(
      ({ failure, pending }) => (failure ?? pending) !== undefined,
    )?.module;
    const isExplained = isInputError(error) && !(error instanceof NoNode);
    if (!culprit || isExplained) return error;
    const problem = `Cannot load ${shownPath(culprit.file)}: ${messageOf(error)}`;
    const imported = this.imports.at(-1);
    if (culprit.compiled.isBench || !imported) return new InputError(problem, { cause: error });
    return new InputError(
      `${problem}\nThe scenario imports it outside any node, where there is no page and no server. If it needs one, ` +
        `let only the node load it:\n  machine: fromModule('${imported.specifier}', 'the name of its export')`,
      { cause: error },
    );
  }

  /** All the exports of the modules that it imports. */
  get offered(): unknown[] {
    return this.imports.map((wanted) => this.instances.get(this.graph.moduleOf(wanted).id)?.exports);
  }

  isBenchFile(file: string | undefined): boolean {
    return this.instances.get(file!)?.module.compiled.isBench === true;
  }

  private loadingOf(file: string, isBench: boolean): Loading {
    const isShared = isBench || this.polyfills > 0;
    const loading: Loading = {
      isBench,
      isRepeat: this.isRepeat,
      isOver: () => this.isOver,
      did: (effect, undo) => {
        if (!isShared) this.effect ??= `${shownPath(file)} ${effect} as it loads`;
        if (undo && (!isShared || this.isRepeat)) this.undos.push(undo);
      },
      usesGlobal: (key, isSetting) => {
        if (isShared && isSetting) this.globals.share(key);
        // A global that a module finds there already has been left by the test runner's load of it.
        if (isShared || (!isSetting && (!this.isRepeat || this.globals.isShared(key)))) return;
        this.globals.hide(key);
        loading.did(`sets the global ${String(key)}`);
      },
    };
    benches.set(loading, this);
    return loading;
  }

  protected override evaluate(instance: Instance): unknown {
    const { file, compiled } = instance.module;
    const scope = compiled.isBench ? this.benchScope : loadingScope(this.loadingOf(file, false), this.instances.size);
    return inScope(scope, () => instance.evaluate(own, recorded));
  }

  /** Whether each node is to have its own of what an import leads to. */
  private isPerNode(wanted: Import, by: Module | undefined): boolean {
    const module = this.graph.moduleOf(wanted);
    return by?.compiled.isBench === true && ('file' in module ? !module.compiled.isBench : isBuiltin(module.id));
  }

  override require(wanted: Import, by?: Module): unknown {
    if (!this.isPerNode(wanted, by) || isBuiltin(wanted.specifier)) return super.require(wanted, by);
    this.imports.push(wanted);
    const exports = super.require(wanted, by);
    addRecipes([[exports, { source: wanted }]]);
    return exports;
  }

  override import(wanted: Import, by?: Module, names?: readonly string[]): Namespace {
    if (!this.isPerNode(wanted, by)) return super.import(wanted, by, names);
    const module = this.graph.moduleOf(wanted);
    const isForEffects = names?.length === 0 && 'file' in module;
    const isPolyfill = isForEffects && isInPackage(module.file);
    if (isForEffects && !isPolyfill) this.preludes.add(wanted);
    this.imports.push(wanted);
    this.polyfills += Number(isPolyfill);
    const imported = super.import(wanted, by, names);
    this.polyfills -= Number(isPolyfill);

    const keys = names ?? Object.keys(imported);
    if ('file' in module) {
      if (!recipes.has(imported)) recipes.set(imported, { source: wanted });
      addRecipes(keys.map((key): [unknown, Recipe] => [imported[key], { source: wanted, partOf: [imported, key] }]));
    }
    return dispatcherFor(wanted, imported, keys);
  }
}
