export { choose } from './choose.ts';
export { broadcast, reply, sendToNode } from './messaging.ts';
export { createNode } from './node.ts';
export type { NodeOptions } from './options.ts';
