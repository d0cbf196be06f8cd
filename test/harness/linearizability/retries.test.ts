// A client that tries again after a failure or a time-out, and stores that refuse its first tries.

import { broadcast, call, check, linearizable, prove, registerModel, reply, service } from 'statequake';
import { describe, expect, test } from 'vitest';
import { assign, createMachine, fromCallback, raise } from 'xstate';
import { plain } from '../verdicts/kit.ts';

const model = registerModel();

describe('from messages', () => {
  const ask = (to, id, input) => broadcast(to, () => ({ type: 'ASK', from: 'c', id, input }));
  const clientOf = (to, isPatient) => {
    const attempt = (next) => ({
      entry: ask(to, 1, ['write', 'x']),
      on: { BUSY: next, OK: 'reading' },
      after: isPatient ? {} : { 8: next },
    });
    const reading = { entry: ask(['s'], 2, ['read']) };
    return createMachine({
      initial: 'first',
      states: { first: attempt('second'), second: attempt('reading'), reading },
    });
  };

  /** It refuses so many writes, and applies the last of those all the same if it `lies`. One that `isSlow` answers later. */
  function serverOf({ refusals, lies = false, isSlow = false }) {
    const answer = (type) => reply(({ context, event }) => ({ type, id: event.id, output: context.value }));
    const write = assign({ value: 'x' });
    const refuse = [assign({ left: ({ context }) => context.left - 1 }), answer('BUSY')];
    const work = [
      { guard: ({ event }) => event.input[0] === 'read', actions: answer('OK') },
      { guard: ({ context }) => lies && context.left === 1, actions: [write, ...refuse] },
      { guard: ({ context }) => context.left > 0, actions: refuse },
      { actions: [write, answer('OK')] },
    ];
    const later = { actions: raise(({ event }) => ({ ...event, type: 'WORK' }), { delay: 5 }) };
    return createMachine({ context: { value: null, left: refusals }, on: { ASK: isSlow ? later : work, WORK: work } });
  }

  const messages = {
    request: ({ id, input }) => ({ id, input }),
    reply: ({ type, id, output }) => (type === 'BUSY' ? { id, failed: true } : { id, output }),
  };
  const properties = [linearizable('it', { model, clients: ['c'], messages })];
  const once = { duplicate: { max: 1 } };

  test.each([
    ['a copy of a failure', { refusals: 1 }, true, { duplicate: { max: 1, types: ['BUSY'] } }, 'holds'],
    ['the failure of a copy', { refusals: 2 }, true, once, 'holds'],
    ['a failure that comes after a time-out', { refusals: 1 }, false, {}, 'holds'],
    ['those at a store that answers later', { refusals: 2, isSlow: true }, false, once, 'holds'],
    ['a retry that fails and takes effect', { refusals: 2, lies: true }, true, {}, 'violated'],
    ['the same at a store that answers later', { refusals: 2, lies: true, isSlow: true }, false, {}, 'violated'],
  ])('%s', async (_, server, isPatient, faults, verdict) => {
    const nodes = { s: { machine: serverOf(server) }, c: { machine: clientOf(['s'], isPatient) } };
    const scenario = plain(nodes, { faults, properties });
    const results = [await prove(scenario), await check(scenario, { runs: 150, shrink: false })];
    expect(results.map((result) => result.verdict)).toEqual([verdict, verdict]);
  });
});

describe('from calls', () => {
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const calls = {
    request: (name, { token }) => ({ id: token, input: name === 'put' ? ['write', 'x'] : ['read'] }),
    reply: (output) => (output === 'busy' ? { failed: true } : { output }),
  };

  /** Each try says how long the service takes over it, whether it writes, and what it answers. */
  async function verdictOf(...tries) {
    const api = service({
      state: { value: null },
      start: (state) => ({
        calls: {
          get: () => state.value,
          async put({ wait, writes, answer }) {
            await sleep(wait);
            if (writes) state.value = 'x';
            return answer;
          },
        },
      }),
    });
    const put = async (body, index) => (await sleep(30 * index), call('api', 'put', { token: 1, ...body }));
    const machine = fromCallback(() => void Promise.all(tries.map(put)).then(() => call('api', 'get', {})));
    const properties = [linearizable('it', { model, clients: ['c'], calls })];
    return (await check(plain({ api, c: { machine } }, { horizon: 1000, properties }), { runs: 5 })).verdict;
  }

  test('the late failure of a first try does not cancel the second', async () => {
    expect(await verdictOf({ wait: 60, answer: 'busy' }, { wait: 100, writes: true })).toBe('holds');
  });

  test('a second try that fails may not take effect', async () => {
    const refused = { wait: 0, answer: 'busy' };
    expect(await verdictOf(refused, { ...refused, writes: true })).toBe('violated');
  });
});
