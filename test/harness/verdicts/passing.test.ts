// Snapshots that come and go within a step.

import { check, messageHistory, observer, progress, reachable, run, safety, sendToNode } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, fromPromise, sendParent, sendTo, spawnChild, stopChild } from 'xstate';
import { scenarioOf, verdictOf as proven } from '../prove/kit.ts';
import { idle } from './kit.ts';

const next = ({ self }) => self.send({ type: 'NEXT' });
const GO = [{ at: 5, to: 'a', event: { type: 'GO' } }];

/** Passes through `between` on GO, or as it starts. */
const passer = (initial = 'idle', entry = []) =>
  createMachine({
    initial,
    states: { idle: { on: { GO: 'between' } }, between: { entry: [...entry, next], on: { NEXT: 'over' } }, over: {} },
  });

/** Invokes `kid` until that says BYE or is done. */
const parentOf = (kid, more = {}) =>
  createMachine({
    initial: 'busy',
    states: { busy: { invoke: { id: 'kid', src: kid, onDone: 'over' }, on: { BYE: 'over' }, ...more }, over: {} },
  });

const kidThat = (last) => createMachine({ initial: 'first', states: { first: { after: { 10: 'last' } }, last } });
const kidNeverLast = safety('never last', ({ nodes }) => !nodes.a.child('kid')?.matches('last'));
const neverBetween = safety('never between', ({ nodes }) => !nodes.a.matches('between'));

/** The verdict of a check on each engine and of a proof, which have to agree. */
async function verdictOf(nodes, properties, rest = {}) {
  const scenario = scenarioOf(nodes, properties, { workload: GO, ...rest });
  const verdict = await proven(scenario);
  for (const engine of ['tables', 'xstate'] as const) {
    const result = await check(scenario, { runs: 40, engine });
    expect([result.verdict, result.notes.filter((note) => note.includes('disagree'))]).toEqual([verdict, []]);
  }
  return verdict;
}

describe('a property is violated by', () => {
  test('a state that self.send leaves, where the run then ends', async () => {
    expect(await verdictOf({ a: passer() }, [neverBetween])).toBe('violated');
    const { world, trace } = await run(
      scenarioOf({ a: passer() }, [neverBetween], { workload: GO }),
      {},
      { trace: true },
    );
    expect([world.nodes.a.value, trace.steps.at(-1).state]).toEqual(['between', 'between']);
  });

  test('a state that a step comes back from', async () => {
    const a = createMachine({
      initial: 'idle',
      states: { idle: { on: { HI: 'between' } }, between: { entry: next, on: { NEXT: 'idle' } } },
    });
    const b = createMachine({ entry: sendToNode('a', { type: 'HI' }) });
    expect(await verdictOf({ a, b }, [neverBetween])).toBe('violated');
  });

  test.each([
    ['is final', parentOf(kidThat({ type: 'final' }))],
    ['has its parent stop it', parentOf(kidThat({ entry: sendParent({ type: 'BYE' }) }))],
    ['is final, and has its parent stop it', parentOf(kidThat({ type: 'final', entry: sendParent({ type: 'BYE' }) }))],
    [
      'is its answer to an exit action',
      parentOf(createMachine({ initial: 'first', states: { first: { on: { END: 'last' } }, last: {} } }), {
        exit: sendTo('kid', { type: 'END' }),
        after: { 10: 'over' },
      }),
    ],
  ])("a child's state that %s", async (_, a) => {
    expect(await verdictOf({ a }, [kidNeverLast])).toBe('violated');
  });

  test("a stopped child's last state, against a part of its parent that has not changed", async () => {
    const count = assign({ tries: ({ context }) => context.tries + 1 });
    const kid = createMachine({
      context: { tries: 3 },
      after: { 10: { actions: [count, sendParent({ type: 'BYE' })] } },
    });
    const a = createMachine({
      context: { most: 3, tries: 0 },
      initial: 'busy',
      states: {
        busy: { invoke: { id: 'kid', src: kid }, on: { BYE: { target: 'over', actions: count } } },
        over: {},
        off: {},
      },
    });
    const few = safety('few tries', ({ nodes: { a: node } }) => {
      return node.matches('off') || (node.child('kid')?.context.tries ?? 0) <= node.context.most;
    });
    expect(await verdictOf({ a }, [few])).toBe('violated');
  });

  test('what an observer of steps would make of it', async () => {
    const states = observer(
      () => new Set(),
      (seen, { step, nodes }) => step && seen.add(nodes[step.node].value),
    );
    const property = safety('never between', ({ read }) => !read(states).has('between'));
    expect(await verdictOf({ a: passer() }, [property], { observers: [states] })).toBe('violated');
  });

  test('the result of a promise actor', async () => {
    const never7 = safety('never 7', ({ nodes }) => nodes.a.child('kid')?.output !== 7);
    expect(await verdictOf({ a: parentOf(fromPromise(async () => 7)) }, [never7])).toBe('violated');
  });

  test("a new child's first state, which is asked for only in its parent's new state", async () => {
    const a = createMachine({
      initial: 'idle',
      states: { idle: { on: { GO: 'busy' } }, busy: { invoke: { id: 'kid', src: passer('between') } } },
    });
    const property = safety(
      'never',
      ({ nodes }) => nodes.a.matches('idle') || !nodes.a.child('kid').matches('between'),
    );
    expect(await verdictOf({ a }, [property])).toBe('violated');
  });

  test('a result that is read through a reference, which the parent then drops', async () => {
    const a = createMachine(
      {
        context: ({ spawn }) => ({ job: spawn('job', { id: 'job' }) }),
        on: { 'xstate.done.actor.job': { actions: assign({ job: undefined }) } },
      },
      { actors: { job: fromPromise(async () => 7) } },
    );
    const never7 = safety('never 7', ({ nodes }) => nodes.a.context.job?.getSnapshot().output !== 7);
    expect(await verdictOf({ a }, [never7])).toBe('violated');
  });

  test('a first state, before the other nodes have started', async () => {
    const nodes = { a: passer('between'), b: idle, c: idle };
    const counted = safety(
      'none',
      (world) => Object.values(world.nodes).filter((n) => n.value === 'between').length < 1,
    );
    expect(await verdictOf(nodes, [neverBetween])).toBe('violated');
    expect(await verdictOf(nodes, [counted])).toBe('violated');
  });

  test('what an observer has seen of it', async () => {
    const states = observer(
      () => new Set(),
      (seen, { nodes }) => void seen.add(nodes.a.value),
    );
    const property = safety('never between', ({ read }) => !read(states).has('between'));
    expect(await verdictOf({ a: passer() }, [property], { observers: [states] })).toBe('violated');
  });

  test('a state that does not go with the history', async () => {
    const property = safety(
      'told',
      ({ nodes, read }) => !nodes.a.matches('between') || read(messageHistory).length > 0,
    );
    const rest = { observers: [messageHistory] };
    expect(await verdictOf({ a: passer(), b: idle }, [property], rest)).toBe('violated');
    const told = passer('idle', [sendToNode('b', { type: 'HI' })]);
    expect(await verdictOf({ a: told, b: idle }, [property], rest)).toBe('holds');
  });

  test('one of several interchangeable nodes', async () => {
    const workload = ['a', 'b'].map((to) => ({ at: 5, to, event: { type: 'GO' } }));
    const rest = { workload, interchangeable: [['a', 'b']] };
    const both = safety('not both', ({ nodes }) => !(nodes.a.matches('over') && nodes.b.matches('between')));
    expect(await verdictOf({ a: passer(), b: passer() }, [both], rest)).toBe('violated');
  });
});

describe('no subscriber sees', () => {
  test('a state that `always` leaves', async () => {
    const a = createMachine({
      initial: 'idle',
      states: { idle: { on: { GO: 'between' } }, between: { always: { guard: () => true, target: 'over' } }, over: {} },
    });
    expect(await verdictOf({ a }, [neverBetween])).toBe('holds');
  });

  test('a parent behind the child that it follows, or a child beside a parent that has stopped it', async () => {
    const count = assign({ n: ({ context }) => context.n + 1 });
    const kid = createMachine({ context: { n: 0 }, after: { 10: { actions: [count, sendParent({ type: 'UP' })] } } });
    const follower = (target) =>
      createMachine({
        context: { n: 0 },
        initial: 'busy',
        states: { busy: { invoke: { id: 'kid', src: kid }, on: { UP: { target, actions: count } } }, over: {} },
      });
    const same = safety('same', ({ nodes: { a } }) => (a.child('kid') ?? a).context.n === a.context.n);
    const gone = safety('gone', ({ nodes: { a } }) => a.matches('busy') === (a.child('kid') !== undefined));
    for (const target of [undefined, 'over'])
      expect(await verdictOf({ a: follower(target) }, [same, gone])).toBe('holds');
  });

  test('a child that came and went within a step, beside the state that its parent has returned to', async () => {
    const src = fromCallback(({ sendBack }) => sendBack({ type: 'BYE' }));
    const a = createMachine({
      initial: 'idle',
      states: { idle: { on: { GO: 'busy' } }, busy: { invoke: { id: 'kid', src }, on: { BYE: 'idle' } } },
    });
    const gone = safety('gone', ({ nodes }) => nodes.a.matches('idle') === (nodes.a.child('kid') === undefined));
    expect(await verdictOf({ a }, [gone])).toBe('holds');
  });

  test('a child beside the one that has replaced it', async () => {
    const job = kidThat({ entry: sendParent({ type: 'BYE' }) });
    const a = createMachine(
      {
        entry: spawnChild('job', { id: 'j1' }),
        on: { BYE: { actions: [stopChild('j1'), stopChild('j2'), spawnChild('other', { id: 'j2' })] } },
      },
      { actors: { job, other: idle } },
    );
    const one = safety('one', ({ nodes }) => nodes.a.children('job').length + nodes.a.children('other').length === 1);
    expect(await verdictOf({ a }, [one])).toBe('holds');
  });

  test('a message that is neither held nor in flight', async () => {
    const a = passer('idle', [sendToNode('b', { type: 'GO' })]);
    const kept = safety('one token', ({ nodes, inFlight }) => {
      return Number(nodes.a.matches('idle')) + inFlight + Number(!nodes.b.matches('idle')) === 1;
    });
    expect((await check(scenarioOf({ a, b: passer() }, [kept], { workload: GO }), { runs: 20 })).verdict).toBe('holds');
  });

  test('an observer that lags behind its node', async () => {
    const a = createMachine({
      context: { n: 0 },
      on: { GO: { actions: [assign({ n: 1 }), next] }, NEXT: { actions: assign({}) } },
    });
    const model = observer(
      () => ({ n: 0, differs: false }),
      (state, { step, nodes }) => {
        if (step?.event.type === 'GO') state.n++;
        state.differs ||= state.n !== nodes.a.context.n;
      },
    );
    const properties = [
      safety('same', ({ read }) => !read(model).differs),
      safety('a step', ({ step }) => step.kind !== 'timer'),
    ];
    expect(
      (await check(scenarioOf({ a }, properties, { workload: GO, observers: [model] }), { runs: 5 })).verdict,
    ).toBe('holds');
    expect(await verdictOf({ a }, properties.slice(0, 1), { observers: [model] })).toBe('holds');
  });

  test('a context that a later action has changed in place', async () => {
    const add = assign(({ context }) => ({ n: context.list.push(0) }));
    const a = createMachine({
      context: () => ({ n: 0, list: [] }),
      on: { GO: { actions: [add, next] }, NEXT: { actions: add } },
    });
    const counted = safety('counted', ({ nodes }) => nodes.a.context.n === nodes.a.context.list.length);
    expect(await verdictOf({ a }, [counted])).toBe('holds');
  });
});

describe('a passing state', () => {
  const checked = async (a, property) =>
    (await check(scenarioOf({ a }, [property], { workload: GO }), { runs: 20 })).verdict;
  const between = ({ nodes }) => nodes.a.matches('between');

  test('is reachable', async () => {
    expect(await verdictOf({ a: passer() }, [reachable('between', between)])).toBe('holds');
  });

  test("meets a goal, though a child's answer ends it", async () => {
    const notify = fromCallback(({ sendBack }) => sendBack({ type: 'NEXT' }));
    const a = createMachine({
      initial: 'idle',
      states: { idle: { on: { GO: 'between' } }, between: { invoke: { src: notify }, on: { NEXT: 'over' } }, over: {} },
    });
    const when = ({ nodes }) => nodes.a.matches('idle');
    expect(await checked(a, progress('passes', { when, eventually: between }))).toBe('holds');
  });

  test('meets the goal that its own step triggers, and no later one', async () => {
    const after = (type) => progress('passes', { when: ({ step }) => step?.event.type === type, eventually: between });
    expect(await checked(passer(), after('GO'))).toBe('holds');
    expect(await checked(passer('between'), after('GO'))).toBe('violated');
  });

  test('does not satisfy a property that is always triggered, which says so', async () => {
    const { violation } = await run(
      scenarioOf({ a: passer() }, [progress('passes', { eventually: between })], { workload: GO }),
    );
    expect(violation.detail).toContain('It was true for a moment, but without a `when` it is owed again at once.');
  });

  test('triggers a property', async () => {
    const property = progress('returns', { when: between, eventually: ({ nodes }) => nodes.a.matches('idle') });
    expect(await checked(passer(), property)).toBe('violated');
  });
});

describe('children of one name', () => {
  const file = createMachine({ context: ({ input }) => ({ tries: input }) });
  const withFiles = (...ids) =>
    createMachine({ entry: ids.map((id, input) => spawnChild('file', { id, input })) }, { actors: { file } });

  test.each([
    ['with ids', ['f1', 'f2', 'f3']],
    ['without ids', [undefined, undefined, undefined]],
    ['with the same id', ['f', 'f', 'f']],
  ])('are all listed, %s', async (_, ids) => {
    const property = safety(
      'all',
      ({ nodes }) =>
        nodes.a
          .children('file')
          .map(({ context }) => context.tries)
          .toSorted((a, b) => a - b)
          .join() === '0,1,2',
    );
    for (const engine of ['tables', 'xstate'] as const)
      expect((await run(scenarioOf({ a: withFiles(...ids) }, [property]), {}, { engine })).verdict).toBe('holds');
  });

  test('may follow each other, and child() then gives the latest', async () => {
    const job = kidThat({ type: 'final' });
    const a = createMachine(
      { entry: spawnChild('job', { id: 'j1' }), after: { 50: { actions: spawnChild('job', { id: 'j2' }) } } },
      { actors: { job } },
    );
    const { world } = await run(scenarioOf({ a }, [safety('any', ({ nodes }) => nodes.a.child('job') !== undefined)]));
    expect(world.nodes.a.child('job').id).toBe('j2');
  });

  test('are a mistake for child()', async () => {
    const property = safety('few tries', ({ nodes }) => nodes.a.child('file').context.tries < 1);
    await expect(run(scenarioOf({ a: withFiles('f1', 'f2') }, [property]))).rejects.toThrow(
      'child("file") fits 2 children of "a": "f1", "f2". Ask for one by its id, or for them all with children("file").',
    );
  });
});
