// File repair for MBMS downloads. Sections are those of the untitled 3GPP Release 6 contribution that proposes it.

export { bearer, type BearerInput, type Listener } from './bearer.ts';
export { type Addressed, blocksIn, channel, type ChannelInput } from './channel.ts';
export { client, type ClientContext, type ClientEvent, type ClientInput, publishedClient } from './client.ts';
export type { Announce, Broadcast, Busy, Data, RepairMessage, RepairRequest, RepairResponse } from './messages.ts';
export { type BackOffMode, formatMode, mostFastLosses, parseModes } from './modes.ts';
export { deliveryTime, sender, type SenderInput } from './sender.ts';
export { meanRepairTime, publishedServer, type RepairTimes, server, type ServerInput } from './server.ts';
export { binomialMass, type ClientClass, type Demand, sizeForMean, sizeForPeak } from './sizing.ts';
