// The grantor's bookkeeping, with the LMIN, LMAX and TE of §4, as pure functions of its context and its clock.

import { type Ask, isSameLease, type LeaseId } from './messages.ts';

export interface Policy {
  readonly minLease: number;
  readonly maxLease: number;
  readonly streamKbps: number;
  readonly capacityKbps: number;
  /** From this share of the capacity on, grants last only `minLease`, so that dead holders are found sooner. */
  readonly loadedAt: number;
  /** While there is no room for others, a lease older than this is not renewed. */
  readonly turn: number;
}

export interface Lease extends LeaseId {
  /** The latest transmission that was granted, and for how long. */
  readonly seq: number;
  readonly duration: number;
  readonly openedAt: number;
  /** By the grantor's clock. The lease is over at this time, not after it. */
  readonly expiresAt: number;
}

/** What the grantor persists before it answers. */
export interface Records {
  readonly leases: readonly Lease[];
  /** For each holder, the highest serial seen. No lease up to it can be opened again. */
  readonly spent: Readonly<Record<string, number>>;
}

export interface Table extends Records {
  readonly policy: Policy;
  readonly streams: readonly LeaseId[];
}

export type Term = 'usual' | 'short';

/** When a renewed lease ends, given when it would have and when the new grant does. */
export type ExpiryRule = (promised: number, offered: number) => number;

export function liveLease({ leases }: Table, id: LeaseId, now: number): Lease | undefined {
  return leases.find((lease) => isSameLease(lease, id) && lease.expiresAt > now);
}

export function usedKbps({ streams, policy }: Table): number {
  return streams.length * policy.streamKbps;
}

export function hasRoom(table: Table): boolean {
  return usedKbps(table) + table.policy.streamKbps <= table.policy.capacityKbps;
}

export function spend({ spent }: Table, { holder, serial }: LeaseId): Pick<Table, 'spent'> {
  return { spent: spent[holder] >= serial ? spent : { ...spent, [holder]: serial } };
}

/** Opens or extends the lease that was asked for. */
export function grant(table: Table, ask: Ask, term: Term, now: number, rule: ExpiryRule): Partial<Table> {
  const { leases, streams, policy } = table;
  const { holder, serial, seq } = ask;
  const longest = term === 'short' ? policy.minLease : policy.maxLease;
  const duration = ask.duration === 'any' ? longest : Math.min(ask.duration, longest);
  const index = leases.findIndex((lease) => isSameLease(lease, ask));
  if (index >= 0) {
    const { openedAt, expiresAt } = leases[index];
    return {
      leases: leases.with(index, {
        holder,
        serial,
        seq,
        duration,
        openedAt,
        expiresAt: rule(expiresAt, now + duration),
      }),
    };
  }
  return {
    leases: [...leases, { holder, serial, seq, duration, openedAt: now, expiresAt: now + duration }],
    streams: [...streams, { holder, serial }],
    ...spend(table, ask),
  };
}

/** Ends some leases and closes their streams. */
export function end({ leases, streams }: Table, isOver: (lease: Lease) => boolean): Partial<Table> {
  const over = leases.filter(isOver);
  return {
    leases: leases.filter((lease) => !over.includes(lease)),
    streams: streams.filter((stream) => !over.some((lease) => isSameLease(lease, stream))),
  };
}

export function nextExpiry({ leases }: Table): number {
  return leases.reduce((first, lease) => Math.min(first, lease.expiresAt), Infinity);
}
