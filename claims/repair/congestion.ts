// The example on the shared channels of §2. The paper gives them no speed, so these rows have no verdict.

import { max, mean } from 'simple-statistics';
import { binomialMass } from '../../machines/repair/index.ts';
import type { Claim, Experiment } from '../kit/claim.ts';
import { measureMean } from '../kit/measure.ts';
import { type Channels, SECOND } from '../../properties/repair/setting.ts';
import { type Audience, type Repair, sample } from '../../properties/repair/simulate.ts';
import { exampleOf, sampling } from './params.ts';

const AT_ONCE = 'backoff-mode:(1, 0, 0, 0)';

/**
 * The mean wait of n messages that reach a queue at uniformly random times in a window, and take `time` each. By Kac's
 * identity, the ith waits for the sum over k < i of E[max(0, k · time − the span of k gaps)] / k.
 */
function meanWait(n: number, window: number, time: number): number {
  let total = 0;
  for (let k = 1; k < n; k++) {
    let excess = k * time - (k * window) / (n + 1);
    if (k * time < window) {
      excess = 0;
      for (let j = k + 1; j <= n + 1; j++) excess += (j - k) * binomialMass(n + 1, j, (k * time) / window);
      excess *= window / (n + 1);
    }
    if (excess <= 1e-12 * total) break;
    total += ((n - k) * excess) / k;
  }
  return total / n;
}

const meanTime = (repairs: Repair[]): number => mean(repairs.map(({ start, end }) => end - start));

function congested(name: keyof Channels, title: string): Experiment {
  return {
    title,
    async run(context) {
      const { demand, mode, audience, channels } = exampleOf(context.params);
      const { clients, seconds } = demand.fast;
      const time = channels[name] / SECOND;
      const claim = async (id: string, how: string, modes: string, window: number): Promise<Claim> => {
        const published: Audience = { ...audience, slow: 0, modes, [name]: channels[name], mutant: 'no-fail-over' };
        return {
          id: `${name}/${id}`,
          quantity: `Mean time of a repair for ${clients} fast clients, ${how}`,
          section: '§2',
          unit: 's',
          exact: seconds + time + meanWait(clients, window, time),
          measured: measureMean(await sample(published, sampling(context, 0.05), (run) => meanTime(run.repairs()))),
          note: `The ${channels[name]} ms for each message are ours.`,
        };
      };
      const atOnce = await claim('at-once', 'without back-off', AT_ONCE, 0);
      return { claims: [atOnce, await claim('windows', `under ${audience.modes}`, audience.modes, mode.fastWindow)] };
    },
  };
}

const QUANTITIES: Record<string, Pick<Claim, 'quantity' | 'unit'> & { of(repairs: Repair[]): number }> = {
  time: { quantity: 'Mean time of a repair', unit: 's', of: meanTime },
  requests: { quantity: 'Requests of a client', of: (repairs) => mean(repairs.map(({ requests }) => requests)) },
  'last-repair': { quantity: 'End of the last repair', unit: 's', of: (repairs) => max(repairs.map(({ end }) => end)) },
};

function onBoth(id: string, how: string, change: Partial<Audience>): Experiment {
  return {
    title: `Both classes on both shared channels, ${how}`,
    async run(context) {
      const { audience, channels } = exampleOf(context.params);
      const runs = await sample({ ...audience, ...channels, ...change }, sampling(context, 0.025), (run) =>
        run.repairs(),
      );
      const claims = Object.entries(QUANTITIES).map(([name, { of, ...claim }]): Claim => ({
        ...claim,
        id: `${id}/${name}`,
        section: '§2',
        measured: measureMean(runs.map(of)),
      }));
      return { claims };
    },
  };
}

export const congestion: readonly Experiment[] = [
  congested('uplink', 'Implosion: requests share an uplink'),
  congested('downlink', 'Congestion: responses share a downlink'),
  onBoth('shared/windows', "with the windows of the paper's rule", {}),
  onBoth('shared/at-once', 'without back-off', { modes: AT_ONCE }),
];
