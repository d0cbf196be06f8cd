// The pseudocode of Figures 5.1 to 5.8, as departures from the sound machines.
// properties/upload/findings.ts describes each.

import { assign, enqueueActions } from 'xstate';
import { bistro } from './bistro.ts';
import { type Books, lacking, seatsFor, union } from './books.ts';
import { client } from './client.ts';
import { distributedBistro, relay } from './distributed-bistro.ts';
import { distributedClient } from './distributed-client.ts';
import { distributedServer } from './distributed-server.ts';
import { eventOf, send } from './effects.ts';
import { keepingServer } from './keeping-server.ts';
import { ACK, type NewServer, type Upload } from './messages.ts';
import { encode } from './reed-solomon.ts';
import { server } from './server.ts';
import { nack, sendVerdicts, visited } from './server-setup.ts';
import { dataFor } from './shelf.ts';

export type Algorithm = 'bi' | 'ib' | 'f' | 'df';

const SOUND = { server, bistro, client, distributedServer, distributedBistro, distributedClient };
export type Roles = typeof SOUND;
type Changes = { readonly [Role in keyof Roles]?: Parameters<Roles[Role]['provide']>[0] };

export const DEFECTS = {
  bi: ['D1', 'D2', 'D3', 'D5', 'D8'],
  ib: ['D1', 'D2', 'D3', 'D4a', 'D4b', 'D5', 'D8'],
  f: ['D3', 'D6', 'D7', 'D8'],
  df: ['D9', 'D10', 'D11a', 'D11b', 'D12', 'D13a', 'D13b', 'D14'],
} as const satisfies Record<Algorithm, readonly string[]>;

export type Defect = (typeof DEFECTS)[Algorithm][number];
/**
 * Two that are no failing, but chapter 4's way to survive a server. `keepFiles` is `keepingServer`, in place of storage
 * that outlives a server. With `tellClients`, clients hear of a new server as bistros do.
 */
export type Departure = Defect | 'keepFiles' | 'tellClients';
type Change = Exclude<Departure, 'keepFiles'>;

const never = (): boolean => false;
const nothing = (): void => {};

/** The printed servers miss only the files of clients that they have heard of in this round. */
function missingAmongKnown({ context }: { context: Books }): Pick<Books, 'missing'> {
  const known = [...context.groups.flatMap(({ clients }) => clients), ...context.complainers];
  return { missing: lacking(context, [...new Set(known)]) };
}

/** As a round ends, each client that has turned to the server gets its ACK or NACK. Figure 5.6 lacks the NACK. */
const answerComplainers: NonNullable<Changes['distributedServer']>['actions'] = {
  sendVerdicts: enqueueActions((args) => {
    const { complainers, files } = args.context;
    const delivered = complainers.filter((id) => files.has(id));
    sendVerdicts(args);
    send(args, delivered, ACK);
  }),
  nackUnreported: enqueueActions((args) => send(args, missingAmongKnown(args).missing, nack(args.context))),
};

const CHANGES: Record<Change, Changes> = {
  D1: { server: { actions: { acknowledgeGroup: nothing } } },
  D2: {
    bistro: {
      actions: {
        serve: enqueueActions((args) => {
          const { config, shelf } = args.context;
          const { round, clients } = eventOf(args, 'PULL');
          for (const data of dataFor(shelf, clients, config.id, round)) {
            send(args, [config.server], data);
            send(args, [data.client], ACK);
          }
          args.enqueue.assign({ shelf: shelf.filter((held) => !clients.includes(held.client)) });
        }),
      },
    },
  },
  D3: {
    server: { actions: { numberClients: assign(({ context }) => ({ seats: seatsFor(context.config.roster) })) } },
  },
  D4a: { server: { guards: { serverCanTakeTheRest: never } } },
  D4b: { server: { guards: { takesDirectUpload: never } } },
  D5: {
    server: {
      actions: {
        renewList: assign(({ context: { round, listed, missing } }) => ({
          listed: union(round.number === 1 ? [] : listed, missing),
        })),
      },
    },
  },
  D6: {
    client: {
      actions: {
        uploadDirect: enqueueActions((args) => {
          const { id, file, m } = args.context.config;
          const { round, bistros } = eventOf(args, 'LIST');
          send<Upload>(args, bistros, { type: 'UPLOAD', round, client: id, piece: encode(file, { d: m, m })[0] });
        }),
      },
    },
  },
  D7: {
    server: {
      actions: {
        keepPiece: enqueueActions(({ enqueue }) => enqueue('holdPiece')),
        acknowledgeGroup: enqueueActions((args) => {
          const { visit, config } = args.context;
          args.enqueue('storeWholeGroup');
          if (visit.fullAnswers >= config.code.m) send(args, visited(args.context).clients, ACK);
        }),
      },
    },
  },
  D8: { server: { actions: { findMissing: assign(missingAmongKnown) } }, client: { guards: { asksAgain: never } } },
  D9: { distributedBistro: { actions: { shareApproval: nothing } } },
  D10: {
    distributedBistro: { actions: { relayVerdict: enqueueActions((args) => relay(args, ({ whole }) => whole)) } },
  },
  D11b: {
    distributedServer: { actions: answerComplainers },
    distributedClient: {
      guards: {
        complainsAgain: never,
        uploadsAgain: never,
        // A new server may announce the direct round again.
        opensNewRound: (args) => {
          const { number, direct } = eventOf(args, 'NACK').round;
          return direct || number > args.context.round.number;
        },
      },
    },
  },
  // Figures 5.6 and 5.8: a client turns to the server one time-out after the deadline, so the server needs no roster.
  D12: {
    distributedServer: {
      actions: {
        findMissing: assign(missingAmongKnown),
        ...answerComplainers,
      },
    },
    distributedClient: {
      delays: {
        untilVerdictIsOverdue: ({ context }) =>
          Math.max(0, context.round.deadline - Date.now()) + context.config.timeout,
        repeatAfter: ({ context }) => context.config.timeout,
      },
    },
  },
  // After D11b and D12, since it takes away the NACK that they send.
  D11a: { distributedServer: { guards: { complaintNeedsNack: never }, actions: { nackUnreported: nothing } } },
  // Chapter 4 leaves the news to the system, which the server stands in for here.
  tellClients: {
    distributedServer: {
      actions: {
        askForReports: enqueueActions((args) => {
          const { config, estate } = args.context;
          if (estate) send<NewServer>(args, [...config.bistros, ...config.roster], { type: 'NEW_SERVER' });
        }),
      },
    },
  },
  D13a: {
    distributedServer: { actions: { askForReports: nothing } },
    distributedBistro: { guards: { reportsAgain: never } },
  },
  D13b: { distributedServer: { actions: { inheritFiles: nothing } } },
  D14: { distributedClient: { guards: { roundIsDirect: never } } },
};

const versions = new Map<string, Roles>();

/** The machines with some of the thesis's departures. With none they are the sound ones. */
export function withDefects(departures: readonly Departure[]): Roles {
  const key = departures.join();
  if (!versions.has(key)) {
    const base = departures.includes('keepFiles') ? { ...SOUND, distributedServer: keepingServer } : SOUND;
    const defects = (Object.keys(CHANGES) as Change[]).filter((id) => departures.includes(id));
    const roles = (Object.keys(SOUND) as (keyof Roles)[]).map((role) => {
      const changes = defects.flatMap((defect) => CHANGES[defect][role] ?? []);
      return [role, changes.reduce((machine, change) => machine.provide(change as never), base[role])];
    });
    versions.set(key, Object.fromEntries(roles) as Roles);
  }
  return versions.get(key)!;
}
