// Small random systems whose outcome hangs on timing, with every kind of fault that the timed search has.

import { choose, defineScenario, progress, reachable, safety, termination, tolerance } from 'statequake';
import { createMachine, enqueueActions, fromPromise, sendTo } from 'xstate';
import { RandomSource } from '../../../harness/base/random-source.ts';

const STATES = ['s0', 's1', 's2'];
/** Each leads only to later ones, so that runs without time-outs end. */
const TYPES = ['GO', 'M1', 'M2', 'M3'];
const WAITS = [4, 6, 10, 12, 20];
const RANGES = [2, 4, [1, 3], [2, 6], [4, 10], [0, 4]];

function randomMachine(random: RandomSource, peers: string[], has: Record<string, boolean>) {
  const transition = (level: number, moves = random.chance(0.7)) => {
    const [adds, type, to] = [random.below(3), TYPES[level + 1 + random.below(2)], random.some(peers, random.below(3))];
    const tosses = has.choice && random.chance(0.2);
    return {
      ...(moves && { target: random.pick(STATES), reenter: true }),
      actions: enqueueActions(({ context, enqueue }) => {
        const n = (context.n + adds + (tosses ? choose([0, 1]) : 0)) % 3;
        enqueue.assign({ n, fuel: context.fuel - Number(moves && !has.isEndless) });
        for (const peer of type ? to : []) enqueue.sendTo(({ system }) => system.get(peer), { type });
      }),
      guard: ({ context }) => context.fuel > 0,
    };
  };
  const timer = (moves?: boolean) => ({ after: { [random.pick(WAITS)]: transition(1, moves) } });
  const types = [...TYPES.entries(), ...(has.detector ? ['SUSPECT', 'TRUST'].map((type) => [1, type] as const) : [])];
  const state = () => ({
    on: Object.fromEntries(types.flatMap(([level, type]) => (random.chance(0.7) ? [[type, transition(level)]] : []))),
    ...(random.chance(0.5) && timer(true)),
  });
  const states = Object.fromEntries(STATES.map((name) => [name, state()]));
  const job = { src: fromPromise(async () => 1), id: 'job', onDone: transition(2), onError: [transition(2), {}] };
  if (has.promise) Object.assign(states.s0, { invoke: job });
  return createMachine({
    context: ({ input }) => ({ n: input?.n ?? 0, fuel: input?.fuel ?? 3 }),
    entry: has.detector ? sendTo(({ system }) => system.get('detector'), { type: 'WATCH', node: peers[0] }) : [],
    initial: 'main',
    states: { main: { initial: 's0', states, ...(random.chance(0.3) && timer(false)) } },
  });
}

function randomFaults(random: RandomSource, has: Record<string, boolean>) {
  const length = () => random.pick([3, 8, [2, 12], [10, 15]]);
  const max = random.chance(0.15) ? 2 : 1;
  const settings = {
    crash: { max, ...(random.chance(0.8) && { downFor: length() }), loseInFlight: random.chance(0.3) },
    drop: { max },
    delay: { max, by: length() },
    duplicate: { max },
    partition: { max, ...(random.chance(0.8) && { for: length() }), oneWay: random.chance(0.5) },
    pause: { max, for: length() },
    drift: { rate: 0.2, max },
    jump: { max, by: 50 },
    ...(has.promise && { stall: { max, by: length() }, reject: { max } }),
  };
  return {
    ...Object.fromEntries(random.some(Object.entries(settings), random.pick([0, 1, 1, 1, 2]))),
    ...(random.chance(0.2) && { from: 3 }),
    ...(random.chance(0.4) && { until: random.pick([8, 15]) }),
  };
}

/** `facts` are things that may or may not ever be true. */
export function timedSystem(seed: number, isGenerated = false) {
  const random = RandomSource.seeded(seed);
  const chances = { three: 0.25, choice: 0.2, promise: 0.3, detector: 0.1, late: 0.1, isEndless: 0.2, fifo: 0.3 };
  const has = Object.fromEntries(Object.entries(chances).map(([name, chance]) => [name, random.chance(chance)]));
  const ids = ['a', 'b', 'c'].slice(0, has.three ? 3 : 2);
  const kept = random.pick([{}, { restart: ({ context }) => context }]);
  const more = RandomSource.seeded(seed + 1);
  const restart = more.chance(0.4)
    ? { restart: 'snapshot', rearmTimers: more.chance(0.8), sendsBeforePersisting: more.chance(0.3) }
    : kept;
  const nodeOf = (id: string) => {
    const peers = ids.filter((other) => other !== id);
    return { machine: randomMachine(random, peers, has), ...restart, ...(has.late && id === 'b' && { startAt: 5 }) };
  };
  const system = {
    nodes: Object.fromEntries(ids.map((id) => [id, nodeOf(id)])),
    workload: [0, 6].map((at) => ({
      at: random.pick([at, [at, at + 8]]),
      to: random.pick(has.late && at === 0 ? ['a'] : ids),
      event: { type: 'GO' },
    })),
    network: { fifo: has.fifo, latency: random.pick(RANGES) },
    promiseLatency: random.pick([0, ...RANGES]),
    ...(has.detector && { detector: { delay: random.pick(RANGES) } }),
    faults: randomFaults(random, has),
    horizon: 150,
  };
  const generated = ({ at, to }) => ({ at, to, max: more.pick([1, 2]), events: { GO: {}, M2: {} } });
  if (isGenerated)
    system.workload = system.workload.map((one, index) => (index || more.chance(0.3) ? generated(one) : one));
  const atom = (id: string) => {
    const [main, n] = [random.pick(STATES), random.below(3)];
    return ({ nodes }) => nodes[id].matches({ main }) && nodes[id].context.n === n;
  };
  const facts = Array.from({ length: 30 }, () => {
    const [first, second] = random.some(ids, 2).map(atom);
    return (world) => first(world) && second(world);
  });
  const [id, main, within] = [random.pick(ids), random.pick(STATES), random.pick([4, 6, 10, 16, 25])];
  const [isOut, when] = [({ nodes }) => !nodes[id].matches({ main }), atom(random.pick(ids))];
  const scenarioOf = (...properties) => defineScenario({ name: `timed ${seed}`, ...system, properties });
  return {
    system,
    /** Its deadline calls for the timed search, and it has a `reachable` for each fact. */
    withFacts: scenarioOf(
      progress('timed', { eventually: () => true, within: 1 }),
      ...facts.map((fact, index) => reachable(`fact ${index}`, fact)),
    ),
    without: (index: number) => scenarioOf(safety('never', (world) => !facts[index](world))),
    /** Each asks that one node leaves one state. */
    withGoals: {
      progress: scenarioOf(progress('goal', { when, eventually: isOut })),
      within: scenarioOf(progress('goal', { eventually: isOut, within })),
      despiteFaults: scenarioOf(progress('goal', { when, eventually: isOut, within, despiteFaults: true })),
      tolerance: scenarioOf(tolerance('goal', { recovers: isOut, ...(random.chance(0.6) && { within }) })),
      termination: scenarioOf(termination('goal', isOut)),
    },
  };
}
