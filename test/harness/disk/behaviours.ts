// Each of these is given a directory that has the file `old` and the directory `dir`, and returns what it has seen.

import { once } from 'node:events';
import fs, { createReadStream, createWriteStream, readFileSync, writeFileSync } from 'node:fs';
import fsp from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { createGunzip, createGzip } from 'node:zlib';

async function failure(code: () => unknown): Promise<unknown> {
  try {
    return ['no error', await code()];
  } catch (error) {
    return [(error as Error).name, (error as NodeJS.ErrnoException).code];
  }
}

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const list = [];
  for await (const item of items) list.push(item);
  return list;
}

export const BEHAVIOURS: Record<string, (at: (name?: string) => string) => unknown> = {
  async 'a FileHandle reads, writes and closes'(at) {
    const handle = await fsp.open(at('f'), 'w+');
    await handle.writeFile('one\ntwo\n');
    await handle.writev([Buffer.from('th'), Buffer.from('ree')]);
    await handle.write('O', 0);
    await handle.datasync();
    const buffers = [Buffer.alloc(2), Buffer.alloc(20)];
    const seen = [await handle.readv(buffers, 1), (await handle.stat({ bigint: true })).size];
    await handle.truncate(9);
    await handle.close();
    const lines = await all((await fsp.open(at('f'))).readLines());
    return [seen, lines, handle.fd, await failure(() => handle.stat())];
  },

  async 'streams carry a large file, in chunks'(at) {
    const chunks = Array.from({ length: 40 }, (_, i) => Buffer.alloc(5000, i));
    await pipeline(Readable.from(chunks), createWriteStream(at('f'), { flush: true }));
    await pipeline(createReadStream(at('f')), createGzip(), createWriteStream(at('f.gz')));
    const back = Buffer.concat(await all<Buffer>(createReadStream(at('f.gz')).pipe(createGunzip())));
    const sizes = (await all<Buffer>(createReadStream(at('f'), { start: 10, end: 150_000 }))).map(
      ({ length }) => length,
    );
    return [back.equals(Buffer.concat(chunks)), sizes];
  },

  async 'a stream tells of its events in order'(at) {
    const events: string[] = [];
    for (const path of [at('old'), at('none/f')]) {
      const stream = createWriteStream(path, { flags: 'a' });
      for (const name of ['open', 'ready', 'finish', 'error', 'close']) stream.on(name, () => events.push(name));
      await new Promise<void>((resolve) => stream.end('more').on('close', resolve));
    }
    return events;
  },

  'an open file outlives its name'(at) {
    const fd = fs.openSync(at('old'), 'r+');
    writeFileSync(at('new'), 'new');
    fs.renameSync(at('new'), at('old'));
    fs.writeSync(fd, 'X', 1);
    const seen = [readFileSync(fd, 'utf8'), fs.fstatSync(fd).nlink, readFileSync(at('old'), 'utf8')];
    fs.closeSync(fd);
    return seen;
  },

  async 'a directory can be opened and synced, but not read'(at) {
    const fd = fs.openSync(at('dir'), fs.constants.O_RDONLY | fs.constants.O_DIRECTORY);
    fs.fsyncSync(fd);
    const seen = [await failure(() => fs.readSync(fd, Buffer.alloc(1))), await failure(() => fs.writeSync(fd, 'x'))];
    fs.closeSync(fd);
    return [seen, await failure(() => fs.openSync(at('link'), fs.constants.O_NOFOLLOW))];
  },

  async 'cp copies a tree, and rm removes one'(at) {
    fs.mkdirSync(at('dir/x/y'), { recursive: true });
    fs.symlinkSync('../old', at('dir/x/link'));
    fs.cpSync(at('dir'), at('one'), { recursive: true, verbatimSymlinks: true });
    await fsp.cp(at('one'), at('deep/two'), { recursive: true, filter: (path) => basename(path) !== 'y' });
    await fsp.cp(at('one'), at('three'), { recursive: true });
    fs.cpSync(at('old'), at('one/old'));
    await fsp.rm(at('dir'), { recursive: true });
    return [
      await failure(() => fs.cpSync(at('one'), at('four'))),
      await failure(() => fs.cpSync(at('one'), at('one/x/in'), { recursive: true })),
      await failure(() => fs.cpSync(at('one'), at('old'), { recursive: true })),
    ];
  },

  async 'directories are listed in every way'(at) {
    fs.mkdirSync(at('dir/x/y'), { recursive: true });
    const names = (entries: fs.Dirent[]) => entries.map((one) => relative(at(), join(one.parentPath, one.name))).sort();
    const dir = fs.opendirSync(at('dir/x'));
    const first = [dir instanceof fs.Dir, dir.readSync()?.name, await dir.read()];
    await dir.close();
    return [
      first,
      await failure(() => dir.readSync()),
      await failure(() => fsp.opendir(at('old'))),
      await failure(() => fs.opendirSync(at('none'))),
      names(await all(await fsp.opendir(at('dir'), { recursive: true }))),
      names(await fsp.readdir(at('dir'), { recursive: true, withFileTypes: true })),
      fs.readdirSync(at('dir'), { recursive: true }).map(String).sort(),
      fs.readdirSync(at(), 'buffer'),
    ];
  },

  async 'mkdtemp makes a new directory each time'(at) {
    const made = [fs.mkdtempSync(at('t-')), await fsp.mkdtemp(at('t-'))];
    const seen = made.map((path) => [/^t-\w{6}$/.test(basename(path)), fs.statSync(path).mode]);
    for (const path of made) fs.rmdirSync(path);
    return [seen, await failure(() => fs.mkdtempSync(at('none/t-')))];
  },

  async 'times follow the clock, and can be set'(at) {
    writeFileSync(at('f'), '');
    const made = fs.statSync(at('f'));
    await sleep(30);
    fs.appendFileSync(at('f'), 'x');
    const { mtimeMs, birthtimeMs } = fs.statSync(at('f'));
    await fsp.utimes(at('f'), 1000.5, new Date(1_700_000_000_125));
    const set = await fsp.stat(at('f'), { bigint: true });
    const isNow = Math.abs(Date.now() - mtimeMs) < 5000;
    return [isNow, mtimeMs > made.mtimeMs, birthtimeMs === made.birthtimeMs, set.atimeNs, set.mtimeNs];
  },

  async 'a path may be a URL or bytes'(at) {
    writeFileSync(pathToFileURL(at('ü b')), 'x');
    const blob = await fs.openAsBlob(at('ü b'));
    return [readFileSync(Buffer.from(at('ü b')), 'utf8'), await blob.text(), fs.existsSync(pathToFileURL(at('ü b')))];
  },

  async 'bad arguments get the errors of Node'(at) {
    const signal = AbortSignal.abort();
    const calls = [
      () => fs.closeSync('x' as never),
      () => fs.fsyncSync(-1),
      () => fs.accessSync(at(), 99),
      () => fs.accessSync(at('old'), fs.constants.X_OK),
      () => fs.readFile(at('old'), 'utf8', undefined as never),
      () => fs.readFile(at('old'), 'nonsense' as never, () => {}),
      () => writeFileSync(at('f'), 5 as never),
      () => writeFileSync(at('x'.repeat(300)), ''),
      () => readFileSync('a\0b'),
      () => readFileSync(''),
      () => fsp.readFile(at('old'), { signal }),
      () => fsp.writeFile(at('old'), '', { signal }),
      () => fs.statSync(at('none'), { throwIfNoEntry: false }),
      () => fs.statfsSync(at()).bavail > 0,
      () => writeFileSync('/dev/null', 'x'),
      () => fs.watch(at('none')),
    ];
    const seen = [];
    for (const call of calls) seen.push(await failure(call));
    return seen;
  },

  async 'a callback comes after ticks and promises, with the arguments of Node'(at) {
    const seen: unknown[] = [];
    const done = new Promise((resolve) => fs.unlink(at('old'), (...args) => resolve(seen.push(args))));
    process.nextTick(() => seen.push('tick'));
    await done;
    await new Promise((resolve) => fs.writeFile(at('f'), 'x', (...args) => resolve(seen.push(args))));
    await new Promise((resolve) => fs.readFile(at('f'), (...args) => resolve(seen.push(args))));
    await new Promise((resolve) => fs.readFile(at('none'), (...args) => resolve(seen.push(args.length))));
    return seen;
  },

  async 'watch hears of the entries of a directory'(at) {
    const seen: unknown[] = [];
    const watcher = fs.watch(at('dir'), (...event) => seen.push(event));
    const changes = [
      () => fs.closeSync(fs.openSync(at('dir/f'), 'w')),
      () => fs.appendFileSync(at('dir/f'), 'x'),
      () => fs.renameSync(at('dir/f'), at('dir/g')),
      () => fs.appendFileSync(at('old'), 'x'),
      () => fs.unlinkSync(at('dir/g')),
    ];
    for (const change of changes) await sleep(20, change());
    watcher.close();
    await once(watcher, 'close');
    await sleep(20, writeFileSync(at('dir/late'), ''));
    return seen;
  },

  async 'a watcher of a file stays with it when it is replaced'(at) {
    const seen = new Set<string>();
    const watcher = fs.watch(at('old'), (event, name) => seen.add(`${event} ${name}`));
    await sleep(20, fs.appendFileSync(at('old'), 'x'));
    writeFileSync(at('new'), '');
    await sleep(20, fs.renameSync(at('new'), at('old')));
    const before = [...seen];
    seen.clear();
    await sleep(20, fs.appendFileSync(at('old'), 'x'));
    watcher.close();
    return [before, [...seen]];
  },

  async 'watch as a promise, and watchFile'(at) {
    const events = fsp.watch(at('dir'))[Symbol.asyncIterator]();
    const next = events.next();
    await sleep(20);
    fs.mkdirSync(at('dir/x'));
    const { value } = await next;
    await events.return!();
    const polled = new Promise((resolve) =>
      fs.watchFile(at('old'), { interval: 10 }, (now, was) => resolve([now.size, was.size])),
    );
    await sleep(50);
    fs.appendFileSync(at('old'), 'x');
    const sizes = await polled;
    fs.unwatchFile(at('old'));
    return [{ ...value }, sizes];
  },
};
