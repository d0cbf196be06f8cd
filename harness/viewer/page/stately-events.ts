// The run in the protocol of @statelyai/inspect. Each life of a node is one actor, and `createdAt` is virtual time.

import type { StatelyInspectionEvent } from '@statelyai/inspect';
import { hasParts, literalOf } from '../../base/stand-ins.ts';
import { apply } from '../patch.ts';
import type { Run } from './run.ts';

/** The version of @statelyai/inspect whose protocol this is. */
const VERSION = '0.7.2';
const STOP = { type: 'xstate.stop' };

type Fields = Readonly<Record<string, unknown>>;

/** One life of a node. */
interface Life {
  readonly number: number;
  /** The last snapshot of its root. */
  snapshot: Fields;
  /** That of each child that is running, by its session. */
  readonly children: Map<string, Fields>;
}

function sessionIn({ number }: Life, session: string): string {
  return number > 1 ? `${session} (life ${number})` : session;
}

const converted = new WeakMap<object, unknown>();

/** The Inspector expects a date or an error as a string. */
function withoutLiterals(value: unknown): unknown {
  if (!hasParts(value)) return literalOf(value) ?? value;
  if (!converted.has(value)) {
    const fields = Object.entries(value).map(([key, part]) => [key, withoutLiterals(part)] as const);
    converted.set(value, Array.isArray(value) ? fields.map(([, part]) => part) : Object.fromEntries(fields));
  }
  return converted.get(value);
}

export function* statelyEvents(run: Run): Generator<StatelyInspectionEvent> {
  const { steps, faults, children, outcomes, actors, bases } = run.data;
  const lives = new Map<string, Life>();
  const lifeOfStep: Life[] = [];
  let [sent, nextChild] = [0, 0];

  for (const { kind, subject, node, at, updates = [] } of run.moments) {
    const crashes = kind === 'fault' && ['crash', 'powerLoss'].includes(faults[subject].fault.kind);
    if (node === undefined || (kind !== 'step' && !crashes)) continue;
    const [root] = run.actorsOf(node);
    const starts = !crashes && (steps[subject].kind === 'start' || steps[subject].kind === 'restart');
    if (starts) {
      const { number, snapshot } = lives.get(node) ?? {
        number: 0,
        snapshot: { context: apply(undefined, bases[actors[root].base!]) },
      };
      lives.set(node, { number: number + 1, snapshot, children: new Map() });
    }
    const life = lives.get(node)!;
    const rootId = sessionIn(life, node);
    const stamp = (fields: Fields): StatelyInspectionEvent =>
      ({
        sessionId: rootId,
        ...(withoutLiterals(fields) as Fields),
        rootId,
        _version: VERSION,
        id: String(++sent),
        createdAt: String(at),
      }) as never;
    for (const [, outcome, patch] of updates.filter(([actor]) => actor === root)) {
      const { status, value } = outcomes[outcome];
      life.snapshot = { status, value, context: apply(life.snapshot.context, patch) };
    }
    const { snapshot } = life;

    if (crashes) {
      for (const [sessionId, last] of [...life.children, [rootId, snapshot] as const])
        yield stamp({ type: '@xstate.snapshot', sessionId, event: STOP, snapshot: { ...last, status: 'stopped' } });
      continue;
    }
    lifeOfStep[subject] = life;
    const [event, message] = [run.event(subject), run.received(subject)];
    const { definition } = run.machine(root, undefined)!;
    if (starts) yield stamp({ type: '@xstate.actor', name: rootId, definition, snapshot });
    const sender = message && sessionIn(lifeOfStep[message.sentBy], message.sender ?? run.sender(message));
    const own = [];
    while (children[nextChild]?.step === subject) own.push(children[nextChild++]);
    if (!own.some(({ opens }) => opens)) yield stamp({ type: '@xstate.event', event, sourceId: sender });
    const inThisLife = (id?: string): string | undefined =>
      id === node || id?.startsWith(`${node}:`) ? sessionIn(life, id) : id;
    for (const { step: _, opens, sessionId: session, parentId, sourceId, ...fields } of own) {
      const sessionId = inThisLife(session)!;
      if (fields.snapshot?.status === 'active') life.children.set(sessionId, fields.snapshot);
      else if (fields.snapshot) life.children.delete(sessionId);
      yield stamp({
        ...fields,
        sessionId,
        parentId: inThisLife(parentId),
        sourceId: (opens && sender) || inThisLife(sourceId),
      });
    }
    yield stamp({ type: '@xstate.snapshot', event, snapshot });
  }
}
