// The baseline for the search: faults spread evenly over time, nodes and messages, with nothing learnt between runs.

import fc from 'fast-check';
import { randomLcg } from 'd3-random';
import {
  type AnyScenario,
  type Fault,
  type MessageName,
  observer,
  type Params,
  type Range,
  run,
  safety,
  type Schedule,
  type System,
} from 'statequake';

type Random = () => number;

function draw(random: Random, range: Range): number {
  if (typeof range === 'number') return range;
  const [min, max] = range;
  return range.every(Number.isInteger) ? min + Math.floor(random() * (max - min + 1)) : min + random() * (max - min);
}

function pick<T>(random: Random, list: readonly T[]): T {
  return list[Math.floor(random() * list.length)];
}

function drawParams({ params }: AnyScenario, given: Params, seed: number): Params {
  const entries = Object.entries({ ...params, ...given }).map(([name, value], index) => [
    name,
    value instanceof fc.Arbitrary ? fc.sample(value, { seed: seed ^ index, numRuns: 1, unbiased: true })[0] : value,
  ]);
  return Object.fromEntries(entries);
}

type Sent = Required<MessageName>;

const untilOf = ({ faults, horizon }: System) => faults?.until ?? horizon;

const sent = observer<{ messages: Sent[]; latest: Sent[] }>(
  () => ({ messages: [], latest: [] }),
  ({ messages, latest }, { step }) => {
    for (const { from, to, event } of step?.sent ?? []) {
      if (from === to) continue;
      const channel = latest.findIndex((other) => other.from === from && other.to === to && other.type === event.type);
      const message = { from, to, type: event.type, nth: channel < 0 ? 1 : latest[channel].nth + 1 };
      latest[channel < 0 ? latest.length : channel] = message;
      messages.push(message);
    }
  },
);

/** The scenario cut off at `until`, with nothing to judge: a run of it lists the messages that faults could strike. */
function rehearsalOf(scenario: AnyScenario): AnyScenario {
  const build = (params: Params): System => {
    const system = scenario.build(params) as System;
    const horizon = untilOf(system);
    const workload = system.workload?.filter(({ at }) => at <= horizon);
    const properties = [safety('anything goes', () => true)];
    return { ...system, horizon, workload, faults: {}, observers: [sent], properties, metrics: {} };
  };
  return { ...scenario, build };
}

function drawFaults(random: Random, { nodes, faults: model = {} }: System, until: number, messages: Sent[]): Fault[] {
  const ids = Object.keys(nodes);
  const { crash, delay, drop, duplicate, partition, pause, drift, suspect } = model;
  type Scope = { max?: number; nodes?: readonly string[]; types?: readonly string[] };
  const count = (scope: Scope) => draw(random, [0, scope.max ?? (scope.nodes ?? ids).length]);
  const some = (scope: Scope | undefined, make: (node: string, at: number) => Fault): Fault[] =>
    scope
      ? Array.from({ length: count(scope) }, () => make(pick(random, scope.nodes ?? ids), draw(random, [0, until])))
      : [];
  const onMessages = (scope: Scope | undefined, make: (message: Sent) => Fault): Fault[] => {
    const { nodes: near = ids, types } = scope ?? {};
    const open = messages.filter(
      ({ from, to, type }) => (near.includes(from) || near.includes(to)) && (types?.includes(type) ?? true),
    );
    return open.length > 0 ? some(scope, () => make(pick(random, open))) : [];
  };
  /** Any side that leaves somebody on the other, each as likely as the next. */
  const side = (): string[] => {
    const chosen = (partition!.nodes ?? ids).filter(() => random() < 0.5);
    return chosen.length > 0 && chosen.length < ids.length ? chosen : side();
  };
  return [
    ...some(crash, (node, at) => {
      const { downFor, orForever } = crash!;
      const forever = downFor === undefined || (orForever && random() < 0.5);
      return { kind: 'crash', node, at, ...(!forever && { downFor: draw(random, downFor) }) };
    }),
    ...onMessages(delay, (message) => ({ kind: 'delay', ...message, by: draw(random, delay!.by) })),
    ...onMessages(drop, (message) => ({ kind: 'drop', ...message })),
    ...onMessages(duplicate, (message) => ({ kind: 'duplicate', ...message })),
    ...some(ids.length > 1 ? partition : undefined, (_, at) => {
      const oneWay = partition!.oneWay === false ? undefined : pick(random, [undefined, 'in', 'out'] as const);
      return { kind: 'partition', nodes: side(), at, for: draw(random, partition!.for), ...(oneWay && { oneWay }) };
    }),
    ...some(pause, (node, at) => ({ kind: 'pause', node, at, for: draw(random, pause!.for) })),
    ...some(suspect, (node, at) => ({ kind: 'suspect', node, at, for: draw(random, suspect!.for) })),
    ...some(drift, (node) => ({ kind: 'drift', node, rate: (2 * random() - 1) * drift!.rate })),
  ];
}

export interface UniformResult {
  /** Runs up to and including the first failure, or the cap. The fault-free runs that list messages are not counted. */
  readonly runs: number;
  /** The schedule that failed, if one did. */
  readonly failure?: Schedule;
}

/** Runs random schedules, each with its own latencies and parameters, until one fails or `cap` have run. */
export async function uniform(
  scenario: AnyScenario,
  { seed, cap, params: given = {} }: { seed: number; cap: number; params?: Params },
): Promise<UniformResult> {
  const random = randomLcg(fc.sample(fc.nat(), { seed, numRuns: 1, unbiased: true })[0]);
  const rehearsal = rehearsalOf(scenario);
  for (let runs = 1; runs <= cap; runs++) {
    const runSeed = draw(random, [0, 2 ** 31 - 1]);
    const base = { seed: runSeed, params: drawParams(scenario, given, runSeed) };
    const system = scenario.build(base.params) as System;
    const { messages } = (await run(rehearsal, base)).world.read(sent);
    const faults = drawFaults(random, system, untilOf(system), messages);
    const { verdict, schedule } = await run(scenario, { ...base, faults });
    if (verdict === 'violated') return { runs, failure: schedule };
  }
  return { runs: cap };
}
