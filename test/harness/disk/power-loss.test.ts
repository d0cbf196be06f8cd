import fs from 'node:fs';
import fsp from 'node:fs/promises';
import { check, type Fault, run, safety, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { running, scenarioOf } from './kit.ts';

const FILE = '/data/notes.json';
const [OLD, NEW] = ['["old"]', '["old","new"]\n'];
const powerLoss = { max: 1, downFor: 10 };

function syncPath(path: string): void {
  const fd = fs.openSync(path, 'r');
  fs.fsyncSync(fd);
  fs.closeSync(fd);
}

/** A service that saves once. Its file is always whole after a restart, and new if it had said so. */
function saving(save: () => unknown, path = FILE) {
  const start = (state: { tried: boolean; saved: boolean }) => {
    if (!state.tried) {
      state.tried = true;
      void Promise.resolve(save()).then(() => (state.saved = true));
    }
    return {};
  };
  const db = service({ state: { tried: false, saved: false }, files: { [FILE]: OLD }, start });
  const properties = [
    safety(
      'whole',
      ({ nodes }) => nodes.db.incarnation < 2 || [undefined, OLD, NEW].includes(nodes.db.disk.read(path)),
    ),
    safety('saved', ({ nodes }) => !nodes.db.context.saved || nodes.db.disk.read(path) === NEW),
  ];
  return scenarioOf({ db }, { faults: { powerLoss }, horizon: 100, properties });
}

const replacing = (without?: string) => () => {
  fs.writeFileSync('/data/tmp', NEW);
  if (without !== 'the sync of the file') syncPath('/data/tmp');
  fs.renameSync('/data/tmp', FILE);
  if (without !== 'the sync of the directory') syncPath('/data');
};

const inNewDirectory = (synced: string[]) => () => {
  fs.mkdirSync('/data/new');
  replacing()();
  fs.linkSync(FILE, '/data/new/file');
  synced.forEach(syncPath);
};

const CORRECT: Record<string, [save: () => unknown, path?: string]> = {
  'write, sync, rename and sync the directory': [replacing()],
  'the same with promises and `flush`': [
    async () => {
      await fsp.writeFile('/data/tmp', NEW, { flush: true });
      await fsp.rename('/data/tmp', FILE);
      const directory = await fsp.open('/data');
      await directory.sync();
      await directory.close();
    },
  ],
  'O_SYNC, from another directory': [
    () => {
      fs.writeFileSync('/tmp/notes', NEW, { flag: 'as' });
      fs.renameSync('/tmp/notes', FILE);
      syncPath('/data');
    },
  ],
  'a new directory, with its parent': [inNewDirectory(['/data/new', '/data']), '/data/new/file'],
};

describe('what is right on POSIX holds', () => {
  test.each(Object.entries(CORRECT))('%s', async (_, [save, path]) => {
    for (const options of [{ runs: 300 }, { exhaustive: 1 }]) {
      const { verdict, report, faults } = await check(saving(save, path), options);
      expect([verdict, faults.powerLoss > 10], report).toEqual(['holds', true]);
    }
  });
});

const WRONG: Record<string, [save: () => unknown, property: string, story: string, path?: string]> = {
  'the sync of the file': [replacing('the sync of the file'), 'whole|saved', `${FILE} keeps 0 of 14 bytes`],
  'the sync of the directory': [replacing('the sync of the directory'), 'saved', `${FILE} is the old file again`],
  'the temporary file': [() => fs.writeFileSync(FILE, NEW, { flush: true }), 'whole', 'loses power'],
  'the sync of a new name': [() => fs.writeFileSync('/data/b', NEW, { flag: 'as' }), 'saved', 'b is gone', '/data/b'],
  "the sync of a directory's parent": [
    () => {
      fs.mkdirSync('/data/new');
      fs.writeFileSync('/data/new/b', NEW, { flag: 'as' });
      syncPath('/data/new');
    },
    'saved',
    '/data/new is gone',
    '/data/new/b',
  ],
};

describe('each step that is left out is missed', () => {
  test.each(Object.entries(WRONG))('%s', async (_, [save, property, story, path]) => {
    for (const options of [{ seed: 1, runs: 100 }, { seed: 2, runs: 100 }, { exhaustive: 1 }]) {
      const scenario = saving(save, path);
      const { violation } = await check(scenario, options);
      expect(violation.faults).toMatchObject([{ kind: 'powerLoss' }]);
      expect(violation.property).toMatch(new RegExp(property));
      expect(violation.story.replace(/\s+/g, ' ')).toContain(story);
      expect((await run(scenario, violation.schedule)).violation.property).toBe(violation.property);
    }
  });
});

describe('what a schedule says is lost', () => {
  /** What some files hold after some calls and a loss of power. */
  async function left(calls: () => void, loses: object[] | undefined, ...paths: string[]) {
    const nodes = { a: running(calls, { files: { '/d/f': 'abcd' } }) };
    const faults = [{ kind: 'powerLoss', node: 'a', at: 50, loses }] as Fault[];
    const { world, trace } = await run(
      scenarioOf(nodes, { faults: { powerLoss: { max: 1 } } }),
      { faults },
      { trace: true },
    );
    return [...paths.map((path) => world.nodes.a.disk.read(path)), /; (.*) \(/.exec(trace.faults[0].text)?.[1]];
  }

  const appends = () => ['12', '345'].forEach((text) => fs.appendFileSync('/d/f', text));
  const rewrites = () => fs.writeFileSync('/d/f', 'XY');

  test.each([
    [appends, undefined, 'abcd', 'keeps 4 of 9 bytes'],
    [appends, [], 'abcd12345', undefined],
    [appends, [{ last: 1 }], 'abcd12', 'keeps 6 of 9 bytes'],
    [appends, [{ last: 2 }], 'abcd\0\x00345', 'keeps 4 of 9 bytes, and then has zeros'],
    [appends, [{ last: 1, from: 1 }], 'abcd123', 'keeps 7 of 9 bytes'],
    [appends, [{ last: 1, from: 1, to: 3 }], 'abcd123\0\0', 'keeps 7 of 9 bytes, and then has zeros'],
    [rewrites, undefined, 'abcd', 'has its old contents again'],
    [rewrites, [{ last: 1 }], '', 'keeps 0 of 2 bytes'],
    [rewrites, [{ last: 2 }], 'XYcd', 'keeps 2 of 2 bytes, and then has old ones'],
  ])('of writes: %#', async (calls, loses, text, words) => {
    expect(await left(calls, loses, '/d/f')).toEqual([text, words && `/d/f ${words}`]);
  });

  test('changes to two names are reordered, and those to one are not', async () => {
    const rotates = () => {
      fs.renameSync('/d/f', '/d/g');
      fs.writeFileSync('/d/f', '');
      fs.writeFileSync('/d/other', '');
    };
    expect((await left(rotates, [{ last: 3 }], '/d/f', '/d/g', '/d/other')).slice(0, 3)).toEqual([
      'abcd',
      undefined,
      '',
    ]);
  });

  test('a file is not lost with the directory that it was moved out of', async () => {
    const moves = () => (fs.renameSync('/d/f', '/f'), fs.rmdirSync('/d'));
    expect((await left(moves, [{ last: 2 }], '/d/f', '/f')).slice(0, 2)).toEqual(['abcd', undefined]);
  });
});

test('a torn record, a record of zeros and a marker that outruns its data are each found, and shrunk to one loss', async () => {
  const writes = () => ['first record', 'commit'].forEach((text) => fs.appendFileSync('/log', text));
  const harms = [/^first re$|^f$|^first recor$/, /^first record\0+$/, /\0commit$/];
  for (const harm of harms) {
    const properties = [safety('sound', ({ nodes }) => !harm.test(nodes.a.disk.read('/log')!))];
    const scenario = scenarioOf(
      { a: running(writes, { files: { '/log': '' } }) },
      { faults: { powerLoss: { max: 1 } }, properties },
    );
    const { violation } = await check(scenario, { runs: 3000 });
    expect(violation.faults).toMatchObject([{ loses: [expect.anything()] }]);
  }
});

test('a plain crash keeps all that was written', async () => {
  const scenario = saving(() => (fs.writeFileSync('/data/tmp', NEW), fs.renameSync('/data/tmp', FILE)));
  const crashing = { ...scenario, build: () => ({ ...scenario.build({}), faults: { crash: powerLoss } }) };
  expect((await check(crashing, { runs: 200 })).verdict).toBe('holds');
});

test('it takes down every node on the disk, and no other', async () => {
  const nodes = {
    a: running(() => fs.appendFileSync('/f', 'a'), { disk: 'one', files: { '/f': '' } }),
    b: running(() => {}, { disk: 'one' }),
    c: running(() => fs.appendFileSync('/f', 'c')),
  };
  const faults: Fault[] = [{ kind: 'powerLoss', node: 'b', at: 50, downFor: 10 }];
  const { world, trace } = await run(scenarioOf(nodes, { faults: { powerLoss } }), { faults }, { trace: true });
  const after = Object.values(world.nodes).map((node) => [node.incarnation, node.disk.read('/f')]);
  expect(after).toEqual([
    [2, 'a'],
    [2, 'a'],
    [1, 'c'],
  ]);
  expect(trace.faults[0].text).toBe(
    'b loses power; /f keeps 0 of 1 byte; that takes down a too (at 50 ms; it restarts 10 ms later)',
  );
});

test('it is a mistake if it could strike a page', async () => {
  const [page, server] = [running(() => {}, { origin: 'https://a.test' }), running(() => fs.writeFileSync('/f', 'x'))];
  const properties = [safety('the page stays up', ({ nodes }) => nodes.page.up)];
  const checking = (nodes: object, more = {}) =>
    check(scenarioOf(nodes, { faults: { powerLoss: { max: 1, ...more } }, properties }), { runs: 50 });
  expect((await checking({ page, server }, { nodes: ['server'] })).verdict).toBe('holds');
  await expect(checking({ page, server })).rejects.toThrow('list only other nodes');
  await expect(checking({ page, server }, { nodes: ['page'] })).rejects.toThrow('Use `crash`');
  await expect(checking({ page })).rejects.toThrow('Use `crash`');
  await expect(
    checking({ page: { ...page, disk: 'd' }, server: { ...server, disk: 'd' } }, { nodes: ['server'] }),
  ).rejects.toThrow('Use `crash`');
});
