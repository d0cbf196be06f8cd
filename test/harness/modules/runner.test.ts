// A test runner has loaded the scenario before Statequake sees it.

import { START_DATE } from 'statequake';
import { expect, test } from 'vitest';
import { exec, statequake } from '../../support/cli.ts';
import { projectOf, source, XSTATE } from './kit.ts';

const SYSTEM = `nodes: { a: { machine, restart: 'snapshot' } }, faults: { crash: { max: 1, downFor: 5 } },
  workload: [{ at: 10, to: 'a', event: { type: 'LOGIN' } }, { at: 500, to: 'a', event: { type: 'SAVE' } }],
  properties: [safety('p', ({ nodes }) => nodes.a.context.saved !== 'none')]`;

const app = (token: string) => `${XSTATE} import { api } from './api.ts'; ${token};
  export const machine = createMachine({ initial: 'out', states: { out: { on: { LOGIN: { target: 'in', actions: login } } },
    in: { on: { SAVE: { actions: assign({ saved: () => api.save(token) }) } } } } });`;

const FILES = {
  'api.ts': `export const api = { save: (token) => token ?? 'none' }; export const limits = { most: 1 };`,
  'limited.scenario.ts': source(
    `import { limits } from './api.ts'; const machine = createMachine({ context: () => ({ saved: limits.most || 'none' }) });`,
    SYSTEM,
  ),
  'keeping.ts': app('let token; const login = () => void (token = 1)'),
  'plain.ts': app('const token = 1; const login = () => {}'),
  'sniffing.ts': app(`const token = typeof window === 'undefined' ? 1 : undefined; const login = () => {}`),
  'keeping.scenario.ts': source(
    `import { machine } from './keeping.ts'; console.log('loaded'); export const steps = observer(() => [], (all) => void all.push(0));
    export const named = (name, more) => defineScenario({ name, horizon: 1000, ${SYSTEM}, ...more });`,
    `${SYSTEM}, observers: [steps]`,
  ),
  'early.ts': `const { now } = Date; export const isReal = () => now() > ${START_DATE + 1e6};`,
  'early.scenario.ts': `import { isReal } from './early.ts';
    ${source(`const machine = createMachine({ context: () => ({ saved: isReal() ? 'none' : 1 }) });`, SYSTEM)}`,
  'c.test.ts': `import early from './early.scenario.ts'; import { check } from 'statequake'; import { test } from 'vitest';
    test('it', async () => console.log('said', JSON.stringify(['imported first', (await check(early, { runs: 100 })).verdict])));`,
  'plain.scenario.ts': source(`import { machine } from './plain.ts';`, SYSTEM),
};

const HEAD = `${XSTATE} import { expect, test, vi } from 'vitest';
  import { check, defineScenario, fromModule, run, safety } from 'statequake';
  import keeping, { named, steps } from './keeping.scenario.ts'; import plain from './plain.scenario.ts'; import { api, limits } from './api.ts'; import limited from './limited.scenario.ts';
  const inTest = (machine, more) => { const system = { ${SYSTEM} }; Object.assign(system.nodes.a, more); return defineScenario({ name: 's', horizon: 1000, ...system }); };
  async function say(name, scenario) {
    const { verdict, doubts, violation } = await check(scenario, { runs: 100 });
    console.log('said', JSON.stringify([name, violation?.story ?? doubts[0] ?? verdict]));
  }`;

test('under vitest, a verdict is that of the command, or else says why it is not earned', () => {
  const cwd = projectOf({
    ...FILES,
    'a.test.ts': `${HEAD}
      import { machine as keeps } from './keeping.ts'; import { machine as sniffs } from './sniffing.ts'; import { machine } from './plain.ts';
      test('it', async () => {
        await say('exported', keeping);
        expect((await run(keeping)).world.read(steps)).toHaveLength(3);
        await say('made by a function', named('s', { faults: {} }));
        await say('in a test', inTest(keeps));
        await say('in a test, from a module', inTest(fromModule('./keeping.ts', 'machine')));
        await say('in a test, keeping nothing', inTest(machine));
        await say('in a test, as a page', inTest(sniffs, { origin: 'https://a.test' }));
        const [calls, spy] = [[], vi.fn()];
        await say('with spies', inTest(createMachine({ entry: [() => calls.push(0), spy] })));
        expect(Math.min(calls.length, spy.mock.calls.length)).toBeGreaterThan(99);
        limits.most = 0;
        await say('set up by the test', limited);
        vi.spyOn(api, 'save').mockReturnValue('mocked');
        await say('spied on', keeping);
        api.save.mockReturnValue('none');
        await say('spied on, keeping nothing', plain);
      });`,
    'b.test.ts': `${HEAD} vi.mock('./api.ts', () => ({ api: { save: () => 'mocked' } }));
      test('it', async () => {
        await say('mocked', keeping);
        expect((await run(plain)).world.nodes.a.context.saved).toBe('mocked');
        await say('mocked, keeping nothing', plain);
      });`,
  });
  const args = [
    'node_modules/vitest/vitest.mjs',
    'run',
    '--silent=false',
    '--reporter=verbose',
    '--testTimeout',
    '600000',
  ];
  const { status, stdout, stderr } = exec(cwd, process.execPath, args);
  expect(status, stdout + stderr).toBe(0);
  expect(stdout.match(/^loaded$/gm)).toHaveLength(2);
  const [, ...told] = statequake(cwd, ['check', 'keeping.scenario.ts']).stdout.split('\n\n');
  const story = told.slice(0, -1).join('\n\n');
  expect(story).toContain('crash a');
  expect(Object.fromEntries([...stdout.matchAll(/^said (.*)/gm)].map(([, said]) => JSON.parse(said)))).toEqual({
    exported: story,
    'imported first': 'holds',
    'made by a function': expect.stringContaining('may keep state in `token` in keeping.ts'),
    'in a test': expect.stringMatching(/may keep state in `token` in keeping.ts.*fromModule/),
    'in a test, from a module': story,
    'in a test, keeping nothing': 'holds',
    'in a test, as a page': expect.stringContaining('runs sniffing.ts, which used `window`'),
    'with spies': 'holds',
    'set up by the test': expect.stringContaining('Violated'),
    'spied on': expect.stringMatching(/put a spy.*`mocks`/),
    'spied on, keeping nothing': expect.stringContaining('Violated'),
    mocked: expect.stringMatching(/mocked api.ts.*`mocks`/),
    'mocked, keeping nothing': 'holds',
  });
});

test('a script that defines a scenario and checks it is not run twice', () => {
  const main = `${source(`import { machine } from './plain.js'; import * as sq from 'statequake'; import { appendFileSync } from 'node:fs';`, SYSTEM).replace('export default', 'const s =')}
    appendFileSync(1, 'once '); console.log((await sq.check(s, { runs: 20 })).verdict);`;
  const cwd = projectOf({
    'main.js': main,
    'plain.js': FILES['plain.ts'].replace('.ts', '.js'),
    'api.js': FILES['api.ts'],
  });
  expect(exec(cwd, process.execPath, ['main']).stdout).toBe('once holds\n');
});

test('the printed command replays a violation, wherever the scenario was made', () => {
  const cwd = projectOf({
    ...FILES,
    'helper.ts': `import { defineScenario, safety } from 'statequake'; export const of = (name, machine) => defineScenario({ name, horizon: 1000, ${SYSTEM} });`,
    'helped.ts': `import { of } from './helper.ts'; import { machine } from './keeping.ts'; export const all = { helped: of('helped', machine) };`,
    'a.test.ts': `import { assertScenario, fromModule } from 'statequake'; import { test } from 'vitest'; import { all } from './helped.ts'; import { of } from './helper.ts';
      test('a', () => assertScenario(all.helped, { workers: 2 }), 600_000);
      test('b', () => assertScenario(of('in a test', fromModule('./keeping.ts', 'machine'))), 600_000);`,
  });
  const { stderr } = exec(cwd, process.execPath, ['node_modules/vitest/vitest.mjs', 'run']);
  const [helped, inTest] = [...stderr.matchAll(/^Replay it: npx (.*)/gm)].map(([, command]) => command.split(' '));
  expect(statequake(cwd, helped.slice(1))).toMatchObject({ status: 1, stdout: expect.stringContaining('crash a') });
  expect(inTest).toEqual(['vitest', 'run', 'a.test.ts']);
});
