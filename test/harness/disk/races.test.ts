// Synchronous code of nodes that share a disk.

import fs from 'node:fs';
import fc from 'fast-check';
import { check, progress, run, safety, type System } from 'statequake';
import { describe, expect, test } from 'vitest';
import { inNode, running, scenarioOf } from './kit.ts';

const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
const read = (path: string) => fs.readFileSync(path, 'utf8');

function attempt(call: () => unknown): unknown {
  try {
    return call() ?? true;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code;
  }
}

function pair(a: () => unknown, b: () => unknown, rest: Partial<System> = {}) {
  const shared = { disk: 'one', files: { '/d/n': '0' } };
  return scenarioOf({ a: running(a, shared), b: running(b, shared) }, { horizon: 200, ...rest });
}

const verdictOf = async (scenario: ReturnType<typeof pair>) => (await check(scenario, { runs: 100 })).verdict;
const endsAs = (isRight: (text: string) => boolean) => ({
  properties: [progress('ends well', { eventually: ({ nodes }) => isRight(nodes.a.disk.read('/d/n')!) })],
});

/** Both nodes run `body`, and the file has to end as `expected`. */
const verdictOfBoth = (body: () => unknown, expected: string) =>
  verdictOf(
    pair(
      body,
      body,
      endsAs((text) => text === expected),
    ),
  );

const increment = () => fs.writeFileSync('/d/n', String(Number(read('/d/n')) + 1));
const LOCKS = {
  existsSync: () => !fs.existsSync('/d/lock') && fs.writeFileSync('/d/lock', String(process.pid)),
  wx: () => fs.writeFileSync('/d/lock', String(process.pid), { flag: 'wx' }),
  mkdir: () => fs.mkdirSync('/d/lock'),
  link: () => fs.linkSync('/d/n', '/d/lock'),
};
const unlock = () => fs.rmSync('/d/lock', { force: true, recursive: true });

test.each([
  ['existsSync', 'violated'],
  ['wx', 'holds'],
  ['mkdir', 'holds'],
  ['link', 'holds'],
] as const)('a count under a lock by %s: %s', async (name, verdict) => {
  const body = async () => {
    while (attempt(LOCKS[name]) !== true) await sleep(5);
    increment();
    unlock();
  };
  expect(await verdictOfBoth(body, '2')).toBe(verdict);
});

test.each([
  ['the same', 'violated', () => '/d/new'],
  ['its own', 'holds', () => `/d/${process.pid}`],
])('each writes %s temporary file and renames it: %s', async (_, verdict, name) => {
  const body = () => (fs.writeFileSync(name(), '1', { flush: true }), fs.renameSync(name(), '/d/n'));
  expect(await verdictOf(pair(body, body))).toBe(verdict);
});

test.each([
  ['violated', ['x', ';']],
  ['holds', ['x;']],
])('appends: %s for a record in the pieces %j', async (verdict, pieces) => {
  const body = () => pieces.forEach((piece) => fs.appendFileSync('/d/n', piece));
  expect(await verdictOfBoth(body, '0x;x;')).toBe(verdict);
});

test('a node is never behind itself', async () => {
  const body = () => {
    setTimeout(() => fs.writeFileSync('/d/n', '1'), 5);
    setTimeout(() => expect(read('/d/n')).toBe('1'), 5);
  };
  expect(
    await verdictOf(
      pair(
        async () => (body(), sleep(10)),
        () => {},
      ),
    ),
  ).toBe('holds');
});

describe('under `pause`', () => {
  const paused = (a: () => unknown, b = a, scope = {}) =>
    check(pair(a, b, { faults: { pause: { max: 1, for: [1, 50], ...scope } } }), { runs: 30 });
  const later = (body: () => unknown) => () => sleep(20).then(body);

  test.each([
    ['two synchronous calls', increment],
    ['a look at the clock and a write', () => Date.now() > 0 && fs.appendFileSync('/d/n', '1')],
  ])('a pass is doubted if a pause between %s could matter', async (_, body) => {
    const { verdict, doubts } = await paused(body, later(increment), { nodes: ['a'] });
    expect([verdict, doubts]).toEqual(['inconclusive', [expect.stringContaining('"a" makes a synchronous call')]]);
  });

  const { readFile, writeFile, rename, rm } = fs.promises;
  test.each<[string, () => unknown]>([
    ['only read', () => [read('/d/n'), read('/d/n')]],
    ['keep to their own files', () => fs.writeFileSync(`/d/${process.pid}`, read('/d/n'))],
    ['append once', () => fs.appendFileSync('/d/n', 'x')],
    [
      'await each call',
      async () => {
        await writeFile(`/d/${process.pid}`, await readFile('/d/n'));
        await rename(`/d/${process.pid}`, '/d/n');
        await writeFile('/d/n', String(Date.now()));
        await rm('/d/none', { force: true });
      },
    ],
  ])('nodes that %s are not', async (_, body) => {
    const { verdict, doubts } = await paused(later(body));
    expect([verdict, doubts]).toEqual(['holds', []]);
  });
});

describe('a watcher', () => {
  const overwrite = () => fs.writeFileSync('/d/n', '1');
  const replace = () => (fs.writeFileSync('/d/new', '1'), fs.renameSync('/d/new', '/d/n'));

  test.each([
    ['violated', 'parses a file that is written over', overwrite, (parse: () => unknown) => parse()],
    ['holds', 'parses one that is replaced', replace, (parse: () => unknown) => parse()],
    ['holds', 'waits for the next event if it cannot', overwrite, attempt],
  ])('%s if it %s', async (verdict, _, write, guard) => {
    const watch = () =>
      new Promise((resolve) =>
        fs.watch('/d', (_, name) => name === 'n' && guard(() => JSON.parse(read('/d/n')) === 1 && resolve(1))),
      );
    const properties = [progress('sees it', { eventually: ({ nodes }) => nodes.a.output === 1 })];
    expect(await verdictOf(pair(watch, () => sleep(10).then(write), { properties }))).toBe(verdict);
  });

  test('that starts and then reads misses nothing', async () => {
    const watch = () =>
      new Promise((resolve) => {
        const look = () => read('/d/n') === '1' && resolve(1);
        fs.watch('/d', look);
        look();
      });
    const properties = [progress('sees it', { eventually: ({ nodes }) => nodes.a.output === 1 })];
    expect(await verdictOf(pair(watch, replace, { properties }))).toBe('holds');
  });
});

describe('a synchronous wait for a lock', () => {
  const nap = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  const waiting = (pause: () => unknown, limitMs: number) => async () => {
    await sleep(10);
    for (const end = Date.now() + limitMs; attempt(LOCKS.mkdir) !== true; pause())
      if (Date.now() > end) throw new Error('timed out');
  };
  const holding = async () => (LOCKS.mkdir(), await sleep(20), unlock());

  test.each([
    ['sleeps for ever', waiting(nap, Infinity)],
    ['sleeps until a deadline', waiting(nap, 100)],
    ['spins until a deadline', waiting(() => {}, 50)],
  ])('that %s is not accused', async (_, body) => {
    const { verdict, limit } = await run(pair(holding, body));
    expect([verdict, limit]).toEqual(['inconclusive', expect.stringContaining('node "b" waited for /d/lock')]);
  });

  test('is accused if the holder has crashed for good', async () => {
    const scenario = pair(holding, waiting(nap, 100), { faults: { crash: { max: 1 } } });
    expect((await run(scenario, { faults: [{ kind: 'crash', node: 'a', at: 5 }] })).verdict).toBe('violated');
  });

  test('holds if the lock is let go in the step that took it', async () => {
    const body = async () => (await waiting(nap, 15)(), increment(), unlock());
    expect(await verdictOfBoth(body, '2')).toBe('holds');
  });
});

test('two random programs end only as some order of their calls does', async () => {
  type Call = (own: { fd: number; id: string }, x: string, y: string) => unknown;
  const opening =
    (flag: string): Call =>
    (own, x) =>
      void (own.fd = fs.openSync(x, flag));
  const calls: Call[] = [
    ...['w', 'wx', 'a+', 'r+'].map(opening),
    ({ fd, id }) => fs.writeSync(fd, id),
    ({ fd, id }) => fs.writeSync(fd, id + id),
    ({ fd }) => fs.readSync(fd, Buffer.alloc(9), 0, 9, 0),
    ({ fd }) => fs.fstatSync(fd).nlink,
    ({ fd }) => fs.fsyncSync(fd),
    (_, x) => fs.existsSync(x),
    (_, x) => fs.readdirSync(`${x}/..`),
    (_, x) => fs.unlinkSync(x),
    (_, x) => fs.mkdirSync(x),
    (_, x) => fs.rmdirSync(x),
    (_, x, y) => fs.renameSync(x, y),
    (_, x, y) => fs.linkSync(x, y),
  ];
  const name = fc.constantFrom('x', 'x', 'y', 'y/z');
  const program = fc.array(fc.tuple(fc.nat(calls.length - 1), name, name), { minLength: 4, maxLength: 4 });
  const orders = (a: number, b: number): number[][] =>
    a + b === 0
      ? [[]]
      : [...(a ? orders(a - 1, b).map((o) => [0, ...o]) : []), ...(b ? orders(a, b - 1).map((o) => [1, ...o]) : [])];
  const filesIn = (root: string) => ['x', 'y', 'y/z', 'x/z'].map((path) => attempt(() => read(`${root}/${path}`)));
  const numRuns = Number(process.env.STATEQUAKE_PROGRAMS ?? 25);
  for (const programs of fc.sample(fc.tuple(program, program), { seed: 1, numRuns, unbiased: true })) {
    const callsOf = (root: string, index: number) => {
      const own = { fd: fs.openSync(`${root}/x`, index ? 'a+' : 'r+'), id: 'ab'[index] };
      return programs[index].map(
        ([call, x, y]) =>
          () =>
            attempt(() => calls[call](own, `${root}/${x}`, `${root}/${y}`)),
      );
    };
    const possible = await inNode(() =>
      orders(4, 4).map((order, nth) => {
        const root = `/${nth}`;
        fs.mkdirSync(root);
        fs.writeFileSync(`${root}/x`, '0');
        const [left, results] = [[callsOf(root, 0), callsOf(root, 1)], [[], []] as unknown[][]];
        for (const index of order) results[index].push(left[index].shift()!());
        return JSON.stringify([...results, filesIn(root)]);
      }),
    );
    const node = (index: number) => {
      const body = async () => {
        const own = callsOf('/d', index);
        await sleep(5);
        const results = own.map((call) => call());
        await sleep(5);
        return [results, filesIn('/d')];
      };
      return running(body, { disk: 'one', files: { '/d/x': '0' } });
    };
    const properties = [
      safety('is possible', ({ nodes: { a, b } }) => {
        if (!a.output || !b.output) return true;
        return (possible as string[]).includes(JSON.stringify([a.output[0], b.output[0], a.output[1]]));
      }),
    ];
    const { verdict, violation } = await check(scenarioOf({ a: node(0), b: node(1) }, { properties }), { runs: 15 });
    expect(verdict, `${JSON.stringify(programs)} ${violation?.story}`).toBe('holds');
  }
});
