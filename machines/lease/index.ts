// §3 to §6 of "A Novel Approach for Resources Self-Detection and Recovering from Failures in Video-on-Demand Systems".
//
// They are safe if no clock drifts by more than the holders allow for, the grantor's date is never set forward and no
// holder's is set back. The grantor has to restart with its records, and a holder with its last serial.

export { grantor, type GrantorInput, publishedGrantor } from './grantor.ts';
export { holder, type HolderConfig, type HolderContext, type HolderEvent, type HolderInput, terms } from './holder.ts';
export { type Ask, type Cancel, type Grant, isSameLease, type LeaseId, type Refusal } from './messages.ts';
export { type Lease, type Policy, type Records, usedKbps } from './table.ts';
