// Machines that get stuck, each with what is to be said of it, and machines that only look as if they might.

import { call, defineScenario, neverStuck, service } from 'statequake';
import {
  assign,
  createActor,
  createMachine,
  forwardTo,
  fromCallback,
  fromPromise,
  raise,
  sendParent,
  setup,
  spawnChild,
  stopChild,
  waitFor,
} from 'xstate';

export const sleep = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));
export const never = () => new Promise(() => {});
export const succeeds = async () => 1;
const fails = () => Promise.reject(new Error('declined'));
const note = { actions: assign({ n: 1 }) };
export const beat = { initial: 'on', states: { on: { after: { 100: { target: 'on', reenter: true } } } } };

/** Starts in `paying`, which invokes `body`. Its `onError` only assigns, unless `invoke` says otherwise. */
export function payer(body, { invoke = {}, state = {}, root = {}, states = {} } = {}) {
  return setup({ actors: { charge: fromPromise(body) } }).createMachine({
    id: 'payer',
    context: { n: 0 },
    initial: 'paying',
    ...root,
    states: {
      paying: { invoke: { src: 'charge', onDone: 'paid', onError: note, ...invoke }, ...state },
      paid: {},
      ...states,
    },
  } as never);
}

export const handled = { invoke: { onError: 'paid' } };
export const regions = (states: object) => createMachine({ context: { n: 0 }, type: 'parallel', states } as never);
export const region = (body, state = {}) => ({
  initial: 'paying',
  states: { paying: { invoke: { src: fromPromise(body), onDone: 'paid', onError: note }, ...state }, paid: {} },
});
const toggle = { initial: 'light', states: { light: { on: { FLIP: 'dark' } }, dark: { on: { FLIP: 'light' } } } };

const sends = (...types: string[]) => ({ workload: types.map((type) => ({ at: 5, to: 'a', event: { type } })) });
const page = (machine) => ({ machine, origin: 'https://api.test' });
const api = (handlers: object) => service({ origin: 'https://api.test', start: () => handlers });
const answers = api({ fetch: () => new Response('ok'), calls: { charge: () => 1 } });
const holds = api({ fetch: never, socket() {} });
const echoes = api({ socket: (socket) => socket.addEventListener('message', ({ data }) => socket.send(data)) });
const get = () => fetch('https://api.test/pay');
const opened = () =>
  new Promise<WebSocket>((resolve, reject) => {
    const socket = new WebSocket('wss://api.test/live');
    Object.assign(socket, { onopen: () => resolve(socket), onclose: reject });
  });
const next = (target: EventTarget, type: string) => new Promise((resolve) => target.addEventListener(type, resolve));

export const reject = { faults: { reject: { max: 1 } } };
const drop = { faults: { drop: { max: 1 } } };

const again = { states: { paid: { after: { 400: 'paying' } } } };
const reporter = payer(fails, { states: { paid: { entry: sendParent({ type: 'PAID' }) } } });
const parentOf = (child, state: object) =>
  createMachine({ initial: 'on', states: { on: { invoke: { id: 'form', src: child }, ...state }, off: {} } });

/** A machine, or the nodes and whatever else a scenario needs. */
export function scenarioOf(given, rest = {}) {
  const nodes = given.config ? { a: { machine: given } } : given;
  return defineScenario({ name: 'stuck', nodes, horizon: 1000, properties: [neverStuck()], ...rest });
}

export type Case = [name: string, nodes: object, rest?: object];

export const STUCK: [RegExp, ...Case][] = [
  [
    /a is stuck in "paying". It waited for the promise actor "charge", which failed: .*injected.*`onError` has no target/,
    'an onError without a target',
    payer(succeeds),
    reject,
  ],
  [
    /resolved with 1. No guard of its `onDone`/,
    'guards of which none passes',
    payer(succeeds, {
      invoke: { onDone: [2, 3].map((n) => ({ guard: ({ event }) => event.output === n, target: 'paid' })) },
    }),
  ],
  [/without `reenter: true`/, 'a retry that does not re-enter', payer(fails, { invoke: { onError: 'paying' } })],
  [/never settles. No timer/, 'a promise that never settles', payer(never)],
  [
    /stuck in "loading"/,
    'an invoke at the root',
    createMachine({
      invoke: { src: fromPromise(fails), onDone: '.ready', onError: note },
      initial: 'loading',
      states: { loading: {}, ready: {} },
    } as never),
  ],
  [
    /stuck in "paying.slow"/,
    'a state whose inner states only follow the time',
    payer(fails, { state: { initial: 'quick', states: { quick: { after: { 200: 'slow' } }, slow: {} } } }),
  ],
  [/a\/form is stuck/, 'an invoked child', createMachine({ invoke: { id: 'form', src: payer(fails) } })],
  [
    /a is stuck in "on". It waited for the child "form", which failed: declined/,
    'a parent whose child has failed',
    createMachine({
      initial: 'on',
      states: {
        on: {
          invoke: { id: 'form', src: payer(fails, { invoke: { onError: undefined } }), onDone: 'off', onError: note },
        },
        off: {},
      },
    } as never),
  ],
  [/a\/payer is stuck/, 'a spawned child', createMachine({ entry: spawnChild(payer(never)) })],
  [/a\/payer is stuck/, 'an actor that a node makes', fromCallback(() => void createActor(payer(fails)).start())],
  [/for good: a is stuck in "pay.paying"/, 'a region beside a heartbeat', regions({ pay: region(fails), beat })],
  [/only repeat.*never settles/, 'no result beside a heartbeat', regions({ pay: region(never), beat })],
  [/stuck in "pay.paying"/, 'a region beside one in use', regions({ pay: region(never), toggle }), sends('FLIP')],
  [/which failed: declined/, 'a failure past the horizon', payer(() => sleep(5000).then(fails))],
  [
    /which failed: declined/,
    'the same beside a heartbeat',
    regions({ pay: region(() => sleep(3000).then(fails)), beat }),
  ],
  [/stuck in "paying"/, 'a state whose events only assign', payer(fails, { state: { on: { TYPE: note } } })],
  [
    /stuck in "on.paying"/,
    'a state within one that has an onDone and a result that has come',
    createMachine({
      initial: 'on',
      states: {
        on: {
          ...region(fails),
          onDone: 'off',
          invoke: { src: fromPromise(succeeds), onError: 'off' },
        },
        off: {},
      },
    } as never),
  ],
  [/a\/form is stuck/, 'a child whose parent waits for its report', parentOf(reporter, { on: { PAID: 'off' } })],
  [
    /Its request charge or the answer was lost/,
    'a call without a time-out',
    { a: { machine: payer(() => call('api', 'charge'), handled) }, api: answers },
    drop,
  ],
  [
    /which failed: fetch failed/,
    'a request that the platform times out',
    { a: { machine: payer(get) }, api: answers },
    drop,
  ],
  [
    /never settles/,
    'a promise that forgets to reject',
    { a: page(payer(() => new Promise((resolve) => void get().then(resolve, () => {})), handled)), api: answers },
    reject,
  ],
  [/GET \/pay is never answered/, 'a server that forgets to answer', { a: page(payer(get, handled)), api: holds }],
  [
    /Its connection to api .* is over, and it neither resolved nor rejected/,
    'an answer on a socket that has closed',
    {
      a: page(payer(() => opened().then((socket) => (socket.send('x'), next(socket, 'message'))), handled)),
      api: echoes,
    },
    { faults: { disconnect: { max: 1 } } },
  ],
  [
    /Its request charge or the answer was lost/,
    'a poll whose call is lost',
    { a: { machine: payer(() => call('api', 'charge'), again) }, api: answers },
    drop,
  ],
];

const longPoll = async () => {
  while ((await get()).status === 204);
};
const slowly = api({ fetch: () => sleep(700).then(() => new Response(null, { status: 204 })) });
/** A timer that is not their own settles its calls, so each of these seems to be stuck for most of the time. */
const batching = (startAt: number) => ({
  startAt,
  machine: payer(({ input }) => call('api', 'charge').then(() => new Promise((resolve) => input.push(resolve))), {
    root: { context: () => ({ batch: [] }), entry: ({ context }) => setInterval(() => context.batch.pop()?.(), 100) },
    invoke: { input: ({ context }) => context.batch, onDone: { target: 'paying', reenter: true } },
  }),
});

export const NOT_STUCK: Case[] = [
  ['a machine without promises', createMachine({ initial: 'idle', states: { idle: {} } })],
  ['a failure that is handled', payer(succeeds, handled), reject],
  ['an invoke that nothing waits for', payer(never, { invoke: { onDone: undefined, onError: 'paid' } })],
  ['an onDone that only assigns', payer(succeeds, { invoke: { onDone: note } }), reject],
  [
    'a state in use whose onDone has a guard',
    payer(succeeds, { invoke: { onDone: { guard: () => false, target: 'paid' } }, state: { on: { TYPE: note } } }),
    reject,
  ],
  [
    'a result that leads to an inner state',
    payer(succeeds, {
      invoke: { onError: '.failed' },
      state: { initial: 'pending', states: { pending: {}, failed: {} } },
    }),
    reject,
  ],
  [
    'a way out that takes a user two events',
    createMachine({
      initial: 'on',
      states: {
        on: {
          type: 'parallel',
          states: {
            pay: region(fails),
            menu: { initial: 'shut', states: { shut: { on: { OPEN: 'open' } }, open: { on: { QUIT: '#off' } } } },
          },
        },
        off: { id: 'off' },
      },
    } as never),
    { workload: [{ to: 'a', at: [0, 100], max: 2, events: { OPEN: {}, QUIT: {} } }] },
  ],
  ['a state that goes on working', payer(never, { state: beat })],
  ['an event of its own', payer(fails, { state: { on: { CANCEL: 'paid' } } })],
  ['an outer event that nothing in the scenario sends', payer(fails, { root: { on: { LOGOUT: '.paid' } } })],
  ['an event of its parent', parentOf(payer(fails), { on: { CANCEL: 'off' } })],
  ['an event that both it and a user may send its parent', parentOf(reporter, { on: { PAID: 'off' } }), sends('PAID')],
  [
    'a child that its parent may stop',
    createMachine({ entry: spawnChild(payer(fails), { id: 'job' }), on: { REMOVE: { actions: stopChild('job') } } }),
  ],
  [
    'a root that tells a parent of its failure',
    payer(fails, { invoke: { onError: { actions: sendParent({ type: 'FAILED' }) } } }),
  ],
  [
    'an inner state to which a result has led back',
    payer(succeeds, {
      invoke: { onDone: '.toast' },
      state: { initial: 'idle', states: { idle: {}, toast: { after: { 50: 'idle' } } } },
    }),
  ],
  [
    'an event that its parent passes on',
    createMachine({
      invoke: { id: 'form', src: payer(fails, { root: { on: { RETRY: '.paying' } } }) },
      on: { RETRY: { actions: forwardTo('form') } },
    }),
    sends('RETRY'),
  ],
  ['a time-out of its parent', parentOf(payer(never), { after: { 9000: 'off' } })],
  ['a time-out past the horizon', payer(never, { state: { after: { 60_000: 'paid' } } })],
  [
    'a delayed event',
    payer(never, { state: { entry: raise({ type: 'LATE' }, { delay: 5000 }), on: { LATE: 'paid' } } }),
  ],
  ['a slow promise', payer(() => sleep(60_000))],
  ['a stalled promise', payer(succeeds), { faults: { stall: { max: 1, by: [500, 50_000] } } }],
  [
    'a promise that retries for ever',
    payer(async () => {
      for (;;) await sleep(300);
    }),
  ],
  ['machines that wait in turn', { a: batching(0), b: batching(50), api: answers }],
  [
    'a promise that an event resolves',
    createMachine({
      context: { dialog: {} as { resolve?(value: unknown): void } },
      on: { OK: { actions: ({ context }) => context.dialog.resolve?.(1) } },
      initial: 'idle',
      states: {
        idle: { after: { 100: 'asking' } },
        asking: {
          invoke: {
            src: fromPromise(({ input }) => new Promise((resolve) => Object.assign(input as object, { resolve }))),
            input: ({ context }) => context.dialog,
            onDone: 'over',
          },
        },
        over: {},
      },
    }),
    sends('OK'),
  ],
  [
    'a promise that waits for an idle machine',
    payer(({ system }) => waitFor(system.get('theme'), (snapshot) => snapshot.matches('dark')), {
      root: { invoke: { src: createMachine(toggle), systemId: 'theme' } },
    }),
  ],
  [
    'a loop that waits for its next job',
    payer(never, { invoke: { onDone: 'working' }, states: { working: { after: { 10: 'paying' } } } }),
  ],
  ['a click', { a: page(payer(() => next(document.body.appendChild(document.createElement('button')), 'click'))) }],
  [
    'a change of the DOM',
    {
      a: page(
        payer(
          () => new Promise((resolve) => new MutationObserver(resolve).observe(document.body, { childList: true })),
        ),
      ),
    },
  ],
  ['an outer event of the workload that assigns', payer(never, { root: { on: { OK: note } } }), sends('OK')],
  ['an outer event that assigns, though the workload lacks it', payer(never, { root: { on: { OK: note } } }), {}],
  ['the return of the network', { a: page(payer(() => next(window, 'online'))) }],
  [
    'a lock that is held for ever',
    Object.fromEntries(['a', 'b'].map((id) => [id, page(payer(() => navigator.locks.request('leader', never)))])),
  ],
  ['a word from another tab', { a: page(payer(() => next(new BroadcastChannel('tabs'), 'message'))) }],
  ['a socket that stays open', { a: page(payer(() => opened().then((socket) => next(socket, 'close')))), api: holds }],
  ['a long poll', { a: page(payer(get, { invoke: { onDone: { target: 'paying', reenter: true } } })), api: holds }],
  [
    'long polls within promises',
    { a: page(payer(longPoll)), b: { ...page(payer(longPoll)), startAt: 300 }, api: slowly },
  ],
  ['a request that the platform times out', { a: { machine: payer(get, handled) }, api: answers }, drop],
  [
    'a long poll that another user would end',
    {
      b: page(payer(get, handled)),
      a: page(createMachine({ on: { POST: { actions: () => void get() } } })),
      api: holds,
    },
    sends('POST'),
  ],
  [
    'a client that reconnects to a server which is gone',
    {
      a: {
        machine: payer(({ input }) => new Promise((resolve) => (input.resolve = resolve)), {
          invoke: { input: ({ context }) => context.client },
          root: {
            context: () => ({ client: {} }),
            entry: ({ context }) => {
              const connect = () =>
                void opened().then(
                  () => context.client.resolve(),
                  () => setTimeout(connect, 300),
                );
              setTimeout(connect, 100);
            },
          },
        }),
      },
      api: holds,
    },
    { faults: { crash: { max: 1, nodes: ['api'] } } },
  ],
  ['a node that is down for good', payer(() => sleep(500)), { faults: { crash: { max: 1 } } }],
];
