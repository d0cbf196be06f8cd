import { interval, take } from 'rxjs';
import { check, observer, progress, reachable, run, safety } from 'statequake';
import { expect, test } from 'vitest';
import {
  assign,
  createActor,
  createMachine,
  emit,
  enqueueActions,
  forwardTo,
  fromCallback,
  fromObservable,
  fromTransition,
  sendParent,
  sendTo,
  setup,
  spawnChild,
  stopChild,
  waitFor,
} from 'xstate';
import { contextOf, ENGINES, events, got, sink, toy } from '../../support/toys.ts';

const field = createMachine({
  id: 'field',
  context: { text: '' },
  initial: 'empty',
  states: { empty: { tags: 'blank' }, filled: {} },
});
const form = createMachine({
  id: 'form',
  entry: spawnChild(field, { id: 'name', systemId: 'nameField' }),
  initial: 'invalid',
  states: { invalid: { on: { FILL: 'valid' } }, valid: {}, unreachable: {} },
});
const page = createMachine({
  id: 'page',
  initial: 'open',
  states: {
    open: { invoke: { src: form, id: 'form' }, on: { FILL: { actions: forwardTo('form') }, CLOSE: 'closed' } },
    closed: {},
  },
});

test('properties see children by id and by system id, for as long as they live', async () => {
  const seen = observer(
    () => [],
    (list, { nodes: { a } }) =>
      void list.push([
        a.child('form')?.value,
        a.child('form')?.child('name')?.hasTag('blank'),
        a.child('nameField')?.context,
      ]),
  );
  const { world } = await run(toy({ a: page }, { workload: events({ 1: 'FILL', 2: 'CLOSE' }), observers: [seen] }));
  expect(world.read(seen)).toEqual([
    ['invalid', true, { text: '' }],
    ['valid', true, { text: '' }],
    [undefined, undefined, undefined],
  ]);
});

test('coverage, traces and stories include children', async () => {
  const workload = events({ 1: 'FILL', 2: 'FILL' });
  const { report } = await check(toy({ a: page }, { workload, faults: {} }), { runs: 5 });
  expect(report).toContain('Exercised: 4 of 7 states and 2 of 3 transitions');
  expect(report).toContain('States never reached in form: unreachable.');
  const properties = [safety('stays invalid', ({ nodes, now }) => now < 2 || nodes.a.child('form').matches('invalid'))];
  const { story, trace } = await run(toy({ a: page }, { workload, properties }));
  expect(trace.steps[1].children).toMatchObject([
    { path: 'form', state: 'valid', transitions: ['invalid: FILL → valid'] },
  ]);
  expect(story).toMatch(/1 ms .*FILL.*; form → valid\n.*2 ms .*FILL.*; form ignores FILL\n[^]*a\/form +valid/);
});

test('a story tells of the workload event that was ignored, however many like it there were', async () => {
  const workload = events({ 1: 'CLOSE', 2: 'FILL', 3: 'FILL', 4: 'FILL', 5: 'FILL', 6: 'FILL', 9: 'OTHER' });
  const properties = [safety('open', ({ nodes, step }) => step?.event.type !== 'OTHER' || nodes.a.matches('open'))];
  expect((await run(toy({ a: page }, { workload, properties }))).story).toMatch(
    /6 ms .*FILL.*and ignores it in closed/,
  );
});

test('a child or a state of one that is misspelt is a mistake', async () => {
  const asking = (predicate) =>
    check(toy({ a: page }, { faults: {}, properties: [reachable('r', predicate)] }), { runs: 5 });
  await expect(asking(({ nodes }) => nodes.a.child('from')?.matches('valid'))).rejects.toThrow('Did you mean "form"?');
  await expect(asking(({ nodes }) => nodes.a.child('form')?.matches('vaild'))).rejects.toThrow('Did you mean "valid"?');
  expect((await asking(({ nodes }) => !nodes.a.child('sidebar'))).doubts).toEqual([
    expect.stringContaining('child "sidebar"'),
  ]);
});

test.each(ENGINES)('on %s, step.emitted has what a listener and a parent would get, in order', async (engine) => {
  const machine = createMachine({
    entry: emit({ type: 'HELLO' }),
    initial: 'on',
    states: {
      on: {
        on: {
          GO: {
            actions: [sendParent({ type: 'UP', n: 1 }), enqueueActions(({ enqueue }) => enqueue.emit({ type: 'OUT' }))],
          },
          END: { target: 'off', actions: emit({ type: 'BYE' }) },
        },
      },
      off: { type: 'final' },
    },
  });
  const real = [];
  const parent = createActor(fromCallback(({ receive }) => receive((event) => real.push(event)))).start();
  const actor = createActor(machine, { parent });
  actor.on('*', (event) => real.push(event));
  actor.start();
  for (const type of ['GO', 'NOTHING', 'END']) actor.send({ type });

  const emitted = observer(
    () => [],
    (list, { step }) => void list.push(step.emitted),
  );
  const scenario = toy({ a: machine }, { workload: events({ 1: 'GO', 2: 'NOTHING', 3: 'END' }), observers: [emitted] });
  const steps = (await run(scenario, {}, { engine })).world.read(emitted);
  expect(steps.map((step) => step.length)).toEqual([1, 2, 0, 1]);
  expect(steps.flat()).toEqual(real.filter(({ type }) => !type.startsWith('xstate.done')));
});

test.each(ENGINES)('on %s, a child that is stopped in the middle of an event loses its mail', async (engine) => {
  const heard = [];
  const child = createMachine({
    after: { 1: { actions: [sendTo(({ self }) => self, { type: 'MAIL' }), sendParent({ type: 'STOP' })] } },
    on: { MAIL: { actions: () => heard.push('MAIL') } },
  });
  const machine = createMachine({
    initial: 'on',
    states: { on: { invoke: { src: child }, on: { STOP: 'off' } }, off: { entry: () => heard.push('off') } },
  });
  await waitFor(createActor(machine).start(), (snapshot) => snapshot.matches('off'));
  const real = heard.splice(0);
  await run(toy({ a: machine }), {}, { engine });
  expect([heard, real]).toEqual([['off'], ['off']]);
});

test.each(ENGINES)('on %s, `self` in a timer that outlives a crash leads to the restarted node', async (engine) => {
  const ask = sendTo(
    ({ system }) => system.get('b'),
    ({ self }) => ({ type: 'ASK', replyTo: self }),
    { delay: 10 },
  );
  const asker = createMachine({ ...sink.config, entry: ask } as never);
  const b = createMachine({ on: { ASK: { actions: sendTo(({ event }) => event.replyTo, { type: 'ANSWER' }) } } });
  const scenario = toy({ a: { machine: asker, restart: 'snapshot', rearmTimers: true }, b });
  const result = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 2, downFor: 1 }] }, { engine });
  expect(got(result, 'a')).toEqual(['ANSWER@20']);
});

test('a reducer, an observable and a callback are nodes, and can crash and restart', async () => {
  const counter = fromTransition((count) => count + 1, 0);
  const ticks = fromObservable(() => interval(10).pipe(take(3)));
  const relay = fromCallback(({ receive, system, sendBack }) =>
    receive(({ type }) => {
      for (const id of ['b', 'n']) system.get(id).send({ type });
      sendBack({ type: 'RELAYED' });
    }),
  );
  const scenario = toy(
    { a: { machine: relay }, b: sink, n: { machine: counter, restart: 'snapshot' }, t: { machine: ticks } },
    { workload: events({ 0: 'X', 50: 'Y' }) },
  );
  const result = await run(scenario, { faults: [{ kind: 'crash', node: 'n', at: 20, downFor: 1 }] }, { trace: true });
  expect([got(result), contextOf(result, 'n'), contextOf(result, 't')]).toEqual([['X@5', 'Y@55'], 2, 2]);
  expect(result.world.nodes.t.status).toBe('done');
  expect(result.story).toContain('sends X to b, n, emits RELAYED');
  expect(result.story).not.toContain('ignores');
  // The nodes share the scheduler of rxjs, since the scenario is made in a test.
  const { doubts, confirmed } = await check(scenario, { runs: 100 });
  expect([doubts, confirmed]).toEqual([[expect.stringMatching(/Node "t" may keep state/)], 9]);
});

test('a reducer that changes its literal context in place starts each run afresh', async () => {
  const list = fromTransition((context, { type }) => (context.types.push(type), context), { types: [] });
  const properties = [safety('one', ({ nodes }) => nodes.a.context.types.length <= 1)];
  const scenario = toy({ a: { machine: list } }, { workload: events({ 1: 'X' }), faults: {}, properties });
  expect((await check(scenario, { runs: 20 })).verdict).toBe('holds');
});

test('the actor that a class keeps to itself is seen, covered and deterministic', async () => {
  class Form {
    #actor = createActor(form).start();
    id = this.#actor.sessionId;
    fill = () => this.#actor.send({ type: 'FILL' });
  }
  const machine = createMachine({
    context: () => ({ form: new Form() }),
    on: { FILL: { actions: ({ context }) => context.form.fill() } },
  });
  const properties = [reachable('valid', ({ nodes }) => nodes.a.child('form')?.matches('valid'))];
  const { verdict, report } = await check(
    toy({ a: machine }, { workload: events({ 1: 'FILL' }), faults: {}, properties }),
    { runs: 20 },
  );
  expect([verdict, report]).toEqual(['holds', expect.stringContaining('States never reached in form: unreachable.')]);
});

test('a machine with other code wrapped around it keeps that code', async () => {
  const counter = createMachine({
    context: { n: 0 },
    on: { ADD: { actions: assign({ n: ({ context }) => context.n + 1 }) } },
  });
  const twice = {
    ...(counter as object),
    transition: (from, event, scope) => counter.transition(counter.transition(from, event, scope), event, scope),
  };
  expect(contextOf(await run(toy({ a: twice }, { workload: events({ 1: 'ADD' }) })), 'a')).toEqual({ n: 2 });
});

const slowForm = createMachine({ initial: 'invalid', states: { invalid: { after: { 100: 'valid' } }, valid: {} } });
const wizard = setup({ actors: { slowForm } }).createMachine({
  initial: 'intro',
  states: { intro: { after: { 10: 'filling' } }, filling: { invoke: { id: 'form', src: 'slowForm' } } },
});
const getsValid = progress('gets valid', { eventually: (w) => w.nodes.a.child('form')?.matches('valid') });

test('a goal whose child never starts is violated, and is no mistake', async () => {
  const scenario = toy({ a: { machine: wizard, restart: 'snapshot' } }, { properties: [getsValid] });
  const { violation } = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 5, downFor: 1 }] });
  expect(violation?.property).toBe('gets valid');
});

test('a step that a crash loses is lost in the children too', async () => {
  const count = assign({ n: ({ context }) => context.n + 1 });
  const machine = setup({
    actors: { twin: createMachine({ context: { n: 0 }, on: { GO: { actions: count } } }) },
  }).createMachine({
    context: { n: 0 },
    invoke: { id: 'twin', src: 'twin' },
    on: { GO: { actions: [count, forwardTo('twin')] } },
  });
  const scenario = toy(
    { a: { machine, restart: 'snapshot', sendsBeforePersisting: true } },
    { workload: events({ 1: 'GO', 2: 'GO' }) },
  );
  const { world } = await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: { handles: 'GO', nth: 2 } }] });
  expect([world.nodes.a.up, world.nodes.a.context.n, world.nodes.a.child('twin').context.n]).toEqual([false, 1, 1]);
});

test('a goal without its return is a mistake, although its child was not there at first', async () => {
  const forgetful = progress('p', { eventually: (w) => void w.nodes.a.child('form')?.matches('valid') });
  await expect(run(toy({ a: wizard }, { properties: [forgetful] }))).rejects.toThrow('`return` missing');
});

test('the time of a run grows with the number of children, and not with its square', async () => {
  const job = createMachine({ initial: 'busy', states: { busy: { after: { 10: 'done' } }, done: { type: 'final' } } });
  const costOf = async (count: number) => {
    const machine = createMachine(
      {
        entry: enqueueActions(({ enqueue }) => {
          for (let n = 0; n < count; n++) enqueue.spawnChild('job', { id: `j${n}` });
        }),
        on: { 'xstate.done.actor.*': { actions: stopChild(({ event }) => event.actorId) } },
      },
      { actors: { job } },
    );
    const properties = [safety('no stranger', ({ nodes }) => nodes.a.child('stranger') === undefined)];
    const before = process.cpuUsage();
    expect((await run(toy({ a: machine }, { properties }))).steps).toBe(count + 1);
    return process.cpuUsage(before).user;
  };
  await costOf(1000);
  expect((await costOf(10_000)) / (await costOf(1000))).toBeLessThan(40);
});
