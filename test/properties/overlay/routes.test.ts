import fc from 'fast-check';
import { expect, test } from 'vitest';
import { disjointRoutes, findCycle } from '../../../properties/overlay/routes.ts';

const RELAYS = 'abcdefg'.split('');

test("the count of routes is the size of the smallest cut, as Menger's theorem says", () => {
  const graphs = fc.array(fc.shuffledSubarray(['R', ...RELAYS], { maxLength: 3 }), { minLength: 7, maxLength: 7 });
  fc.assert(
    fc.property(graphs, (lists) => {
      const suppliers = new Map(RELAYS.map((id, index) => [id, lists[index].filter((other) => other !== id)]));
      const reaches = (id, barred) =>
        id === 'R' || (!barred.includes(id) && suppliers.get(id).some((above) => reaches(above, [...barred, id])));
      const cuts = Array.from({ length: 64 }, (_, bits) => RELAYS.slice(1).filter((_id, index) => bits & (1 << index)));
      const smallest = Math.min(4, ...cuts.filter((cut) => !reaches('a', cut)).map((cut) => cut.length));
      expect(disjointRoutes(suppliers, 'R', 'a', 4)).toBe(smallest);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('a cycle is found and named in the direction of the data', () => {
  expect(findCycle(new Map(Object.entries({ a: ['R'], b: ['a', 'd'], c: ['b'], d: ['c'] })))).toEqual('bcdb'.split(''));
  expect(findCycle(new Map(Object.entries({ a: ['R'], b: ['R', 'a'], c: ['a', 'b'] })))).toBeUndefined();
});
