// Every strategy. Each has its weight in `weights.ts`.

export { olderFirst, swapArrivals } from './arrivals.ts';
export { addFault, changeLength } from './faults.ts';
export { moveInput, redraw, reorderTie } from './luck.ts';
export { restartBefore } from './restart-before.ts';
export { splitSends } from './split-sends.ts';
