import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot } from 'xstate';

/** The process that these stand in front of. */
interface Owner {
  readonly system: TableSystem;
  lookUp(id: string): AnyActorRef | undefined;
  deliver(event: AnyEventObject): void;
  snapshot(): AnyMachineSnapshot;
  refuse(reason: string): never;
}

/** `system`, as a machine on the table engine sees it. */
export class TableSystem {
  readonly #process: Owner;

  constructor(process: Owner) {
    this.#process = process;
  }

  get(id: string): AnyActorRef | undefined {
    return this.#process.lookUp(id);
  }

  static processOf(system: TableSystem): Owner {
    return system.#process;
  }
}

/** `self`, as a machine on the table engine sees it. */
export class TableSelf {
  readonly #process: Owner;

  constructor(
    process: Owner,
    readonly id: string,
  ) {
    this.#process = process;
  }

  get sessionId(): string {
    return this.id;
  }

  get ref(): this {
    return this;
  }

  get system(): TableSystem {
    return this.#process.system;
  }

  /** Bound, as on a real actor. */
  get send(): (event: AnyEventObject) => void {
    return (event) => this.#process.deliver(event);
  }

  getSnapshot(): AnyMachineSnapshot {
    return this.#process.snapshot();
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
        return TableSystem.processOf(systemOf(this)).refuse(`it uses ${owner}.${name}`);
      },
    });
  }
}

const SELF_MEMBERS = 'subscribe on select start stop getPersistedSnapshot logic options clock logger src _parent'.split(
  ' ',
);
refuse(TableSelf.prototype, 'self', SELF_MEMBERS, (self: TableSelf) => self.system);
refuse(TableSystem.prototype, 'system', ['getAll', 'getSnapshot', 'inspect', 'scheduler'], (system) => system);
