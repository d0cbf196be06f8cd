import type { Claim, Experiment } from '../../claims/claim.ts';
import { measureShare } from '../../claims/measure.ts';
import { tooFewRoutes } from '../audit.ts';
import { AS_PUBLISHED, SOUND } from '../cluster.ts';
import { benchFor } from './trial.ts';

const SIZES = [20, 50, 100];
const VERSIONS = { published: AS_PUBLISHED, sound: SOUND };

export const disjointness: Experiment = {
  title: 'Node-disjointness without any crash',
  async run(context) {
    const bench = benchFor(context);
    const sizes = bench.fitting(SIZES);
    const claims: Claim[] = [];
    for (const [name, version] of Object.entries(VERSIONS)) {
      for (const relays of sizes) {
        let disjoint = 0;
        for (let build = 0; build < bench.builds; build++) {
          const { topology } = await bench.measure({ version, relays, build });
          if (!tooFewRoutes(topology, 1, ({ report }) => report !== 'refused')) disjoint++;
        }
        const holds = disjoint === bench.builds;
        claims.push({
          id: `disjoint/${name}/${relays}`,
          quantity: `Share of builds of ${relays} relays in which no one crash cuts a relay off, ${name} protocol`,
          paper: 'all (Lemma A.5)',
          measured: measureShare(disjoint, bench.builds),
          verdict: holds ? (version === SOUND ? 'qualified' : 'reproduced') : 'refuted',
          ...(holds && version === SOUND && { note: 'With the search for a backup widened to the whole tree.' }),
        });
        context.progress(claims.length / (2 * sizes.length));
      }
    }
    return { claims };
  },
};
