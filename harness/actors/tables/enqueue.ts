import { Do, Op, Unsupported } from './ops.ts';

interface Timing {
  readonly id?: string;
  readonly delay?: unknown;
}

/** What a function given to `enqueueActions` adds to. One serves a whole table, since such functions never nest. */
export class Collector {
  ops: Op[] = [];
  readonly enqueue: unknown;

  constructor(table: { action(action: unknown): Op }) {
    const add = (op: Op): void => void this.ops.push(op);
    const refuse = (name: string) => (): void =>
      add(
        new Op(Do.custom, () => {
          throw new Unsupported(`it uses ${name}`);
        }),
      );
    this.enqueue = Object.assign((action: unknown) => add(table.action(action)), {
      assign: (assignment: unknown) => add(new Op(Do.assign, assignment)),
      sendTo: (to: unknown, event: unknown, timing?: Timing) =>
        add(new Op(Do.sendTo, event, to, timing?.id, timing?.delay)),
      raise: (event: unknown, timing?: Timing) => add(new Op(Do.raise, event, undefined, timing?.id, timing?.delay)),
      cancel: (id: unknown) => add(new Op(Do.cancel, undefined, undefined, id)),
      emit: (event: unknown) => add(new Op(Do.emit, event)),
      sendParent: (event: unknown, timing?: Timing) =>
        add(new Op(Do.sendTo, event, '#_parent', timing?.id, timing?.delay)),
      spawnChild: refuse('spawnChild'),
      stopChild: refuse('stopChild'),
    });
  }
}
