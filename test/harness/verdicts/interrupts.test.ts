import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { check, replay, safety } from 'statequake';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, project, scratch } from '../../support/cli.ts';
import { events, forwarder } from '../../support/toys.ts';
import { listener, plain } from './kit.ts';

const LOOPING = `
  import { defineScenario, safety } from 'statequake';
  import { createMachine } from 'xstate';
  const machine = createMachine({ entry() { for (process._rawDebug('.'); ; ); } });
  export default defineScenario({
    name: 'looping', nodes: { a: { machine } }, horizon: 9, limits: { stepMs: 2000 }, properties: [safety('p', () => true)],
  });`;

// A step is run a second time, alone and for its whole limit, before it is called endless.
test.each([
  ['SIGTERM', 1],
  ['SIGINT', 2],
])(
  '%s gets a report from a check that is in an endless step, at attempt %d',
  async (signal, times) => {
    const child = spawn(process.execPath, [CLI, 'check', 's.mjs'], { cwd: project({ 's.mjs': LOOPING }) });
    onTestFinished(() => void child.kill('SIGKILL'));
    let stdout = '';
    child.stdout.on('data', (data) => (stdout += data));
    for (let i = 0; i < times; i++) await once(child.stderr, 'data');
    child.kill(signal);
    const [status] = await once(child, 'close');
    expect([status, stdout]).toEqual([3, expect.stringContaining('interrupted')]);
  },
  15_000,
);

test('a report says when shrinking was cut short, and its schedule still replays', async () => {
  const interrupt = new AbortController();
  const once = ({ nodes }) => nodes.b.context.heard.length < 2 || (interrupt.abort(), false);
  const scenario = plain(
    { a: forwarder, b: listener },
    { workload: events({ 10: 'M' }), faults: { duplicate: { max: 3 } }, properties: [safety('once', once)] },
  );
  const { report, violation } = await check(scenario, { signal: interrupt.signal, out: scratch() });
  expect(report).toContain('Shrinking was cut short by an interrupt');
  expect((await replay(violation.file, { scenario })).verdict).toBe('violated');
  expect((await check(scenario)).report).not.toContain('cut short');
});
