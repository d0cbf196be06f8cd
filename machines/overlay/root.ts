import { initialContext } from './node.ts';
import { FOLLOW_UP, overlayNode, supplierEvents, supplierRegions } from './supplier.ts';

/** The source of every feed. Walks start here, and nodes that found no place wait here for something to change. */
export const root = overlayNode.createMachine({
  id: 'root',
  context: initialContext,
  type: 'parallel',
  on: {
    ...supplierEvents,
    PUBLISH: { actions: 'publish' },
    JOIN: { actions: 'chooseMove' },
    FIND_BACKUP: [{ guard: 'mayBackDescendant', actions: ['offerLink', ...FOLLOW_UP] }, { actions: 'giveUp' }],
    CHANGED: { actions: 'recordChange' },
    WAIT: [{ guard: 'missedAChange', actions: 'wakeAtOnce' }, { actions: 'addToWaiting' }],
  },
  states: supplierRegions,
});
