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
  setup,
  spawnChild,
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
export const page = (machine) => ({ machine, origin: 'https://api.test' });
const api = (handlers: object) => service({ origin: 'https://api.test', start: () => handlers });
const answers = api({ fetch: () => new Response('ok'), calls: { charge: () => 1 } });
export const holds = api({ fetch: never, socket() {} });
const echoes = api({ socket: (socket) => socket.addEventListener('message', ({ data }) => socket.send(data)) });
const get = () => fetch('https://api.test/pay');
const opened = () =>
  new Promise<WebSocket>((resolve, reject) => {
    const socket = new WebSocket('wss://api.test/live');
    Object.assign(socket, { onopen: () => resolve(socket), onclose: reject });
  });
export const next = (target: EventTarget, type: string) =>
  new Promise((resolve) => target.addEventListener(type, resolve));

export const reject = { faults: { reject: { max: 1 } } };
const drop = { faults: { drop: { max: 1 } } };
export const crash = { faults: { crash: { max: 1, downFor: 10 } } };

const loader = (onFailure: string) =>
  createMachine({
    initial: 'loading',
    states: {
      loading: {
        invoke: {
          src: fromCallback(({ sendBack }) => {
            get().then(
              () => sendBack({ type: 'LOADED' }),
              () => sendBack({ type: onFailure }),
            );
          }),
        },
        on: { LOADED: 'over' },
      },
      over: {},
    },
  });

export const backingOff = payer(fails, {
  invoke: { onError: 'waiting' },
  states: { waiting: { after: { 500: 'paid' } } },
});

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
    /stuck in "paying"/,
    'a result that leads on by `always`',
    payer(fails, {
      invoke: { onDone: { actions: assign({ n: 2 }) } },
      state: { always: { guard: ({ context }) => context.n === 2, target: 'paid' } },
    }),
  ],
  [
    /stuck in "paying"/,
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
  [
    /LOGOUT would move it, but nothing in the scenario sends that/,
    'a way out of the whole machine that nobody takes',
    payer(fails, { root: { on: { LOGOUT: '.paid' } } }),
  ],
  [
    /A guard no longer lets RETRY through/,
    'retries that are used up',
    payer(fails, {
      state: { on: { RETRY: { guard: ({ context }) => context.n < 1, target: 'paying', reenter: true } } },
    }),
    sends('RETRY'),
  ],
  [
    /Its timer "after 500" was lost when it was restored/,
    'a timer that a restore has lost',
    { a: { machine: backingOff, restart: 'snapshot' } },
    crash,
  ],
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
    /GET \/pay failed, and the promise neither resolved nor rejected/,
    'a promise that forgets to reject',
    { a: page(payer(() => new Promise((resolve) => void get().then(resolve, () => {})), handled)), api: answers },
    reject,
  ],
  [/GET \/pay is never answered/, 'a server that forgets to answer', { a: page(payer(get, handled)), api: holds }],
  [
    /The connection to api .* has closed/,
    'an answer on a socket that has closed',
    {
      a: page(payer(() => opened().then((socket) => (socket.send('x'), next(socket, 'message'))), handled)),
      api: echoes,
    },
    { faults: { disconnect: { max: 1 } } },
  ],
  [
    /waits for LOADED from the callback actor .* GET \/pay failed/,
    'a callback that does not tell of its failure',
    { a: { machine: loader('UNHEARD') }, api: answers },
    reject,
  ],
];

const longPoll = async () => {
  while ((await get()).status === 204);
};
const slowly = api({ fetch: () => sleep(700).then(() => new Response(null, { status: 204 })) });
/** Each tick starts a promise that fails, so each of these waits in vain for most of the time. */
const ticking = (startAt: number) => ({
  startAt,
  machine: payer(fails, {
    root: {
      invoke: { src: fromCallback(({ sendBack }) => void setInterval(() => sendBack({ type: 'TICK' }), 100)) },
      on: { TICK: '.paying' },
    },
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
  [
    'a guard that depends on the event',
    payer(fails, { state: { on: { PAY: { guard: ({ context, event }) => context.n < event.n, target: 'paid' } } } }),
  ],
  [
    'a guard that another event can satisfy',
    payer(fails, {
      state: {
        on: { EDIT: { actions: assign({ n: 2 }) }, PAY: { guard: ({ context }) => context.n > 1, target: 'paid' } },
      },
    }),
  ],
  [
    'an outer event whose workload is used up',
    payer(fails, { root: { on: { PAY: '.paying' } } }),
    { workload: [{ to: 'a', at: [0, 100], max: 1, events: { PAY: {} } }] },
  ],
  [
    'an event that its parent passes on',
    createMachine({
      invoke: { id: 'form', src: payer(fails, { root: { on: { RETRY: '.paying' } } }) },
      on: { RETRY: { actions: forwardTo('form') } },
    }),
    sends('RETRY'),
  ],
  [
    'a time-out of its parent',
    createMachine({
      initial: 'on',
      states: { on: { invoke: { src: payer(never) }, after: { 9000: 'off' } }, off: {} },
    }),
  ],
  ['a time-out past the horizon', payer(never, { state: { after: { 60_000: 'paid' } } })],
  [
    'a delayed event',
    payer(never, { state: { entry: raise({ type: 'LATE' }, { delay: 5000 }), on: { LATE: 'paid' } } }),
  ],
  ['timers that are set again', { a: { machine: backingOff, restart: 'snapshot', rearmTimers: true } }, crash],
  ['the timers of an actor that a node makes', fromCallback(() => void createActor(regions({ beat })).start())],
  ['a slow promise', payer(() => sleep(60_000))],
  ['a stalled promise', payer(succeeds), { faults: { stall: { max: 1, by: [500, 50_000] } } }],
  [
    'a promise that retries for ever',
    payer(async () => {
      for (;;) await sleep(300);
    }),
  ],
  ['machines that wait in turn', { a: ticking(0), b: ticking(50) }],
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
  ['a callback that tells of its failure', { a: { machine: loader('LOADED') }, api: answers }, reject],
  ['a node that is down for good', payer(() => sleep(500)), { faults: { crash: { max: 1 } } }],
];
