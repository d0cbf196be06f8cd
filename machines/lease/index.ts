// §3 to §6 of "A Novel Approach for Resources Self-Detection and Recovering from Failures in Video-on-Demand Systems".

export { grantor, type GrantorInput, publishedGrantor } from './grantor.ts';
export { holder, type HolderConfig, type HolderContext, type HolderEvent, type HolderInput, terms } from './holder.ts';
export { type Ask, type Cancel, type Grant, isSameLease, type LeaseId, type Refusal } from './messages.ts';
export { type Lease, type Policy, type Records, usedKbps } from './table.ts';
