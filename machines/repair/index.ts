export { bearer, type BearerInput, type Listener } from './bearer.ts';
export { client, type ClientContext, type ClientEvent, type ClientInput, publishedClient } from './client.ts';
export type { Announce, Broadcast, Busy, Data, RepairRequest, RepairResponse } from './messages.ts';
export { type BackOffMode, formatMode, mostFastLosses, parseModes } from './modes.ts';
export { deliveryTime, sender, type SenderInput } from './sender.ts';
export { meanRepairTime, publishedServer, type RepairTimes, server, type ServerInput } from './server.ts';
export { binomialMass, type ClientClass, type Demand, sizeForMean, sizeForPeak } from './sizing.ts';
