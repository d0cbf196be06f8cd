import fc from 'fast-check';
import { isInputError, run, safety, script } from 'statequake';
import { expect, test } from 'vitest';
import { commit } from '../../support/commit.ts';
import { forwarder, got, sink, toy } from '../../support/toys.ts';

const pair = toy({ a: forwarder, b: sink }, { faults: {} });

test('held messages are released, dropped and duplicated one at a time', async () => {
  const result = await script(pair, async (s) => {
    s.hold({ to: 'b' });
    for (const type of ['X', 'Y', 'Z']) s.send('a', { type });
    await s.runFor(20);
    expect(s.world.inFlight).toBe(3);
    s.release({ type: 'Z' });
    s.drop({ type: 'Y' });
    s.duplicate();
    await s.runFor(10);
    s.releaseAll();
  });
  expect(got(result)).toEqual(['Z@20', 'X@20', 'X@30']);
  expect(result.story).toContain('drop the 1st Y from a to b');
});

test('a script crashes, pauses and partitions nodes, and undoes each', async () => {
  const result = await script(pair, async (s) => {
    const sendUnder = async (type: string, start: () => void, end: () => void) => {
      start();
      s.send('a', { type });
      await s.runFor(10);
      end();
      await s.runFor(0);
    };
    await s.runFor(0);
    await sendUnder(
      'DOWN',
      () => s.crash('b'),
      () => s.restart('b'),
    );
    await sendUnder(
      'PAUSED',
      () => s.pause('b'),
      () => s.resume('b'),
    );
    await sendUnder(
      'CUT',
      () => s.partition(['a']),
      () => s.repair(),
    );
    s.send('a', { type: 'FREE' });
  });
  expect(got(result)).toEqual(['PAUSED@20', 'FREE@35']);
});

test('properties are judged in a scripted run', async () => {
  const { violation } = await script(commit({}), async (s) => {
    s.hold({ to: 'p2' });
    await s.runUntil((w) => w.nodes.p1.matches('committed'));
    expect(s.world.now).toBeLessThanOrEqual(10);
  });
  expect(violation).toMatchObject({ property: 'all decide alike', at: 100 });
});

test('a script that cannot be followed says why', async () => {
  await expect(script(pair, (s) => s.release({ type: 'X' }))).rejects.toThrow('No message that matches {"type":"X"}');
  await expect(script(pair, (s) => s.runUntil(() => false))).rejects.toThrow('before the condition of runUntil');
  await expect(script(pair, (s) => s.crash('c'))).rejects.toThrow('Unknown node "c"');
});

test('a violating script returns a schedule that replays, and that holds without its faults', async () => {
  const properties = [safety('b hears X first', ({ nodes }) => !nodes.b.context.got[0]?.startsWith('Y'))];
  const scenario = toy({ a: forwarder, b: sink }, { faults: {}, properties });
  const { violation, schedule } = await script(scenario, async (s) => {
    s.hold({ type: 'X' });
    for (const type of ['X', 'Y']) s.send('a', { type });
    await s.runFor(2);
    s.drop();
  });
  expect(schedule.faults).toMatchObject([{ kind: 'drop', from: 'a', to: 'b', type: 'X', nth: 1 }]);
  expect((await run(scenario, JSON.parse(JSON.stringify(schedule)))).violation?.story).toBe(violation.story);
  expect((await run(scenario, { ...schedule, faults: [] })).verdict).toBe('holds');
});

test('the schedule of any script makes the same run again, through JSON', async () => {
  const scenario = toy({ a: forwarder, b: { machine: sink, restart: 'snapshot' }, c: sink }, { faults: {} });
  const controls = {
    send: (s, n) => s.send('a', { type: `M${n % 2}`, to: ['b', 'c'] }),
    tell: (s) => s.send('b', { type: 'T' }),
    wait: (s, n) => s.runFor([0, 1, 5, 5][n]),
    oneStep: (s) => ((steps) => s.runUntil((w) => w.nodes.c.context.got.length > steps || w.inFlight === 0))(0),
    hold: (s, n) => s.hold({ to: n > 1 ? 'b' : 'c' }),
    ...Object.fromEntries(
      ['release', 'releaseAll', 'drop', 'duplicate', 'repair'].map((name) => [name, (s) => s[name]()]),
    ),
    ...Object.fromEntries(['crash', 'restart', 'pause', 'resume'].map((name) => [name, (s) => s[name]('b')])),
    partition: (s) => s.partition(['c']),
    inject: (s, n) => s.inject({ kind: 'pause', node: 'c', for: n }),
  };
  const names = fc.constantFrom('send', 'send', 'wait', 'wait', 'wait', ...Object.keys(controls));
  let faults = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(names, fc.nat(3)), { maxLength: 40, size: 'max' }), async (moves) => {
      const live = await script(scenario, async (s) => {
        for (const [name, n] of moves) {
          try {
            await controls[name](s, n);
          } catch (error) {
            if (!isInputError(error)) throw error;
          }
        }
      });
      const again = await run(scenario, JSON.parse(JSON.stringify(live.schedule)), { trace: true });
      expect([again.trace.steps, again.trace.messages, again.skipped]).toEqual([
        live.trace.steps,
        live.trace.messages,
        [],
      ]);
      faults += live.trace.faults.length;
    }),
    { seed: 1, numRuns: 200 },
  );
  expect(faults).toBeGreaterThan(400);
});

test('a script cannot begin from a fixed order, which would leave out what it does', async () => {
  await expect(script(pair, () => {}, { order: [] })).rejects.toThrow('cannot begin from a schedule with an `order`');
});
