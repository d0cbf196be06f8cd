// Every strategy. Each has its weight in `weights.ts`.

export { deliverLate } from './deliver-late.ts';
export { addFault, changeLength } from './faults.ts';
export { moveInput, redraw, reorderTie } from './luck.ts';
export { restartBefore } from './restart-before.ts';
export { crashAmidSends, splitSends } from './split-sends.ts';
export { staleReply } from './stale-reply.ts';
export { swapArrivals } from './swap-arrivals.ts';
