// What the runtime promises, checked under faults. Each mutant is a copy of the built runtime with one line changed.

import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, run } from 'statequake';
import { expect, test } from 'vitest';
import { loadScenario } from '../../harness/run/index.ts';
import { project, ROOT } from '../support/cli.ts';

const FILES = {
  'node.js': `import { createNode, sendToNode } from './net/index.js';
    import { assign, createMachine } from 'xstate';
    const id = process.argv[2];
    const sender = createMachine({
      context: ({ input }) => input,
      initial: 'counting',
      states: {
        counting: {
          entry: [assign({ n: ({ context }) => context.n + 1 }), sendToNode('receiver', ({ context }) => ({ type: 'N', ...context }))],
          after: { 60: { target: 'counting', reenter: true } },
        },
      },
    });
    export const got = [];
    const receiver = createMachine({ on: { N: { actions: ({ event }) => got.push(event.n) } } });
    const durable = { machine: sender, input: { n: 0 }, restart: ({ context }) => context, file: '/data/state' };
    const peers = { sender: 'sender:7000', receiver: 'receiver:7000' };
    const shared = { id, peers, secret: 'known to all the nodes', timeout: 200 };
    (await createNode({ ...shared, ...(id === 'sender' ? durable : { machine: receiver }) })).start();`,
  'scenario.js': `import { defineScenario, program, safety, tolerance } from 'statequake';
    const node = (id) => program('./node.js', { argv: [id], files: { '/data/': '' } });
    const outage = [1, 400];
    export default defineScenario({
      name: 'runtime',
      nodes: { sender: node('sender'), receiver: node('receiver') },
      faults: {
        crash: { max: 1, downFor: outage },
        powerLoss: { max: 1, downFor: outage },
        diskError: { max: 1 },
        disconnect: { max: 1 },
        partition: { max: 1, for: outage },
        pause: { max: 1, for: outage },
        delay: { max: 1, by: outage },
      },
      horizon: 400,
      properties: [
        safety('numbers rise', ({ nodes }) => (nodes.receiver.exports?.got ?? []).every((n, at, got) => !(n <= got[at - 1]))),
        tolerance('messages get through again', {
          recovers: ({ nodes: { sender, receiver } }) => !!receiver.exports?.got.includes(sender.child('sender')?.context.n),
          within: 800,
        }),
      ],
    });`,
};

async function checkWith(runs, file = 'node', from = '', to = '') {
  const cwd = project(FILES);
  for (const folder of ['net', 'libraries']) cpSync(join(ROOT, 'dist', folder), join(cwd, folder), { recursive: true });
  const path = join(cwd, 'net', `${file}.code.js`);
  const text = readFileSync(path, 'utf8');
  expect(text).toContain(from);
  writeFileSync(path, text.replace(from, to));
  return check(await loadScenario({ module: join(cwd, 'scenario.js') }), { runs, shrink: false, workers: 1, out: cwd });
}

test('a message comes at most once, in order and only once its cause is saved, and links mend', async () => {
  const { verdict, violation } = await checkWith(200);
  expect(verdict, violation?.story).toBe('holds');
});

test.each([
  ['does not sync the file', 'state-file', 'flush: true', 'flush: false', 'no machine throws'],
  ['does not sync the folder', 'state-file', 'fs.fsyncSync(folder)', '', 'numbers rise'],
  ['reads on from an earlier connection', 'listener', 'this.latest.get(from)?.destroy()', '', 'numbers rise'],
  ['waits for ever for a silent peer', 'link', '++ticks > ANSWERS', 'false', 'messages get through again'],
  ['sends what it could not save', 'state-file', 'return error', 'return undefined', 'numbers rise'],
])('a runtime that %s is found out', async (_, file, from, to, property) => {
  expect((await checkWith(5000, file, from, to)).violation?.property).toBe(property);
});

test.each([
  ['the same secret hear', "'known to all the nodes'", true],
  ['different secrets never hear', '`known only to the ${id}`', false],
])('as on real sockets, programs with %s from each other', async (_, secret, hears) => {
  const code = FILES['node.js'].replace('./net/index.js', 'statequake/net').replace("'known to all the nodes'", secret);
  const cwd = project({ ...FILES, 'node.js': code });
  const { world } = await run(await loadScenario({ module: join(cwd, 'scenario.js') }));
  expect(world.nodes.receiver.exports.got.length > 0).toBe(hears);
});
