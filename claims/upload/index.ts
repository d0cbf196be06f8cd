import type { ProtocolClaims } from '../kit/claim.ts';
import { codingExperiments } from './coding.ts';
import { costExperiments } from './costs.ts';
import { reliabilityExperiments } from './reliability.ts';
import { roundExperiments } from './rounds.ts';
import { PARAMS } from './settings.ts';

const terms = {
  bistro: 'A host that stores clients’ files until the server pulls them. Several bistros form a group.',
  round: 'The thesis’s iteration: clients upload to groups, and after a deadline the server pulls from them.',
  'direct round': 'The last round, in which the remaining files go straight to the server.',
  A_BI: 'The algorithm that stores copies and has a bounded number of rounds (§2.1).',
  A_IB: 'The algorithm that stores copies, and whose server takes C files itself in each round (§2.2).',
  A_F: 'The algorithm that stores pieces of an error-correcting code (§3.2).',
  A_DF: 'A_F with groups that admit clients by themselves, and a server that can be replaced (chapter 4).',
  n: 'The number of clients, each with one file. Beside a measurement, n is the number of samples.',
  C: 'The number of whole files that fit in a bistro.',
  p: 'The chance that a bistro fails in a round.',
  ε: 'The accepted chance of needing another round.',
  s: 'The number of copies of each file, which Lemma 1 derives from n, C, p and ε.',
  'd, m': 'A file is coded into d pieces, of which any m give it back.',
  'α, αs': 'The pieces of a file take the room of αs = d/m files, which is α times that of its copies.',
  T_stop: 'The limit on the number of rounds through bistros.',
  'q_dup, q_fec': 'The chance that a round loses a given file, with copies and with pieces.',
  'set-A to set-E': 'Our settings of n, C, p and ε, since the thesis gives none. Each claim shows its own.',
};

export const claims: ProtocolClaims = {
  protocol: 'upload',
  paper: 'Algorithms for Two-Tier Scalable Data Upload',
  params: PARAMS,
  terms,
  experiments: [...roundExperiments, ...codingExperiments, ...reliabilityExperiments, ...costExperiments],
};
