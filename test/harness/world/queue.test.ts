import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Queue } from '../../../harness/world/queue.ts';

const time = fc.nat(12);
const operation = fc.oneof(
  { weight: 5, arbitrary: fc.record({ push: time }) },
  { weight: 1, arbitrary: fc.record({ ahead: time, count: fc.nat(3) }) },
  { weight: 2, arbitrary: fc.record({ remove: fc.nat() }) },
  { weight: 1, arbitrary: fc.constant({ remove: 0 }) },
);

test('the queue gives what a sorted list gives, whatever is added and removed', () => {
  fc.assert(
    fc.property(fc.array(operation, { maxLength: 150, size: 'max' }), (operations) => {
      const queue = new Queue();
      const list = [];
      const entry = () => ({ at: 0, order: 0, slot: -1 });
      const placeOf = (isLater) => (list.some(isLater) ? list.findIndex(isLater) : list.length);
      for (const { push, ahead, count, remove } of operations) {
        if (push !== undefined) {
          const added = entry();
          list.splice(
            placeOf(({ at }) => at > push),
            0,
            added,
          );
          queue.push(added, push);
        } else if (ahead !== undefined) {
          const added = Array.from({ length: count }, entry);
          list.splice(
            placeOf(({ at }) => at >= ahead),
            0,
            ...added,
          );
          queue.pushAhead(added, ahead);
        } else if (list.length > 0) {
          const [removed] = list.splice(remove % list.length, 1);
          queue.remove(removed);
          queue.remove(removed);
        }
        expect(queue.entries[0]).toBe(list[0]);
      }
      for (const next of list) {
        expect(queue.entries[0]).toBe(next);
        queue.remove(next);
      }
      expect(queue.entries).toEqual([]);
    }),
    { seed: 1, numRuns: 300 },
  );
});
