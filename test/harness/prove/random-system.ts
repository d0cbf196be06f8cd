// Small random systems: a hub and two workers that share one chart, with any of the things that `prove` models.

import { choose, defineScenario, observer, reachable, safety, termination } from 'statequake';
import { assign, createMachine, enqueueActions, fromCallback, fromPromise, sendParent } from 'xstate';
import { RandomSource } from '../../../harness/base/random-source.ts';
import { PLAIN, type Twist } from './twists.ts';

const STATES = ['s0', 's1', 's2'];
/** Each leads only to later ones, so that runs without time-outs end. */
const TYPES = ['GO', 'M1', 'M2', 'M3'];
const WORKERS = ['w1', 'w2'];
const IDS = ['hub', ...WORKERS];

function randomMachine(random: RandomSource, isHub: boolean, has: Record<string, boolean>, twist: Twist) {
  const { box, open, toss, stamp } = twist;
  const transition = (level: number) => {
    const [adds, type] = [random.below(3), TYPES[level + 1 + random.below(2)]];
    const route = random.pick(
      isHub ? ['none', 'sender', 'all', 'all', 'chosen'] : has.isSilent ? ['none'] : ['none', 'sender', 'hub', 'hub'],
    );
    const [unless, tosses, mutates] = [
      random.below(5),
      has.choice && random.chance(0.2),
      has.mutation && box === PLAIN.box,
    ];
    return {
      ...(random.chance(0.6) && { target: random.pick(STATES) }),
      guard: ({ context, event }) => open(context.data) !== unless && !context.ids?.includes(event.id),
      actions: enqueueActions(({ context, event, enqueue, system }) => {
        if (event.id)
          enqueue.assign({ ids: [...(context.ids ?? []), event.id].toSorted((a, b) => a.localeCompare(b)) });
        const n = (open(context.data) + adds + (tosses ? toss() : 0)) % 3;
        if (mutates) context.data.n = n;
        else enqueue.assign({ data: box(n) });
        const targets = {
          none: [],
          sender: [event.from],
          hub: ['hub'],
          all: WORKERS,
          chosen: route === 'chosen' && type ? [choose(WORKERS)] : [],
        }[route];
        for (const to of type ? targets.filter(Boolean) : [])
          enqueue.sendTo(system.get(to), { type, from: context.id, ...stamp?.() });
      }),
    };
  };
  const state = () => ({
    on: Object.fromEntries([
      ...TYPES.flatMap((type, level) => (random.chance(level === 0 ? 0.9 : 0.55) ? [[type, transition(level)]] : [])),
      ...(has.detector && isHub ? ['SUSPECT', 'TRUST'].map((type) => [type, transition(1)]) : []),
    ]),
    ...(has.timers &&
      random.chance(0.35) && { after: { [random.pick([20, 50])]: { ...transition(1), target: random.pick(STATES) } } }),
  });
  const states = Object.fromEntries(STATES.map((name) => [name, state()]));
  // The node only passes through this state.
  if (has.passes) Object.assign(states.s2, { entry: ({ self }) => self.send({ type: 'ON' }), on: { ON: 's0' } });
  const job = async () => {
    if (has.sleeps) await new Promise((resolve) => setTimeout(resolve, 10));
    return choose([1, 2]);
  };
  const children = {
    promise: { src: fromPromise(job), id: 'job', onDone: transition(2), onError: transition(2) },
    machine: {
      src: createMachine({
        initial: 'a',
        states: { a: { after: { 30: 'b' } }, b: { entry: sendParent({ type: 'M2' }) } },
      }),
      id: 'kid',
    },
    callback: { src: fromCallback(({ sendBack }) => void setTimeout(() => sendBack({ type: 'M2' }), 10)), id: 'kid' },
  };
  const child = isHub && has.child && random.pick(Object.keys(children));
  if (child) Object.assign(states.s1, { invoke: children[child] });
  const watch = enqueueActions(({ enqueue, system }) =>
    enqueue.sendTo(system.get('detector'), { type: 'WATCH', node: 'w1' }),
  );
  return {
    hasPromise: child === 'promise',
    machine: createMachine({
      context: ({ input }) => ({ id: input.id, data: box(input.n ?? 0) }),
      entry: has.detector && isHub ? watch : assign({}),
      ...(isHub && twist.ofHub),
      initial: has.passes && has.passesAtStart ? 's2' : 's0',
      states,
    }),
  };
}

/** `facts` are things that may or may not ever be true. One of them is what the scenario's property rules out. */
export function randomSystem(seed: number, given: Partial<Twist> = {}) {
  const twist = { ...PLAIN, ...given };
  const { open } = twist;
  const keeps = ({ context }) => ({ id: context.id, n: open(context.data) });
  const random = RandomSource.seeded(seed);
  const chances = {
    timers: 0.5,
    choice: 0.3,
    mutation: 0.15,
    child: 0.3,
    detector: 0.1,
    isSilent: 0.3,
    fifo: 0.25,
    crash: 0.45,
    duplicate: 0.25,
    drop: 0.3,
    late: 0.1,
    onlyHub: 0.5,
  };
  const has = Object.fromEntries(Object.entries(chances).map(([name, chance]) => [name, random.chance(chance)]));
  Object.assign(has, twist.has);
  const more = RandomSource.seeded(seed + 1);
  Object.assign(has, { passes: more.chance(0.35), passesAtStart: more.chance(0.4), sleeps: more.chance(0.5) });
  const [hub, worker] = [true, false].map((isHub) => randomMachine(random, isHub, has, twist));
  const restart = random.pick([{}, { restart: keeps }, { restart: keeps, sendsBeforePersisting: !has.persistsFirst }]);
  const watches = random.pick(['events', 'steps', 'nodes']);
  const marks = observer(
    () => ({ count: 0 }),
    (state, { step, nodes }) => {
      if (watches === 'events' && step?.event.type === 'M2') state.count = (state.count + 1) % 3;
      if (watches === 'steps' && step?.kind === 'message' && step.node === 'hub') state.count = (state.count + 1) % 3;
      if (watches === 'nodes' && !step && has.passes && nodes.hub.matches('s2')) state.count = 2;
      if (watches === 'nodes' && step) state.count = Math.max(state.count, open(nodes[step.node].context.data));
    },
  );
  const atom = (id = random.pick(IDS)) => {
    const [state, n] = [random.pick(STATES), random.below(3)];
    return ({ nodes }) => nodes[id].matches(state) && open(nodes[id].context.data) === n;
  };
  const sort = random.pick([
    'one node',
    'one node',
    'two nodes',
    'two nodes',
    'step',
    'observer',
    'observer',
    'end',
    'end',
    'end',
    'sent',
    'up',
  ]);
  const fact = () => {
    const [first, second, type, id, amount] = [atom(), atom(), random.pick(TYPES), random.pick(IDS), random.below(3)];
    return (
      {
        'two nodes': (world) => first(world) && second(world),
        step: (world) => world.step?.event.type === type && world.step.node === id && first(world),
        sent: (world) => world.step?.sent.length === amount && world.step.event.type === type && first(world),
        observer: (world) => world.read(marks).count === amount && first(world),
        up: (world) => world.nodes[id].incarnation === 2 && world.nodes[id].up === amount > 0 && first(world),
      }[sort] ?? first
    );
  };
  const facts = Array.from({ length: 12 }, fact);
  const system = {
    nodes: {
      hub: { machine: hub.machine, input: { id: 'hub' }, ...restart, ...twist.ofHubNode },
      ...Object.fromEntries(
        WORKERS.map((id) => [
          id,
          { machine: worker.machine, input: { id }, ...restart, ...(has.late && { startAt: 5 }) },
        ]),
      ),
    },
    workload: [
      { at: [0, 10], to: 'hub', event: { type: 'GO' } },
      ...(has.onlyHub ? [] : WORKERS.map((to) => ({ at: 10, to, event: { type: 'GO' } }))),
      ...(random.chance(0.3) ? [{ at: 30, to: 'hub', event: { type: 'GO' } }] : []),
    ],
    network: { fifo: has.fifo },
    ...(has.detector && { detector: { delay: [1, 10] } }),
    ...(random.chance(0.3) && { promiseLatency: 0 }),
    faults: {
      ...(has.crash && {
        crash: { max: 1, ...(random.chance(0.7) && { downFor: [1, 30] }), loseInFlight: random.chance(0.2) },
      }),
      ...(has.duplicate && { duplicate: { max: 1 } }),
      ...(has.drop && { drop: { max: 1 } }),
      ...(hub.hasPromise && { reject: { max: 1 } }),
    },
    interchangeable: [WORKERS],
    observers: sort === 'observer' ? [marks] : [],
    horizon: 100,
  };
  const scenarioOf = (properties) => defineScenario({ name: `random ${seed}`, ...system, properties });
  return {
    sort,
    has,
    /** It is violated if the fact of that number can be true. */
    without: (index: number) =>
      scenarioOf([(sort === 'end' ? termination : safety)('never', (world) => !facts[index](world))]),
    /** It has a `reachable` for each fact. */
    withFacts: scenarioOf(facts.map((one, index) => reachable(`fact ${index}`, one))),
  };
}
