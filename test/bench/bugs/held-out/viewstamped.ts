// Three replicas after "Viewstamped Replication Revisited", with view changes, state transfer and recovery.
// The log is in memory. The twin's disk holds only the view, here `epoch`, and a counter for the nonce of a recovery.

import { broadcast, defineScenario, reply, sendToNode } from 'statequake';
import { and, assign, enqueueActions, not, or, raise, setup, type SnapshotFrom } from 'xstate';
import { planter } from '../bug.ts';
import { byId, FAULTS, HORIZON, without } from '../kit.ts';
import { type Entry, keepsCommittedEntries, type Log, withWrite, type Write, writes } from '../replicated-log.ts';

const REPLICAS = ['r0', 'r1', 'r2'] as const;

type Disk = { id: string; epoch: number; nonce: number };
type Header<Type> = { type: Type; from: string; epoch: number };
type Copy<Type> = Header<Type> & Log & { lastNormal: number; nonce?: number };
type Prepare = Header<'PREPARE'> & { length: number; last?: Entry; committed: number };
type Prepared = Header<'PREPARE_OK'> & { length: number };
type Recovery = Header<'RECOVERY'> & { nonce: number };
type Copies = Copy<'DO_VIEW_CHANGE' | 'START_VIEW' | 'NEW_STATE' | 'RECOVERY_RESPONSE'>;
type Message = Prepare | Prepared | Recovery | Copies | Header<'START_VIEW_CHANGE' | 'GET_STATE'>;

interface Context extends Disk, Log {
  lastNormal: number;
  responses: Readonly<Record<string, Copies>>;
}

const primaryOf = (epoch: number) => REPLICAS[epoch % REPLICAS.length];
const copyOf = ({ id, epoch, log, committed, lastNormal }: Context) => ({
  from: id,
  epoch,
  log,
  committed,
  lastNormal,
});

/** Once both peers have responded: the response of the primary of the latest view that anyone knows of. */
function recovered({ responses, epoch }: Context): Copies | undefined {
  const all = Object.values(responses);
  const latest = Math.max(epoch, ...all.map((response) => response.epoch));
  return all.length < 2 ? undefined : all.find((one) => one.epoch === latest && one.from === primaryOf(latest));
}

const chart = setup({
  types: { context: {} as Context, input: {} as Disk, events: {} as Message | Write },
  guards: {
    hasRestarted: ({ context }) => context.nonce > 0,
    isPrimary: ({ context }) => primaryOf(context.epoch) === context.id,
    isLaterView: ({ context, event }) => (event as Message).epoch > context.epoch,
    isThisView: ({ context, event }) => (event as Message).epoch === context.epoch,
    leavesGap: ({ context, event }) => (event as Prepare).length > context.log.length + 1,
    isLonger: ({ context, event }) => (event as Copies).log.length > context.log.length,
    hasBetterLog: ({ context, event }) => {
      const { lastNormal, log } = event as Copies;
      return (lastNormal - context.lastNormal || log.length - context.log.length) > 0;
    },
    answersThisRecovery: ({ context, event }) => (event as Copies).nonce === context.nonce,
    hasRecovered: ({ context }) => recovered(context) !== undefined,
  },
  actions: {
    handleAgain: raise(({ event }) => event),
    nextView: assign({ epoch: ({ context }) => context.epoch + 1 }),
    adoptView: assign({ epoch: ({ event }) => (event as Message).epoch }),
    beginTransfer: assign({ epoch: ({ event }) => (event as Message).epoch }),
    adoptLog: assign(({ event }) => ({ log: (event as Copies).log, committed: (event as Copies).committed })),
    noteNormal: assign({ lastNormal: ({ context }) => context.epoch }),
    appendWrite: assign({ log: withWrite }),
    prepare: enqueueActions((args) => {
      const { id: from, epoch, log, committed } = args.context;
      const event = { type: 'PREPARE', from, epoch, length: log.length, last: log.at(-1), committed };
      args.enqueue(broadcast(without<string>(REPLICAS, from), event));
    }),
    accept: assign(({ context: { log, committed }, event }) => ({
      log: (event as Prepare).length > log.length ? [...log, (event as Prepare).last!] : log,
      committed: Math.max(committed, (event as Prepare).committed),
    })),
    commit: assign({ committed: ({ context, event }) => Math.max(context.committed, (event as Prepared).length) }),
    tellPrimary: enqueueActions((args, type: 'PREPARE_OK' | 'GET_STATE') => {
      const { id: from, epoch, log } = args.context;
      args.enqueue(sendToNode(primaryOf(epoch), { type, from, epoch, length: log.length }));
    }),
    tellPeers: enqueueActions((args, type: 'START_VIEW_CHANGE' | 'RECOVERY') => {
      const { id: from, epoch, nonce } = args.context;
      args.enqueue(broadcast(without<string>(REPLICAS, from), { type, from, epoch, nonce }));
    }),
    offerLog: sendToNode(
      ({ context }) => primaryOf(context.epoch),
      ({ context }) => ({ type: 'DO_VIEW_CHANGE', ...copyOf(context) }),
    ),
    startView: broadcast(
      ({ context }) => without<string>(REPLICAS, context.id),
      ({ context }) => ({ type: 'START_VIEW', ...copyOf(context) }),
    ),
    answer: reply(({ context, event }, type: 'NEW_STATE' | 'RECOVERY_RESPONSE') => {
      const { nonce } = event as Recovery;
      return { type, nonce, ...copyOf(context) };
    }),
    keepResponse: assign({
      responses: ({ context, event }) => ({ ...context.responses, [(event as Copies).from]: event as Copies }),
    }),
    recover: assign(({ context }) => {
      const { epoch, log, committed } = recovered(context)!;
      return { epoch, log, committed, responses: {} };
    }),
  },
});

const suspect = { 200: { target: '#replica.member.changingView', reenter: true, actions: 'nextView' } } as const;
const join = { guard: 'isLaterView', target: '.changingView', actions: ['adoptView', 'handleAgain'] } as const;
const install = { target: '#replica.member.normal.backup', actions: ['adoptView', 'adoptLog'] } as const;
const transfer = { target: '#replica.member.transferring', actions: 'beginTransfer' } as const;

const replica = chart.createMachine({
  id: 'replica',
  context: ({ input }) => ({ ...input, log: [], committed: 0, lastNormal: 0, responses: {} }),
  initial: 'booting',
  states: {
    booting: {
      always: [
        { guard: 'hasRestarted', target: 'recovering' },
        { guard: 'isPrimary', target: 'member.normal.primary' },
        { target: 'member' },
      ],
    },
    recovering: {
      entry: { type: 'tellPeers', params: 'RECOVERY' },
      after: { 60: { target: 'recovering', reenter: true } },
      always: { guard: 'hasRecovered', target: 'member', actions: 'recover' },
      on: { RECOVERY_RESPONSE: { guard: 'answersThisRecovery', actions: 'keepResponse' } },
    },
    member: {
      initial: 'normal',
      on: {
        START_VIEW_CHANGE: join,
        DO_VIEW_CHANGE: join,
        START_VIEW: { guard: 'isLaterView', ...install },
        PREPARE: { guard: 'isLaterView', ...transfer },
      },
      states: {
        normal: {
          entry: 'noteNormal',
          initial: 'backup',
          on: { RECOVERY: { actions: { type: 'answer', params: 'RECOVERY_RESPONSE' } } },
          states: {
            primary: {
              tags: 'leads',
              entry: 'prepare',
              after: { 60: { target: 'primary', reenter: true } },
              on: {
                WRITE: { target: 'primary', reenter: true, actions: 'appendWrite' },
                PREPARE_OK: { guard: 'isThisView', actions: 'commit' },
                GET_STATE: { guard: 'isThisView', actions: { type: 'answer', params: 'NEW_STATE' } },
              },
            },
            backup: {
              after: suspect,
              on: {
                PREPARE: [
                  {
                    guard: and(['isThisView', not('leavesGap')]),
                    target: 'backup',
                    reenter: true,
                    actions: ['accept', { type: 'tellPrimary', params: 'PREPARE_OK' }],
                  },
                  { guard: 'isThisView', actions: { type: 'tellPrimary', params: 'GET_STATE' } },
                ],
                NEW_STATE: { guard: and(['isThisView', 'isLonger']), actions: 'adoptLog' },
              },
            },
          },
        },
        changingView: {
          entry: { type: 'tellPeers', params: 'START_VIEW_CHANGE' },
          after: suspect,
          on: {
            START_VIEW_CHANGE: { guard: and(['isThisView', not('isPrimary')]), actions: 'offerLog' },
            DO_VIEW_CHANGE: [
              {
                guard: and(['isThisView', 'hasBetterLog']),
                target: 'normal.primary',
                actions: ['adoptLog', 'startView'],
              },
              { guard: 'isThisView', target: 'normal.primary', actions: 'startView' },
            ],
            START_VIEW: { guard: 'isThisView', ...install },
            PREPARE: { guard: 'isThisView', ...transfer },
          },
        },
        transferring: {
          entry: { type: 'tellPrimary', params: 'GET_STATE' },
          after: suspect,
          on: {
            NEW_STATE: { guard: 'isThisView', ...install },
            START_VIEW: { guard: or(['isThisView', 'isLaterView']), ...install },
          },
        },
      },
    },
  },
});

type Restart = (last: SnapshotFrom<typeof replica>) => Disk;

const fromDisk: Restart = ({ context: { id, epoch, nonce } }) => ({ id, epoch, nonce: nonce + 1 });

const plant = planter('viewstamped', (name, parts: Partial<{ replica: typeof replica; restart: Restart }>) =>
  defineScenario({
    name,
    nodes: byId(REPLICAS, (id) => ({
      machine: parts.replica ?? replica,
      input: { id, epoch: 0, nonce: 0 },
      restart: parts.restart ?? fromDisk,
    })),
    workload: writes(REPLICAS),
    faults: FAULTS,
    horizon: HORIZON,
    ...keepsCommittedEntries(REPLICAS),
  }),
);

const truncating = replica.provide({
  actions: {
    beginTransfer: assign(({ context, event }) => {
      const { epoch } = event as Message;
      return { epoch, lastNormal: epoch, log: context.log.slice(0, context.committed) };
    }),
  },
});

export const viewstampedBugs = [
  // Michael, Ports, Sharma and Szekeres, "Recovering Shared Objects Without Stable Storage" (read in its abstract and
  // in accounts of it only). A replica recovers into a view that it had promised to leave.
  plant('diskless-recovery', { restart: (last) => ({ ...fromDisk(last), epoch: 0 }) }, 93, [
    { kind: 'partition', nodes: ['r0'], at: 366, for: 200 },
    { kind: 'delay', from: 'r1', to: 'r2', type: 'START_VIEW_CHANGE', nth: 1, by: 35 },
    { kind: 'crash', node: 'r1', at: { enters: 'member.changingView', nth: 1 }, downFor: 10 },
    { kind: 'crash', node: 'r2', at: { enters: 'member.changingView', nth: 1 }, downFor: 10 },
    { kind: 'delay', from: 'r2', to: 'r1', type: 'DO_VIEW_CHANGE', nth: 1, by: 152 },
  ]),
  // tigerbeetle/tigerbeetle pull request 828, "don't accept old SV when .recovering_head", moved to the paper's
  // recovery. With no nonce, a replica recovers from a message older than its crash, and forgets what it acknowledged.
  plant('recovery-nonce', { replica: replica.provide({ guards: { answersThisRecovery: () => true } }) }, 8, [
    { kind: 'crash', node: 'r2', at: 320, downFor: 10 },
    { kind: 'delay', from: 'r0', to: 'r2', type: 'RECOVERY_RESPONSE', nth: 1, by: 188 },
    { kind: 'partition', nodes: ['r0'], others: ['r1'], at: 415, for: 400 },
    { kind: 'crash', node: 'r2', at: 516, downFor: 10 },
  ]),
  // Vanlightly's analysis of the paper, part 3, on state transfer (read in accounts of it only). A replica cuts its log
  // and claims the new view before it has that view's state.
  plant('state-transfer', { replica: truncating }, 30, [
    { kind: 'partition', nodes: ['r0'], at: { handles: 'PREPARE_OK', nth: 12 }, for: 349 },
    { kind: 'drop', from: 'r1', to: 'r2', type: 'START_VIEW', nth: 1 },
    { kind: 'crash', node: 'r1', at: 531, downFor: 500 },
  ]),
];
