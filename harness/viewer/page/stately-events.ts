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
    const sender = sessionOfStep[run.received(subject)?.sentBy ?? -1];
    const own = [];
    while (children[nextChild]?.step === subject) own.push(children[nextChild++]);
    if (!own.some(({ opens }) => opens)) yield stamp({ type: '@xstate.event', event, sourceId: sender });
    const inThisLife = (id?: string): string | undefined =>
      id === node || id?.startsWith(`${node}:`) ? id + suffix : id;
    for (const { step: _, opens, sessionId, parentId, sourceId, ...fields } of own) {
      yield stamp({
        ...fields,
        sessionId: inThisLife(sessionId),
        parentId: inThisLife(parentId),
        sourceId: (opens && sender) || inThisLife(sourceId),
      });
    }
    yield stamp({ type: '@xstate.snapshot', event, snapshot });
  }
}
