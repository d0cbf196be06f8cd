import { createHash } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, openSync, readFileSync, truncateSync } from 'node:fs';
import { assign, emit, fromPromise, setup } from 'xstate';

export const LOG = '/data/wal.log';

interface Put {
  key: string;
  value: string;
}

const checksum = (text: string): string => createHash('sha1').update(text).digest('hex').slice(0, 8);

/** One line of the log: a checksum, and the put as JSON. */
function lineOf(put: Put): string {
  const json = JSON.stringify(put);
  return `${checksum(json)} ${json}\n`;
}

/** The puts up to the first line that is torn, and how many bytes they take. */
function readLog(): { puts: Put[]; bytes: number } {
  const lines = readFileSync(LOG, 'utf8').split('\n').slice(0, -1);
  const torn = lines.findIndex((line) => line.slice(0, 8) !== checksum(line.slice(9)));
  const whole = torn < 0 ? lines : lines.slice(0, torn);
  return {
    puts: whole.map((line) => JSON.parse(line.slice(9)) as Put),
    bytes: whole.reduce((sum, line) => sum + Buffer.byteLength(line) + 1, 0),
  };
}

function append(puts: Put[]): void {
  const file = openSync(LOG, 'a');
  try {
    appendFileSync(file, puts.map(lineOf).join(''));
    fsyncSync(file);
  } finally {
    closeSync(file);
  }
}

const tableOf = (puts: Put[]): Record<string, string> => Object.fromEntries(puts.map(({ key, value }) => [key, value]));

/** A key-value store that commits a put once it is in the log. Puts that come during a commit share the next one. */
export const wal = setup({
  types: {
    context: {} as { table: Record<string, string>; waiting: Put[] },
    events: {} as { type: 'PUT' } & Put,
    emitted: {} as { type: 'COMMITTED'; puts: Put[] },
  },
  actors: {
    // The bug: it skips a torn line but leaves it there, so the next put is appended to it and cannot be read.
    recover: fromPromise(async () => readLog().puts),
    commit: fromPromise(async ({ input }: { input: Put[] }) => (append(input), input)),
  },
  guards: { hasWaiting: ({ context }) => context.waiting.length > 0 },
  actions: {
    enqueue: assign({ waiting: ({ context, event: { key, value } }) => [...context.waiting, { key, value }] }),
    load: assign({ table: (_, puts: Put[]) => tableOf(puts) }),
    apply: assign(({ context }, puts: Put[]) => ({
      table: { ...context.table, ...tableOf(puts) },
      waiting: context.waiting.slice(puts.length),
    })),
    confirm: emit((_, puts: Put[]) => ({ type: 'COMMITTED' as const, puts })),
  },
}).createMachine({
  id: 'wal',
  context: { table: {}, waiting: [] },
  initial: 'recovering',
  on: { PUT: { actions: 'enqueue' } },
  states: {
    recovering: {
      invoke: {
        src: 'recover',
        onDone: { target: 'idle', actions: { type: 'load', params: ({ event }) => event.output } },
      },
    },
    idle: { always: { guard: 'hasWaiting', target: 'committing' } },
    committing: {
      invoke: {
        src: 'commit',
        input: ({ context }) => context.waiting,
        onDone: {
          target: 'idle',
          actions: [
            { type: 'apply', params: ({ event }) => event.output },
            { type: 'confirm', params: ({ event }) => event.output },
          ],
        },
        // Nobody knows how much of it is in the log.
        onError: 'recovering',
      },
    },
  },
});

export const mendedWal = wal.provide({
  actors: {
    recover: fromPromise(async () => {
      const { puts, bytes } = readLog();
      truncateSync(LOG, bytes);
      return puts;
    }),
  },
});
