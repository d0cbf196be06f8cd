import { type ActionFunction, type AnyEventObject, enqueueActions } from 'xstate';
import { peer } from '../kit.ts';
import type { EventOf, Message, NodeEvent } from './messages.ts';
import type { NodeContext } from './node.ts';

export type NodeAction = ActionFunction<NodeContext, NodeEvent, NodeEvent, unknown, never, never, never, never, never>;

interface Effects {
  sendTo(to: ReturnType<typeof peer>, event: AnyEventObject): void;
  raise(event: NodeEvent, options?: { delay: number }): void;
}

/** One action in progress. Most change several links and tell each neighbour, which `assign` and `sendTo` cannot say. */
export class Turn {
  constructor(
    public node: NodeContext,
    private readonly effects: Effects,
    private readonly system: Parameters<typeof peer>[0],
  ) {}

  set(changes: Partial<NodeContext>): void {
    this.node = { ...this.node, ...changes };
  }

  send(to: string, message: Message): void {
    this.effects.sendTo(peer(this.system, to), message);
  }

  tellDetector(type: 'WATCH' | 'UNWATCH', node: string): void {
    this.effects.sendTo(peer(this.system, 'detector'), { type, node });
  }

  raise(event: NodeEvent, delay?: number): void {
    this.effects.raise(event, delay === undefined ? undefined : { delay });
  }

  /** A name for a link or an attempt that no node has used or will use. */
  newName(): string {
    const { site, startedAt, serial } = this.node;
    this.set({ serial: serial + 1 });
    return `${site.id}@${startedAt}#${serial + 1}`;
  }
}

/** An action for events of the given types. */
export function action<Type extends NodeEvent['type'] = NodeEvent['type']>(
  body: (turn: Turn, event: EventOf<Type>) => void,
): NodeAction {
  return enqueueActions<NodeContext, NodeEvent, unknown, NodeEvent, never, never, never, never, never>(
    ({ context, event, enqueue, system }) => {
      const turn = new Turn(context, enqueue, system);
      body(turn, event as EventOf<Type>);
      if (turn.node !== context) enqueue.assign(() => turn.node);
    },
  );
}

export type NodeGuard = (args: { context: NodeContext; event: NodeEvent }) => boolean;

/** A guard for events of the given types. */
export function guard<Type extends NodeEvent['type'] = NodeEvent['type']>(
  test: (node: NodeContext, event: EventOf<Type>) => boolean,
): NodeGuard {
  return ({ context, event }) => test(context, event as EventOf<Type>);
}
