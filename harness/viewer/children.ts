import type { AnyActor, AnyEventObject, AnyMachineSnapshot, InspectionEvent } from 'xstate';
import { parentOf } from '../actors/chart/actor-adapter.ts';
import { Address, PARENT } from '../actors/chart/address.ts';
import { plain } from '../base/plain.ts';
import type { Schedule } from '../model/schedule.ts';
import type { Trace } from '../model/trace.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { runnable } from '../run/scenario/reload.ts';
import { Watcher } from '../world/hooks.ts';
import type { Step } from '../world/step.ts';
import type { ChildEvent } from './data.ts';
import { definitionOf } from './machines.ts';

class ChildWatcher extends Watcher {
  readonly events: ChildEvent[] = [];
  /** For a step in which a child sent something: for each of its messages, the session of that child if it was one. */
  readonly senders = new Map<number, (string | undefined)[]>();
  /** What the actors of the present step have sent to other nodes. */
  private posts: { readonly type: string; readonly child: string | undefined }[] = [];
  private step = 0;
  private eventsInStep = 0;
  private readonly children = new WeakSet<object>();

  override stepped({ sent, unsent }: Step): void {
    const { posts } = this;
    const senderOf = ({ event, port }: Step['sent'][number]): string | undefined => {
      const index = port ? -1 : posts.findIndex(({ type }) => type === event.type);
      return index < 0 ? undefined : posts.splice(index, 1)[0].child;
    };
    if (posts.some(({ child }) => child)) this.senders.set(this.step, [...sent, ...unsent].map(senderOf));
    this.posts = [];
    this.step++;
    this.eventsInStep = 0;
  }

  /** An inspector is shown a message only when it arrives, and then as its node's. */
  private notePost(seen: InspectionEvent): void {
    if (seen.type !== '@xstate.event' || !(seen.actorRef instanceof Address) || seen.actorRef.ref === PARENT) return;
    const { event, sourceRef } = seen;
    this.posts.push({ type: event.type, child: this.children.has(sourceRef!) ? sourceRef!.sessionId : undefined });
  }

  see(seen: InspectionEvent): void {
    const { step, events, children } = this;
    const actor = seen.actorRef as AnyActor;
    const { sessionId, id: name } = actor;
    const parent = parentOf(actor) === PARENT ? undefined : parentOf(actor);
    const opens = seen.type === '@xstate.event' && this.eventsInStep++ === 0;
    if (seen.type === '@xstate.actor' && !parent) actor.system.inspect((other) => this.notePost(other));
    else if (seen.type === '@xstate.actor' && parent) {
      children.add(actor);
      const definition = definitionOf(actor.logic, name);
      events.push({
        step,
        type: seen.type,
        sessionId,
        name,
        parentId: parent.sessionId,
        definition,
        snapshot: { status: 'active' },
      });
    } else if (seen.type === '@xstate.event' && (children.has(actor) || children.has(seen.sourceRef!))) {
      const event = plain(seen.event) as AnyEventObject;
      events.push({ step, type: seen.type, sessionId, sourceId: seen.sourceRef?.sessionId, event, opens });
    } else if (seen.type === '@xstate.snapshot' && children.has(actor)) {
      const { status, value, context, output, error } = seen.snapshot as AnyMachineSnapshot;
      const snapshot = plain({ status, value, context, output, error }) as ChildEvent['snapshot'];
      events.push({ step, type: seen.type, sessionId, snapshot, event: plain(seen.event) as AnyEventObject });
    }
  }
}

interface Children {
  readonly events: ChildEvent[];
  /** The session of the child that sent a message, by the message's index in the trace. */
  readonly senders: Map<number, string>;
}

/** What the nodes' invoked and spawned actors did, in the Stately Inspector's terms. It takes a second run. */
export async function watchChildren(scenario: AnyScenario, schedule: Schedule, { steps }: Trace): Promise<Children> {
  if (!steps.some(({ children }) => children)) return { events: [], senders: new Map() };
  const runner = new Runner(await runnable(scenario, schedule.params));
  const watcher = new ChildWatcher();
  await withVirtualGlobals(() =>
    runner.execute(schedule, { engine: 'xstate', watch: () => watcher, inspect: (event) => watcher.see(event) }),
  );
  const senders = [...watcher.senders].flatMap(([step, children]) =>
    children.flatMap((child, place) => (child === undefined ? [] : [[steps[step]?.sent[place], child] as const])),
  );
  return { events: watcher.events, senders: new Map(senders) };
}
