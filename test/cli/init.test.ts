// `init` with a module: what it writes has to run as it stands, and must never accuse a correct machine.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exec, project, ROOT, statequake } from '../support/cli.ts';

const compilerOptions = {
  strict: true,
  module: 'nodenext',
  noEmit: true,
  skipLibCheck: true,
  noUnusedLocals: true,
  types: ['node'],
  paths: { '@/*': ['./src/*'] },
};

/** Runs `init` on the first of some files. */
function initialised(files: Record<string, string>) {
  const cwd = project({ ...files, 'tsconfig.json': JSON.stringify({ compilerOptions }) });
  const { status, stdout, stderr } = statequake(cwd, ['init', Object.keys(files)[0]]);
  expect([status, stderr.replace(/^Running the machines.*\n/gm, '')]).toEqual([0, '']);
  const [, scenario] = /^Wrote (.*) and /.exec(stdout)!;
  const text = readFileSync(join(cwd, scenario), 'utf8');
  const check = () => statequake(cwd, ['check', scenario, '--runs', '300', '--workers', '1']);
  const tool = (name: string, ...args: string[]) => exec(cwd, join(ROOT, 'node_modules/.bin', name), args);
  return { cwd, stdout, scenario, text, check, tool };
}

test('writes a page, its servers and the events of a user, and they run as they stand', () => {
  const { stdout, text, check, tool } = initialised({
    'src/shop.ts': `
      import { assign, fromCallback, fromPromise, raise, setup } from 'xstate';
      import { STOCK } from '@/hosts.js';
      type Item = { price: number; tags: string[]; unread: Date };
      const token = localStorage.getItem('token');
      export const shop = setup({
        types: {
          context: {} as { items: Item[]; receipt?: string },
          events: {} as { type: 'ADD'; item: Item } | { type: 'PAY'; method: 'card' | 'cash' } | { type: 'TICK' } | { type: 'READY' },
        },
        actors: {
          pay: fromPromise(async ({ input }: { input: number }) => {
            const stock = (await (await fetch(STOCK + '/items/42')).json()) as { name: string }[];
            const body = JSON.stringify([token, input, stock.map(({ name }) => name.trim())]);
            return (await fetch('/charges', { method: 'POST', body })).json();
          }),
          clock: fromCallback(({ sendBack: tell }) => void setTimeout(() => tell({ type: 'TICK' }), 1)),
        },
      }).createMachine({
        context: { items: [] },
        initial: 'cart',
        states: {
          cart: {
            on: {
              ADD: { actions: assign({ items: ({ context, event }) => [...context.items, event.item] }) },
              PAY: [{ guard: ({ event }) => event.method === 'card', target: 'checking' }, { target: 'paid' }],
            },
          },
          checking: { entry: raise({ type: 'READY' }), on: { READY: 'paying' } },
          paying: {
            invoke: [
              { src: 'clock' },
              {
                src: 'pay',
                input: ({ context }) => context.items.reduce((sum, item) => sum + item.price + item.tags.join().length, 0),
                onDone: [
                  { guard: ({ event }) => event.output.status === 'declined', target: 'cart' },
                  { target: 'paid', actions: assign({ receipt: ({ event }) => event.output.receipt.id.toUpperCase() }) },
                ],
                onError: 'cart',
              },
            ],
            after: { 3000: 'cart' },
            on: { TICK: { actions: () => {} } },
          },
          paid: { type: 'final' },
        },
      });`,
    'src/hosts.ts': "export const STOCK = 'https://stock.example.com';",
  });
  expect(stdout).toContain('4 places marked TODO');
  expect(text.match(/TODO/g)).toHaveLength(4);
  expect(text).toMatch(/fromModule\('.\/shop.ts'.*\n *origin: 'https:\/\/app.test'/);
  expect(text).toMatch(/origin: 'https:\/\/stock.example.com'[^]*POST \/charges/);
  expect(text).not.toMatch(/TICK|READY/);
  expect(check()).toMatchObject({ status: 0, stdout: expect.stringContaining('4 of 4 states and 9 of 9 transitions') });
  expect(tool('tsc')).toMatchObject({ status: 0, stdout: '' });
  expect(tool('vitest', 'run').status).toBe(0);
});

test('stubs what is provided later, gives a factory its arguments, and leaves a child to its parent', () => {
  const { text, check, tool } = initialised({
    'jobs.ts': `
      import { assign, createMachine, enqueueActions, sendParent } from 'xstate';
      export const worker = createMachine({
        id: 'worker',
        initial: 'busy',
        states: {
          busy: { invoke: { src: 'work', onDone: { target: 'done', actions: sendParent({ type: 'WORKED' }) }, onError: 'done' } },
          done: { type: 'final' },
        },
      });
      export const makeJobs = (options: { log: { info(text: string): void } }) =>
        createMachine(
          {
            id: 'jobs',
            context: ({ input }: { input: { user: { name: string } } }) => ({ ...input, text: '' }),
            initial: 'idle',
            states: {
              idle: { on: { GO: [{ guard: 'mayGo', target: 'loading' }, { actions: enqueueActions(({ enqueue }) => enqueue('deny')) }] } },
              loading: {
                entry: ({ context }) => options.log.info(context.user.name.trim()),
                invoke: {
                  src: 'load',
                  onDone: { target: 'working', actions: assign({ text: ({ event }) => event.output.rows[0].title.trim() }) },
                  onError: { target: 'idle', actions: assign({ text: ({ event }) => (event.error as any).response.data }) },
                },
                after: { PATIENCE: 'idle' },
              },
              working: { invoke: { src: 'worker', onDone: 'idle' }, on: { WORKED: { actions: 'track' } } },
            },
          },
          { actors: { worker } },
        );`,
  });
  for (const name of ['load', 'work', 'mayGo', 'deny', 'track', 'PATIENCE', 'input'])
    expect(text).toMatch(new RegExp(`^ +${name}: .* // TODO`, 'm'));
  expect(text).not.toMatch(/WORKED|^ {4}worker:/m);
  expect(check()).toMatchObject({ status: 0, stdout: expect.stringContaining('9 of 9 transitions') });
  expect(tool('tsc')).toMatchObject({ status: 0, stdout: '' });
});

test('takes back the guesses that a correct machine refuses, and keeps names as text', () => {
  const { cwd, scenario, text, check } = initialised({
    "it's here/notes.cjs": `
      const { execSync } = require('node:child_process');
      const { writeFileSync } = require('node:fs');
      const { createMachine, fromPromise, raise } = require('xstate');
      const users = { u7: { name: 'ada' } };
      exports.notes = createMachine(
        {
          initial: 'idle',
          states: {
            idle: {
              on: {
                PICK: { actions: ({ event }) => users[event.id].name },
                SAVE: 'saving',
                BUILD: 'preparing',
                "say '\\n\\"hi\\"": { actions: () => {} },
              },
            },
            saving: { invoke: { src: 'save', onDone: 'idle', onError: 'failed' } },
            failed: { after: { 200: { actions: raise({ type: 'SAVE' }) } }, on: { SAVE: 'saving' } },
            preparing: { always: 'building' },
            building: { invoke: { src: 'build', onDone: 'idle', onError: 'idle' } },
          },
        },
        {
          actors: {
            save: fromPromise(async () => writeFileSync('saved.txt', '')),
            build: fromPromise(async () => execSync('touch built.txt')),
          },
        },
      );`,
  });
  expect(scenario).toBe("it's here/notes.scenario.js");
  expect(text).toMatch(/\/\/ PICK: \{ id: .*TODO.*reading 'name'/);
  expect(text).toMatch(/^ +SAVE: \{\}, \/\/ TODO/m);
  expect(text).toMatch(/^ +build: fromPromise.*TODO/m);
  expect(check()).toMatchObject({ status: 0, stdout: expect.stringContaining('10 of 11 transitions') });
  expect(['saved.txt', 'built.txt'].filter((name) => existsSync(join(cwd, name)))).toEqual([]);
});

test('leaves a bug that rests on no guess for the first check to find', () => {
  const { check } = initialised({
    'pay.js': `
      import { createActor, createMachine, fromPromise } from 'xstate';
      const pay = fromPromise(async ({ input }) => {
        const answer = await (await fetch('https://bank.test/pay/' + input.trim())).json();
        if (btoa(answer.signature) !== 'c2lnbmVk') throw new Error('It is forged.');
      });
      export default createActor(
        createMachine({
          initial: 'cart',
          states: { cart: { on: { PAY: 'paying' } }, paying: { invoke: { src: pay, input: ({ event }) => event.card, onDone: 'cart' } } },
        }),
      ).start();`,
  });
  expect(check()).toMatchObject({ status: 1, stdout: expect.stringContaining('pay threw: fetch failed') });
});

test('lets a command exit, and gives it a flag that is read after a copy', () => {
  const { text, check } = initialised({
    'cli.ts': `import { createMachine, fromPromise } from 'xstate';
      export const cli = createMachine({
        context: ({ input }) => ({ ...input, mode: input.enabled ? 'on' : 'off' }),
        initial: 'start',
        states: {
          start: { always: [{ guard: ({ context }) => context.enabled, target: 'busy' }] },
          busy: { invoke: { src: fromPromise(async () => {}), onDone: 'done', onError: 'failed' } },
          done: { entry: () => process.exit(0) },
          failed: { entry: () => process.exit(1) },
        },
      });`,
  });
  expect(text).toMatch(/enabled: true[^]*mayExit: true, \/\/ TODO[^]*reject:/);
  expect(check()).toMatchObject({ status: 0, stdout: expect.stringContaining('It called process.exit') });
});

test.each([
  ['is called on the context', '({ context }) => context.report()', /report: \(\) => /],
  ['is called out of sight', '({ context }) => ((it) => it.report())(context)', /report is not a function/],
])('does not accuse a machine whose input has a function for failures that %s', (_, action, expected) => {
  const { text, check } = initialised({
    'job.mjs': `import { createMachine, fromPromise } from 'xstate';
      const job = { src: fromPromise(async () => {}), onDone: 'idle', onError: { target: 'idle', actions: ${action} } };
      export default createMachine({
        context: ({ input }) => ({ ...input }),
        initial: 'idle',
        states: { idle: { on: { GO: 'busy', OTHER: { actions: () => {} } } }, busy: { invoke: job } },
      });`,
  });
  expect(text).toMatch(expected);
  expect(check().status).toBe(0);
});

test('marks a wildcard, whose events only the user can name', () => {
  const { text } = initialised({
    'keys.ts': `import { createMachine } from 'xstate';
      export const keys = createMachine({ initial: 'up', states: { up: { on: { 'key.*': 'down' } }, down: {} } });`,
  });
  expect(text).toMatch(/TODO: .*'key\.\*'/);
});

test('writes nothing if there is no machine, or a file is in the way', () => {
  const files = {
    'none.ts': 'export const double = (n: number) => 2 * n;',
    'old.ts': 'export const machine = { withConfig() {}, initialState: {} };',
    'broken.ts': "throw new Error('No key.');",
    'taken.ts': "import { createMachine } from 'xstate'; export default createMachine({});",
    'taken.scenario.test.ts': 'mine',
  };
  const cwd = project(files);
  const before = readdirSync(cwd);
  for (const [module, error] of [
    ['none.ts', 'none.ts exports no machine'],
    ['old.ts', 'made by XState 4'],
    ['broken.ts', 'No key.'],
    ['taken.ts', 'taken.scenario.test.ts exists already'],
    ['absent.ts', 'There is no file absent.ts'],
  ])
    expect(statequake(cwd, ['init', module])).toMatchObject({ status: 2, stderr: expect.stringContaining(error) });
  expect(readdirSync(cwd)).toEqual(before);
  expect(readFileSync(join(cwd, 'taken.scenario.test.ts'), 'utf8')).toBe('mine');
});
