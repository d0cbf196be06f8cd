// A crash between two calls of one step, and a call that fails.

import fs from 'node:fs';
import fsp from 'node:fs/promises';
import { check, type Fault, run, safety, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, emit, fromPromise } from 'xstate';
import { sink } from '../../support/toys.ts';
import { running, scenarioOf } from './kit.ts';

const faults = { crash: { max: 1, nodes: ['a'], downFor: 10 }, diskError: { max: 2 }, powerLoss: { max: 1 } };
const workload = [{ at: 5, to: 'a', event: { type: 'GO' } }];
const crashAt = (at: object, more = {}) => ({
  faults: [{ kind: 'crash', node: 'a', at, downFor: 10, ...more }] as Fault[],
});

describe.each(['tables', 'xstate'] as const)('on %s', (engine) => {
  const alternating = createMachine({
    on: {
      GO: {
        actions: ({ system }) => {
          for (const name of ['1', '2']) {
            system.get('b').send({ type: name });
            fs.appendFileSync('/f', name);
          }
          system.get('b').send({ type: '3' });
        },
      },
    },
  });

  test.each([
    [{ before: 'create', nth: 1 }, {}, undefined, '1'],
    [{ before: 'write', nth: 1 }, {}, '', '1'],
    [{ after: 'write', nth: 1 }, {}, '1', '1'],
    [{ before: 'write', nth: 2 }, {}, '1', '12'],
    [{ after: 'write', nth: 2 }, {}, '12', '12'],
    [{ handles: 'GO', nth: 1 }, { sends: 0 }, '12', '12'],
    [{ handles: 'GO', nth: 1 }, {}, '12', '123'],
  ])('a crash at %o %o leaves writes and sends in their order', async (at, more, text, heard) => {
    const scenario = scenarioOf(
      { a: { machine: alternating }, b: { machine: sink } },
      { workload, faults, network: { latency: 1 } },
    );
    const { world, verdict } = await run(scenario, crashAt(at, more), { engine });
    const got = world.nodes.b.context.got.map((one: string) => one[0]).join('');
    expect([verdict, world.nodes.a.disk.read('/f'), got]).toEqual(['holds', text, heard]);
  });

  test('a snapshot is the last one that was whole, and nothing later is emitted', async () => {
    const count = assign(({ context }) => ({ count: context.count + 1 }));
    const machine = createMachine({
      context: { count: 0 },
      initial: 'idle',
      states: {
        idle: {
          on: { GO: { target: 'saving', actions: [count, () => fs.appendFileSync('/f', 'x'), emit({ type: 'E' })] } },
        },
        saving: {
          invoke: { src: fromPromise(async () => fsp.appendFile('/f', 'y')), onDone: 'done', onError: 'failed' },
        },
        done: {},
        failed: {},
      },
    });
    const scenario = scenarioOf({ a: { machine, restart: 'snapshot' } }, { workload, faults });
    const outcomeOf = async (nth: number) => {
      const { world, trace } = await run(scenario, crashAt({ after: 'write', nth }), { engine, trace: true });
      const { value, context, disk } = world.nodes.a;
      return [value, context.count, disk.read('/f'), trace.steps.flatMap(({ emitted }) => emitted ?? []).length];
    };
    expect([await outcomeOf(1), await outcomeOf(2)]).toEqual([
      ['idle', 0, 'x', 0],
      ['done', 1, 'xyy', 1],
    ]);
  });

  test('a crash may fall in the making of the first context, and properties wait for the next', async () => {
    const machine = createMachine({ context: () => (fs.appendFileSync('/f', 'x'), { made: true }) });
    const properties = [safety('made', ({ nodes }) => !nodes.a.started || nodes.a.context.made)];
    for (const startAt of [0, 5]) {
      if (startAt === 0) properties.push(safety('never blank', ({ nodes }) => nodes.a.context.made));
      else properties.pop();
      const scenario = scenarioOf(
        { a: { machine, restart: 'snapshot', startAt }, b: { machine: sink } },
        { faults, properties },
      );
      const { world, verdict } = await run(scenario, crashAt({ after: 'write', nth: 1 }), { engine });
      expect([verdict, world.nodes.a.context, world.nodes.a.disk.read('/f')]).toEqual(['holds', { made: true }, 'xx']);
    }
  });

  test.each([{ log: [] }, () => ({ log: [] })])(
    "code that catches everything changes neither a service's state nor its disk after the crash: %#",
    async (given) => {
      const receive = (state: { log: string[] }) => {
        state.log.push('before');
        for (let isDone = false; !isDone; state.log.push('after')) {
          try {
            fs.writeFileSync('/f', 'x');
            isDone = true;
          } catch {}
        }
      };
      const a = service({ state: given as never, start: (state) => ({ receive: () => receive(state) }) });
      const { world, verdict } = await run(
        scenarioOf({ a }, { workload, faults }),
        crashAt({ after: 'create', nth: 1 }),
        { engine },
      );
      expect([verdict, world.nodes.a.context.log, world.nodes.a.disk.read('/f')]).toEqual(['holds', ['before'], '']);
    },
  );
});

test('the search finds an answer that is sent before its write, and accuses none that is sent after', async () => {
  const scenarioWith = (isEarly: boolean) => {
    const machine = createMachine({
      on: {
        GO: {
          actions: ({ system }) => {
            const acts = [() => fs.writeFileSync('/f', 'x'), () => system.get('b').send({ type: 'SAVED' })];
            for (const act of isEarly ? acts.toReversed() : acts) act();
          },
        },
      },
    });
    const properties = [
      safety('saved', ({ nodes }) => nodes.b.context.got.length === 0 || nodes.a.disk.read('/f') === 'x'),
    ];
    return scenarioOf(
      { a: { machine }, b: { machine: sink } },
      { workload, faults: { crash: faults.crash }, properties },
    );
  };
  for (const options of [{ runs: 100 }, { exhaustive: 1 }]) {
    expect((await check(scenarioWith(true), options)).violation.story).toMatch(
      /crash a just [^]*\/f (is not there|holds '')/,
    );
    expect((await check(scenarioWith(false), options)).verdict).toBe('holds');
  }
});

describe('diskError', () => {
  const failing = (at: object, more: object) => ({ kind: 'diskError', node: 'a', at, ...more }) as Fault;

  test('one write fails with the error of Node, part of the way', async () => {
    const body = async () => {
      const error = await fsp.writeFile('/f', 'abcd').catch((thrown: unknown) => thrown);
      await fsp.appendFile('/f', '!');
      return [String(error), { ...(error as object) }];
    };
    const schedule = { faults: [failing({ before: 'write', nth: 1 }, { code: 'ENOSPC', writes: 2 })] };
    const { world } = await run(scenarioOf({ a: running(body) }, { faults }), schedule);
    expect([world.nodes.a.output, world.nodes.a.disk.read('/f')]).toEqual([
      ['Error: ENOSPC: no space left on device, write', { errno: -28, code: 'ENOSPC', syscall: 'write' }],
      'ab!',
    ]);
  });

  const TEXT = '0123456789';
  const looping = (fd: number) => {
    for (let done = 0; done < TEXT.length;) done += fs.writeSync(fd, TEXT.slice(done));
  };
  test.each<[string, string, (fd: number) => unknown]>([
    ['violated', 'ignores the count of writeSync', (fd) => fs.writeSync(fd, TEXT)],
    ['violated', 'ignores that of a handle', async () => (await fsp.open('/f', 'w')).write(TEXT)],
    ['holds', 'checks it', (fd) => expect(fs.writeSync(fd, TEXT)).toBe(TEXT.length)],
    ['holds', 'loops', looping],
    ['holds', 'calls writeFileSync with text', (fd) => fs.writeFileSync(fd, TEXT)],
    ['holds', 'calls it with bytes', (fd) => fs.writeFileSync(fd, Buffer.from(TEXT))],
    ['holds', 'copies', () => fs.copyFileSync('/text', '/f')],
    [
      'holds',
      'streams',
      (fd) =>
        new Promise((done, fail) =>
          fs
            .createWriteStream('', { fd })
            .on('error', fail)
            .on('finish', () => done(0))
            .end(TEXT),
        ),
    ],
  ])('a short write: %s if code %s', async (verdict, _, write) => {
    const body = async () => {
      try {
        await write(fs.openSync('/f', 'w'));
        return 'saved';
      } catch {
        return 'failed';
      }
    };
    const properties = [safety('whole', ({ nodes: { a } }) => a.output !== 'saved' || a.disk.read('/f') === TEXT)];
    const a = running(body, { files: { '/text': TEXT } });
    const scenario = scenarioOf({ a }, { faults: { diskError: { max: 1, shortWrites: true } }, properties });
    expect((await check(scenario, { runs: 40 })).verdict).toBe(verdict);
    expect(
      (await check(scenarioOf({ a }, { faults: { diskError: { max: 1 } }, properties }), { runs: 40 })).verdict,
    ).toBe('holds');
    const short = failing({ before: 'write', nth: 1 }, { code: 'ENOSPC', writes: 4 });
    expect((await run(scenario, { faults: [short] })).world.nodes.a.output).toBe(
      verdict === 'holds' ? 'failed' : 'saved',
    );
  });

  test.each([
    ['only syncs again', '', ''],
    ['writes to the same page again', 'y', 'xy'],
  ])('after a failed sync, code that %s', async (_, more, kept) => {
    const body = () => {
      const fd = fs.openSync('/f', 'a');
      fs.writeSync(fd, 'x');
      expect(() => fs.fsyncSync(fd)).toThrow('EIO: i/o error, fsync');
      fs.writeSync(fd, more);
      fs.fsyncSync(fd);
    };
    const struck: Fault[] = [
      failing({ before: 'sync', nth: 1 }, { code: 'EIO' }),
      { kind: 'powerLoss', node: 'a', at: 50 },
    ];
    const { world, verdict } = await run(scenarioOf({ a: running(body, { files: { '/f': '' } }) }, { faults }), {
      faults: struck,
    });
    expect([verdict, world.nodes.a.disk.read('/f')]).toEqual(['holds', kept]);
  });

  test('the search gives only the codes that are declared, and is inconclusive if nothing is written', async () => {
    const only = { faults: { diskError: { max: 1, codes: ['ENOSPC'] as const } } };
    const { violation } = await check(scenarioOf({ a: running(() => fs.writeFileSync('/f', 'x')) }, only));
    expect(violation.story).toContain('fail the 1st write of a with ENOSPC');
    expect((await check(scenarioOf({ a: running(() => {}) }, only), { runs: 50 })).verdict).toBe('inconclusive');
  });
});
