import type { ProtocolClaims } from '../kit/claim.ts';
import { findingTerms } from '../../properties/finding.ts';
import { FINDINGS } from '../../properties/staleness/findings.ts';
import { bandwidth } from './bandwidth.ts';
import { squareRoot, starvation } from './budget.ts';
import { decay } from './decay.ts';
import { losses } from './losses.ts';
import { ownFile } from './own-file.ts';
import { pairs } from './pairs.ts';
import { PARAMS } from './params.ts';
import { phaseLock } from './phase-lock.ts';
import { replicas } from './replicas.ts';
import { swap } from './swap.ts';

export const claims: ProtocolClaims = {
  protocol: 'staleness',
  paper: 'On Sample-Path Staleness in Lazy Data Replication',
  params: PARAMS,
  terms: {
    'U, μ': 'The time between two updates of a source, and their rate. Times are in days, and rates per day.',
    'D, λ': 'The time between two pulls, in which a replica downloads the source, and their rate.',
    'w(x)': 'The weight: the cost of having lacked an update for a time x. w₃ is w integrated twice.',
    η: 'The source penalty: the weight of the oldest missing update, averaged over time. With w = 1 it is the stale fraction, the share of time out of date, and with w = x the age.',
    ρ: 'The update penalty: the sum of the weights of all missing updates, averaged over time. With w = 1 it is their number.',
    'constant, exponential, Pareto':
      'Distributions of U and D, from the most regular to the most bursty. Exponential updates are also called Poisson.',
    'α, β': 'The shape and scale of a Pareto distribution, whose tail is (1 + x/β)^−α.',
    'q, Λ': "A source's share of the reads, and the rate of pulls that all sources share.",
    m: 'The number of replicas of one source.',
    ...findingTerms({ T1: FINDINGS.T1, T2: FINDINGS.T2 }),
  },
  experiments: [ownFile, pairs, decay, swap, bandwidth, squareRoot, starvation, replicas, phaseLock, losses],
};
