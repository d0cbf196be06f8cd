import { script } from 'statequake';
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
