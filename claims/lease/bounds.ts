import { max } from 'simple-statistics';
import type { Claim, Experiment } from '../kit/claim.ts';
import { judge } from '../kit/verdict.ts';
import { paramsOf } from './params.ts';
import { screening, WATCH_FROM } from './video.ts';

export const bounds: Experiment = {
  title: 'The bounds on a grant',
  async run({ params }) {
    const { lease } = paramsOf(params);
    const [shortest, asks] = [lease / 2, [0.5, 0.75, 1, 2].map((share) => share * lease)];
    const excesses: number[] = [];
    for (const ask of asks) {
      const { grants } = await screening({ clients: 1, lease, shortLease: shortest, ask, until: WATCH_FROM + 1 })();
      excesses.push(grants[0].duration - ask);
    }
    const claim: Claim = {
      id: 'bounds',
      quantity: `The most by which a grant exceeds its request, for requests of ${asks.join(', ')} s and grants of ${shortest} to ${lease} s`,
      section: '§3',
      paper: 'a grant may equal its request, and never exceeds it',
      unit: 's',
      measured: { value: max(excesses), samples: asks.length },
      ...judge(max(excesses) <= 0),
      note: 'L4: §4 writes the bound as LG < LR. The machines follow the prose of §3.',
    };
    return { claims: [claim] };
  },
};
