// The run in the protocol of @statelyai/inspect. Each life of a node is one actor, and `createdAt` is virtual time.

import type { StatelyInspectionEvent } from '@statelyai/inspect';
import { apply } from '../patch.ts';
import type { Run } from './run.ts';

/** The version of @statelyai/inspect whose protocol this is. */
const VERSION = '0.7.2';

type Fields = Readonly<Record<string, unknown>>;

export function* statelyEvents(run: Run): Generator<StatelyInspectionEvent> {
  const { steps, faults, children } = run.data;
  const lives = new Map<string, number>();
  const snapshots = new Map<string, Fields>();
  const sessionOfStep: string[] = [];
  let [sent, nextChild] = [0, 0];

  for (const { kind, subject, node, at } of run.timeline.moments) {
    if (node === undefined || kind === 'recovery') continue;
    const starts = kind === 'step' && (steps[subject].kind === 'start' || steps[subject].kind === 'restart');
    if (starts) lives.set(node, (lives.get(node) ?? 0) + 1);
    const suffix = lives.get(node)! > 1 ? ` (life ${lives.get(node)})` : '';
    const rootId = node + suffix;
    const stamp = (fields: Fields): StatelyInspectionEvent =>
      ({ sessionId: rootId, ...fields, rootId, _version: VERSION, id: String(++sent), createdAt: String(at) }) as never;

    if (kind === 'fault') {
      const snapshot = { ...snapshots.get(node), status: 'stopped' };
      const crashed = faults[subject].fault.kind === 'crash';
      if (crashed) yield stamp({ type: '@xstate.snapshot', event: { type: 'xstate.stop' }, snapshot });
      continue;
    }
    const [{ value, status }, event, machine] = [run.outcome(subject), run.event(subject), run.machine(node)];
    const context = apply((snapshots.get(node) ?? machine).context, steps[subject].patch);
    const snapshot = { status, value, context };
    snapshots.set(node, snapshot);
    sessionOfStep[subject] = rootId;
    if (starts) yield stamp({ type: '@xstate.actor', name: rootId, definition: machine.definition, snapshot });
    yield stamp({ type: '@xstate.event', event, sourceId: sessionOfStep[run.received(subject)?.sentBy ?? -1] });
    for (; children[nextChild]?.step === subject; nextChild++) {
      const { step: _, sessionId, parentId, sourceId, ...fields } = children[nextChild];
      const inThisLife = (id: string | undefined): string | undefined =>
        id === node || id?.startsWith(`${node}:`) ? id + suffix : id;
      const ids = { sessionId: inThisLife(sessionId), parentId: inThisLife(parentId), sourceId: inThisLife(sourceId) };
      yield stamp({ ...(fields.type === '@xstate.actor' && { snapshot: { status: 'active' } }), ...fields, ...ids });
    }
    yield stamp({ type: '@xstate.snapshot', event, snapshot });
  }
}
