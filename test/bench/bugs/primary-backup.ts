// A primary and a backup that keep their state in memory, a spare, and a service that says who is which.

import { broadcast, defineScenario, reachable, reply, safety, sendToNode } from 'statequake';
import { and, assign, enqueueActions, not, setup, type SnapshotFrom } from 'xstate';
import { planter } from './bug.ts';
import { clientOf, type NewView, newerView, type Put, type Session } from './client.ts';
import { byId, FAULTS, HORIZON, keepContext } from './kit.ts';

const SERVERS = ['s1', 's2', 's3'] as const;

/** A member is one life of a server, such as `s1.0`: a server that restarts has lost its state, and joins afresh. */
interface View {
  number: number;
  primary: string;
  backup?: string;
}
type Report = { type: 'REPORT'; member: string; synced: number };
type Sync = { type: 'SYNC' | 'SYNCED'; from: string; view: number; applied: number };

const FIRST: View = { number: 1, primary: 's1.0', backup: 's2.0' };
const serverOf = (member: string) => member.slice(0, 2) as (typeof SERVERS)[number];

/** `synced` is the latest view in which the primary has said that its backup has the state. */
type Roster = { view: View; synced: number; heardAt: Record<string, number> };

const isAlive = ({ heardAt }: Roster, member = '') => Date.now() - heardAt[member] < 250;
const spare = (roster: Roster) =>
  Object.keys(roster.heardAt).find(
    (member) => member !== roster.view.primary && member !== roster.view.backup && isAlive(roster, member),
  );

const views = setup({
  types: { context: {} as Roster, input: {} as Roster, events: {} as Report },
  guards: {
    mustFailOver: ({ context }) => !isAlive(context, context.view.primary) && isAlive(context, context.view.backup),
    backupHasState: ({ context }) => context.synced === context.view.number,
    mustReplaceBackup: ({ context }) =>
      !isAlive(context, context.view.backup) && spare(context) !== context.view.backup,
  },
  actions: {
    promote: assign({
      view: ({ context }) => ({
        number: context.view.number + 1,
        primary: context.view.backup!,
        backup: spare(context),
      }),
    }),
    replaceBackup: assign({
      view: ({ context }) => ({ ...context.view, number: context.view.number + 1, backup: spare(context) }),
    }),
    hear: assign(({ context, event }) => ({
      heardAt: { ...context.heardAt, [event.member]: Date.now() },
      synced: Math.max(context.synced, event.synced),
    })),
    publish: broadcast([...SERVERS, 'client'], ({ context }) => ({ type: 'VIEW', view: context.view })),
  },
}).createMachine({
  id: 'views',
  context: ({ input }) => input,
  initial: 'watching',
  states: {
    watching: {
      entry: 'publish',
      after: {
        100: [
          { guard: and(['mustFailOver', 'backupHasState']), target: 'watching', reenter: true, actions: 'promote' },
          { guard: 'mustReplaceBackup', target: 'watching', reenter: true, actions: 'replaceBackup' },
          { target: 'watching', reenter: true },
        ],
      },
      on: { REPORT: { actions: 'hear' } },
    },
  },
});

type Life = { id: string; life: number };
type Replica = Life & { view: View; applied: number; synced: number };

const memberOf = ({ id, life }: Life) => `${id}.${life}`;

const server = setup({
  types: { context: {} as Replica, input: {} as Life, events: {} as NewView<View> | Put | Sync },
  guards: {
    isPrimary: ({ context }) => context.view.primary === memberOf(context),
    acceptsSync: ({ context, event }) =>
      context.view.backup === memberOf(context) && (event as Sync).view === context.view.number,
    backupLacksState: (args) => {
      const { primary, number } = newerView(args);
      return primary === memberOf(args.context) && args.context.synced < number;
    },
    answersThisView: ({ context, event }) => (event as Sync).view === context.view.number,
  },
  actions: {
    adoptView: assign({ view: newerView }),
    report: sendToNode('views', ({ context }) => ({
      type: 'REPORT',
      member: memberOf(context),
      synced: context.synced,
    })),
    apply: assign({ applied: ({ context, event }) => Math.max(context.applied, (event as Put).op) }),
    replicate: enqueueActions((args) => {
      const { id: from, view, applied } = args.context;
      if (view.backup)
        args.enqueue(sendToNode(serverOf(view.backup), { type: 'SYNC', from, view: view.number, applied }));
      else args.enqueue(sendToNode('client', { type: 'DONE', op: applied }));
    }),
    copy: assign({ applied: ({ context, event }) => Math.max(context.applied, (event as Sync).applied) }),
    acknowledge: reply(({ event }) => ({ ...event, type: 'SYNCED' })),
    noteSynced: assign({ synced: ({ context }) => context.view.number }),
    confirm: sendToNode('client', ({ event }) => ({ type: 'DONE', op: (event as Sync).applied })),
  },
}).createMachine({
  id: 'server',
  context: ({ input: { id, life } }) => ({ id, life, view: FIRST, applied: 0, synced: 0 }),
  initial: 'standby',
  on: { SYNC: { guard: 'acceptsSync', actions: ['copy', 'acknowledge'] } },
  states: {
    standby: { always: { guard: 'isPrimary', target: 'primary' }, on: { VIEW: { actions: ['adoptView', 'report'] } } },
    primary: {
      always: { guard: not('isPrimary'), target: 'standby' },
      on: {
        VIEW: [
          { guard: 'backupLacksState', actions: ['adoptView', 'report', 'replicate'] },
          { actions: ['adoptView', 'report'] },
        ],
        PUT: { actions: ['apply', 'replicate'] },
        SYNCED: { guard: 'answersThisView', actions: ['noteSynced', 'confirm'] },
      },
    },
  },
});

const client = clientOf<View>(({ primary }) => serverOf(primary));

const plant = planter('primary-backup', (name, parts: Partial<{ views: typeof views; server: typeof server }>) =>
  defineScenario({
    name,
    nodes: {
      views: {
        machine: parts.views ?? views,
        input: { view: FIRST, synced: 0, heardAt: { 's1.0': 0, 's2.0': 0 } },
        restart: keepContext<Roster>,
      },
      client: { machine: client, input: { view: FIRST, done: 0 }, restart: keepContext<Session<View>> },
      ...byId(SERVERS, (id) => ({
        machine: parts.server ?? server,
        input: { id, life: 0 },
        restart: ({ context }: SnapshotFrom<typeof server>) => ({ id, life: context.life + 1 }),
      })),
    },
    faults: FAULTS,
    horizon: HORIZON,
    properties: [
      safety('the primary has every finished operation', ({ nodes }) => {
        const { primary } = nodes.views.context.view;
        const { context } = nodes[serverOf(primary)];
        return memberOf(context) !== primary || context.applied >= nodes.client.context.done;
      }),
      reachable('five operations finish', ({ nodes }) => nodes.client.context.done >= 5),
    ],
  }),
);

export const primaryBackupBugs = [
  plant('promotes-empty-backup', { views: views.provide({ guards: { backupHasState: () => true } }) }, 0, [
    { kind: 'partition', nodes: ['s1', 's2'], at: 310, for: 300 },
  ]),
  plant('counts-sync-of-old-view', { server: server.provide({ guards: { answersThisView: () => true } }) }, 6, [
    { kind: 'pause', node: 's2', at: 215, for: 292 },
    { kind: 'crash', node: 's1', at: 620, downFor: 10 },
  ]),
];
