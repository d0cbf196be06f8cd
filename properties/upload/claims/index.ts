import type { ProtocolClaims } from '../../claims/claim.ts';
import { codingExperiments } from './coding.ts';
import { costExperiments } from './costs.ts';
import { roundExperiments } from './rounds.ts';

export const claims: ProtocolClaims = {
  protocol: 'upload',
  paper: 'Algorithms for Two-Tier Scalable Data Upload',
  experiments: [...roundExperiments, ...codingExperiments, ...costExperiments],
};
