// Ways to make a random system keep its state where a proof could overlook it.

import { choose } from 'statequake';
import { assign, cancel, createActor, createMachine, fromCallback, raise } from 'xstate';

export interface Twist {
  /** How a node keeps its number, which is 0, 1 or 2, and reads it again. */
  readonly box: (n: number) => unknown;
  readonly open: (box) => number;
  readonly toss: () => number;
  /** Gives each message an id. A node ignores one whose id it has had. */
  readonly stamp?: () => { id: string };
  /** More for the root of the hub's chart, and for its node. */
  readonly ofHub?: object;
  readonly ofHubNode?: object;
  /** What the system is to have, whatever its seed. */
  readonly has?: Record<string, boolean>;
}

export const PLAIN: Twist = { box: (n) => ({ n }), open: ({ n }) => n, toss: () => choose([0, 1]) };

class Coded extends Error {
  readonly #n: number;
  constructor(n: number) {
    super('failed');
    this.#n = n;
  }
  get n() {
    return this.#n;
  }
}

const CONSTANTS = [{}, {}, {}];
/** A crash that undoes a step leaves a copy of the context, which has lost the disguise. */
const UNCOPIED = { has: { persistsFirst: true } };
const empty = createMachine({});
const stamping = (id: () => string) => ({ stamp: () => ({ id: id() }), has: { duplicate: false } });

/** With each of these, a system can do just what it can without. */
export const DISGUISES: Record<string, Partial<Twist>> = {
  'a private field of an error': { box: (n) => new Coded(n), ...UNCOPIED },
  'a closure': { box: (n) => ({ get: () => n }), open: (box) => box.get() },
  'a Proxy': { box: (n) => new Proxy({}, { get: (_, key) => (key === 'n' ? n : undefined) }) },
  'a prototype': { box: (n) => Object.create({ n }) },
  frozenness: {
    box: (n) => [Object, Object.seal, Object.freeze][n]({ field: 0 }),
    open: (box) => Number(Object.isSealed(box)) + Number(Object.isFrozen(box)),
    ...UNCOPIED,
  },
  constants: { box: (n) => CONSTANTS[n], open: (box) => CONSTANTS.indexOf(box), ...UNCOPIED },
  'Math.random': { toss: () => Math.floor(Math.random() * 2), has: { choice: true } },
  UUIDs: stamping(() => crypto.randomUUID()),
  'session ids': stamping(() => `${process.pid} ${createActor(empty).sessionId}`),
};

const bump = assign({ data: ({ context }) => ({ n: (context.data.n + 1) % 3 }) });

/** These make it do more. */
export const ADDITIONS: Record<string, Partial<Twist>> = {
  'a subscriber': {
    ofHub: {
      entry: ({ self }) => {
        let seen = 0;
        self.subscribe(() => ++seen === 4 && self.send({ type: 'BUMP' }));
      },
      on: { BUMP: { actions: bump } },
    },
  },
  'a timer id that is used again': {
    ofHub: {
      entry: [5, 40].map((delay) => raise({ type: 'BUMP' }, { delay, id: 'bump' })),
      on: { BUMP: { actions: bump }, M2: { actions: cancel('bump') }, M3: { actions: cancel('bump') } },
    },
  },
  "a callback's input": {
    has: { crash: true, child: false },
    ofHubNode: { restart: 'snapshot' },
    ofHub: {
      invoke: {
        src: fromCallback(({ input, sendBack }) => {
          if (input) setTimeout(() => sendBack({ type: 'BUMP' }), 5);
        }),
        input: () => choose([false, true]),
      },
      on: { BUMP: { actions: bump } },
    },
  },
};
