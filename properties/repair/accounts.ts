import { observer, type Observer, type StepView, type World } from '../../harness/index.ts';
import type { Addressed, Data, RepairMessage } from '../../machines/repair/index.ts';
import { eventTest } from '../kit.ts';
import { type ClientId, type Cluster, FILE, HAIR, type Setting } from './setting.ts';

/** What one client has heard and sent. A time is NaN until it has happened. */
export class Account {
  /** The first index of each burst that it has heard. */
  readonly bursts: number[] = [];
  /** How many blocks it lacked when it took the delivery to be over. */
  lost = FILE.length;
  endSeenAt = NaN;
  startedAt = NaN;
  completedAt = NaN;
  requests = 0;
  /** Where its latest request went, when, and that request's number if it is still unanswered. */
  server = '';
  askedAt = NaN;
  unanswered: number | undefined = undefined;
  /** How many requests it has given up on, and whether it has done so before their time was up. */
  abandoned = 0;
  wasImpatient = false;

  constructor(readonly tier: number) {}
}

export type Accounts = ReadonlyMap<string, Account>;

const isEvent = eventTest<Data | RepairMessage>();

function hear(account: Account, { first, blocks }: Data): void {
  if (account.bursts.includes(first)) return;
  account.bursts.push(first);
  for (let i = 0; i < blocks.length; i++) if (blocks[i] !== null) account.lost--;
}

function followRepair(account: Account, { event, sent }: StepView, now: number, timeout: number): void {
  const isAnswer = isEvent(event, 'REPAIR_RESPONSE') || isEvent(event, 'BUSY');
  if (isAnswer && event.attempt === account.unanswered) account.unanswered = undefined;
  for (const { to, event: request } of sent) {
    if (account.unanswered !== undefined) {
      account.abandoned++;
      account.wasImpatient ||= now < account.askedAt + timeout - HAIR;
    }
    if (account.requests++ === 0) account.startedAt = now;
    account.server = to === 'uplink' ? (request as Addressed).to : to;
    account.askedAt = now;
    account.unanswered = isEvent(request, 'REPAIR_REQUEST') ? request.attempt : undefined;
  }
}

/** Keeps an account of each client from its messages, so that it is not judged by its own count of them. */
export function clientAccounts({ clients, timeout }: Setting): Observer<Accounts, Cluster> {
  return observer<Accounts, Cluster>(
    () => new Map(clients.map(({ id, tier }) => [id, new Account(tier)])),
    (accounts, { step, nodes, now }: World<Cluster>) => {
      const account = step && step.kind !== 'start' && accounts.get(step.node);
      if (!account) return;
      const node = nodes[step.node as ClientId];
      if (Number.isNaN(account.endSeenAt)) {
        if (node.value === 'receiving') {
          if (isEvent(step.event, 'DATA')) hear(account, step.event);
        } else if (node.value !== 'unannounced') account.endSeenAt = now;
      }
      followRepair(account, step, now, timeout);
      if (node.value === 'complete' && Number.isNaN(account.completedAt)) account.completedAt = now;
    },
  );
}
