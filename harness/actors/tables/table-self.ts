import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';
import type { TableRunner } from './table-runner.ts';

/** `system`, as a machine on the table engine sees it. */
export class TableSystem {
  readonly #runner: TableRunner;

  constructor(runner: TableRunner) {
    this.#runner = runner;
  }

  get(id: string): AnyActorRef | undefined {
    return this.#runner.lookUp(id);
  }

  static runnerOf(system: TableSystem): TableRunner {
    return system.#runner;
  }
}

/** `self`, as a machine on the table engine sees it. */
export class TableSelf {
  readonly #runner: TableRunner;

  constructor(
    runner: TableRunner,
    readonly id: string,
  ) {
    this.#runner = runner;
  }

  get sessionId(): string {
    return this.id;
  }

  get ref(): this {
    return this;
  }

  get system(): TableSystem {
    return this.#runner.system;
  }

  /** Bound, as on a real actor. */
  get send(): (event: AnyEventObject) => void {
    return (event) => this.#runner.deliver(event);
  }

  getSnapshot(): AnyMachineSnapshot {
    return this.#runner.snapshot();
  }

  toJSON(): unknown {
    return { xstate$$type: 1, id: this.id };
  }
}

// Touching any other part of an actor or its system moves the machine to stock actors.
function refuse(prototype: object, owner: string, names: string[], systemOf: (object: never) => TableSystem): void {
  for (const name of names) {
    Object.defineProperty(prototype, name, {
      get(this: never): never {
        return TableSystem.runnerOf(systemOf(this)).refuse(`it uses ${owner}.${name}`);
      },
    });
  }
}

const SELF_MEMBERS = 'subscribe on select start stop getPersistedSnapshot logic options clock logger src'.split(' ');
refuse(TableSelf.prototype, 'self', SELF_MEMBERS, (self: TableSelf) => self.system);
refuse(TableSystem.prototype, 'system', ['getAll', 'getSnapshot', 'inspect', 'scheduler'], (system) => system);
