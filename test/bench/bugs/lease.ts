import type { Schedule } from 'statequake';
import type { Mutant } from '../../../properties/lease/mutants.ts';
import { lease } from '../../../properties/lease/scenario.ts';
import type { Bug } from './bug.ts';

const ONE_HOLDER = { holders: 1, capacity: 1, stagger: 0, asks: ['any'] };

function mutant(name: Mutant, schedule: Partial<Schedule>): Bug {
  const params = { mutant: name };
  const witness = { seed: 0, faults: [], ...schedule, params: { ...ONE_HOLDER, ...schedule.params, ...params } };
  return { name: `lease:${name}`, buggy: lease, correct: lease, params, minimum: witness.faults.length, witness };
}

export const leaseBugs = [
  mutant('shorten-on-renew', { seed: 223, params: { holders: 5, capacity: 2, stagger: 363, asks: [100, 'any'] } }),
  mutant('no-drift-margin', { seed: 12, faults: [{ kind: 'drift', node: 'grantor', rate: 0.02 }] }),
  mutant('count-from-receipt', { seed: 5 }),
  mutant('create-on-renew', {
    seed: 10,
    jitter: 'ends',
    params: { holders: 4, capacity: 4, stagger: 262, asks: [2000] },
  }),
  mutant('forget-ended-ids', {
    seed: 20,
    jitter: 'ends',
    params: { holders: 4, stagger: 55, asks: [2000, 2000, 600] },
  }),
  mutant('extend-on-duplicate', {
    seed: 5322,
    faults: [{ kind: 'delay', from: 'h1', to: 'grantor', type: 'RENEW', nth: 16, by: 997 }],
  }),
  mutant('forget-on-restart', { faults: [{ kind: 'crash', node: 'grantor', at: 100, downFor: 10 }] }),
];
