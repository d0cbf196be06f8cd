import { high, low, type Range } from '../../base/range.ts';
import { crashEnds, mayStrikeMessage, mayStrikeNode } from '../../faults/admit.ts';
import type { Fault } from '../../model/schedule.ts';
import type { Plan } from '../../run/scenario/plan.ts';
import type { Sites } from '../trials/sites.ts';

const ends = (range: Range): number[] => [...new Set([low(range), high(range)])];

/** The drifts that an exhaustive search tries. They come before the first step. */
export function* drifts({ faults: { drift }, nodes }: Plan): Generator<Fault> {
  if (!drift) return;
  for (const { id: node } of nodes) {
    if (mayStrikeNode(drift, node))
      yield* [drift.rate, -drift.rate].map((rate): Fault => ({ kind: 'drift', node, rate }));
  }
}

function* onNode(plan: Plan, sites: Sites, step: number): Generator<Fault> {
  const { crash, pause, partition, suspect } = plan.faults;
  const node = sites.nodeOf(step);
  const at = sites.nameStep(step, node);
  if (crash && mayStrikeNode(crash, node)) {
    const { downFor: range, forever } = crashEnds(plan, node);
    const returns = range === undefined ? [] : ends(range).map((downFor) => ({ downFor }));
    const cuts = [{}, ...sites.sentBy(step).map((_, sends) => ({ sends }))];
    for (const end of forever ? [{}, ...returns] : returns) {
      for (const cut of cuts) yield { kind: 'crash', node, at, ...cut, ...end };
    }
  }
  for (const [kind, scope] of [['pause', pause] as const, ['suspect', suspect] as const]) {
    if (scope && mayStrikeNode(scope, node))
      for (const length of ends(scope.for)) yield { kind, node, at, for: length };
  }
  if (partition && mayStrikeNode(partition, node)) {
    const ways = partition.oneWay === false ? [{}] : ([{}, { oneWay: 'out' }, { oneWay: 'in' }] as const);
    for (const length of ends(partition.for)) {
      for (const way of ways) yield { kind: 'partition', nodes: [node], ...way, at, for: length };
    }
  }
}

function* onMessage({ faults }: Plan, sites: Sites, message: number): Generator<Fault> {
  const name = sites.nameMessage(message);
  for (const kind of name.nth > 0 ? (['drop', 'duplicate', 'delay'] as const) : []) {
    const scope = faults[kind];
    if (!scope || !mayStrikeMessage(scope, name.from, name.to, name.type)) continue;
    if (kind !== 'duplicate' && sites.log.messageDelay[message] > 0) continue;
    if (kind !== 'delay') yield { kind, ...name };
    else for (const by of ends(faults.delay!.by)) yield { kind, ...name, by };
  }
}

/** The faults that an exhaustive search tries at one step of a run: on its node and on each message that it sends. */
export function* placementsAt(plan: Plan, sites: Sites, step: number): Generator<Fault> {
  yield* onNode(plan, sites, step);
  for (const message of sites.sentBy(step)) yield* onMessage(plan, sites, message);
}
