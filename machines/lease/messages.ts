// Requesting, renewing, cancelling, granting and denying a lease (§3, §4). Serial and sequence numbers are ours.

/** A lease is named by its holder and by a serial number that the holder never uses twice. */
export interface LeaseId {
  readonly holder: string;
  readonly serial: number;
}

/** Messages carry durations, never clock readings. `seq` numbers each transmission for one lease. */
export interface Ask extends LeaseId {
  readonly type: 'REQUEST' | 'RENEW';
  readonly seq: number;
  readonly duration: number | 'any';
}

export interface Cancel extends LeaseId {
  readonly type: 'CANCEL';
}

export interface Grant {
  readonly type: 'GRANT';
  readonly serial: number;
  readonly seq: number;
  readonly duration: number;
}

export interface Refusal {
  readonly type: 'DENY' | 'UNKNOWN_LEASE';
  readonly serial: number;
  readonly seq: number;
}

export function isSameLease(a: LeaseId, b: LeaseId): boolean {
  return a.serial === b.serial && a.holder === b.holder;
}
