import type { AnyActor, AnyEventObject, AnyMachineSnapshot, InspectionEvent } from 'xstate';
import { parentOf } from '../actors/chart/adapter.ts';
import { PARENT } from '../actors/chart/address.ts';
import { plain } from '../base/plain.ts';
import type { Schedule } from '../model/schedule.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { Watcher } from '../world/hooks.ts';
import type { ChildEvent } from './data.ts';
import { definitionOf } from './machines.ts';

class ChildWatcher extends Watcher {
  readonly events: ChildEvent[] = [];
  private step = 0;
  private eventsInStep = 0;
  private readonly children = new WeakSet<object>();

  override stepped(): void {
    this.step++;
    this.eventsInStep = 0;
  }

  see(seen: InspectionEvent): void {
    const { step, events, children } = this;
    const actor = seen.actorRef as AnyActor;
    const { sessionId, id: name } = actor;
    const parent = parentOf(actor) === PARENT ? undefined : parentOf(actor);
    const opens = seen.type === '@xstate.event' && this.eventsInStep++ === 0;
    if (seen.type === '@xstate.actor' && parent) {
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

/**
 * What the nodes' invoked and spawned actors did, in the Stately Inspector's terms. It takes a second run.
 */
export async function childEvents(scenario: AnyScenario, schedule: Schedule): Promise<ChildEvent[]> {
  const runner = new Runner(scenario);
  const watcher = new ChildWatcher();
  await withVirtualGlobals(() =>
    runner.execute(schedule, { engine: 'xstate', watch: () => watcher, inspect: (event) => watcher.see(event) }),
  );
  return watcher.events;
}
