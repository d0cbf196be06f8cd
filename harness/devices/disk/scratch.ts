// Code that nodes run is also run outside any: the scenario's file imports their modules, and the handles in a service's
// state are closed after its run. It gets a disk that nobody else sees.

import { InputError } from '../../base/errors.ts';
import { type Loading, type Scope, START_DATE } from '../../model/host.ts';
import { loadingBench } from '../../modules/bench/bench.ts';
import { inScope, outside } from '../../platform/in-scope.ts';
import { loadingScope } from '../../platform/loading.ts';
import { real } from '../../platform/real.ts';
import { Disk } from './disk.ts';
import { type EffectName, Files } from './files.ts';

class ScratchFiles extends Files {
  /** That of the call in progress. */
  scope!: Scope;

  protected now = (): number => START_DATE;
  protected takeError = (): undefined => {};
  protected log = (): void => {};
  readonly isStopped = false;

  protected perform(_name: EffectName, _words: string, act: () => void): void {
    this.scope.loading!.did('changes a file');
    act();
  }

  refuse(what: string): never {
    throw new InputError(`A module ${what} as it loads, which a node could not do.`);
  }

  later(_words: string, finish: () => void): void {
    const { scope } = this;
    if (scope.loading === CLOSING) return;
    const finishInScope = (): void => {
      this.scope = scope;
      if (!scope.loading!.isOver()) inScope(scope, finish);
    };
    outside(() => real.setImmediate(finishInScope));
  }
}

const scratches = new WeakMap<object, ScratchFiles>();

/** The files of a module that loads outside any node. All those of one load of a scenario share them. */
export function scratchOf(scope: Scope): Files {
  const owner = loadingBench() ?? scope;
  if (!scratches.has(owner)) scratches.set(owner, new ScratchFiles(new Disk()));
  return Object.assign(scratches.get(owner)!, { scope });
}

const CLOSING: Loading = {
  isBench: false,
  isRepeat: true,
  isOver: () => false,
  did: (_, undo) => undo && outside(() => real.setImmediate(undo)),
  usesGlobal() {},
};

/** Runs code of a node whose run is over. What it writes goes nowhere, and its asynchronous calls never finish. */
export function withoutFiles(code: () => void): void {
  inScope(loadingScope(CLOSING, 0), code);
}
