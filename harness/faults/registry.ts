// Every kind of fault, a line each. `kinds.ts` does not compile unless this is all of them.

export { crash } from './crash.ts';
export { delay } from './delay.ts';
export { disconnect } from '../devices/connections/disconnect.ts';
export { diskError } from '../devices/disk/disk-error.ts';
export { drift } from './drift.ts';
export { drop } from './drop.ts';
export { duplicate } from './duplicate.ts';
export { jump } from './jump.ts';
export { partition } from './partition.ts';
export { pause } from './pause.ts';
export { powerLoss } from '../devices/disk/power-loss.ts';
export { reject } from './reject.ts';
export { reload } from '../devices/pages/reload.ts';
export { stall } from './stall.ts';
export { suspect } from './suspect.ts';
