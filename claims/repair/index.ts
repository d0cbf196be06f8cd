import type { ProtocolClaims } from '../kit/claim.ts';
import { findingTerms } from '../../properties/finding.ts';
import { FINDINGS } from '../../properties/repair/findings.ts';
import { congestion } from './congestion.ts';
import { example } from './example.ts';
import { PARAMS } from './params.ts';
import { quickStart, stranded, tiers, twoClients } from './small.ts';
import { variants } from './variants.ts';

export const claims: ProtocolClaims = {
  protocol: 'repair',
  paper: 'a 3GPP Release 6 contribution on scalable file repair for MBMS downloads',
  params: PARAMS,
  terms: {
    MBMS: 'The broadcast service of 3GPP mobile networks. After a download, each client asks a server for what it missed.',
    'fast, slow': 'The two classes of client: those that lost up to W percent of the file, and those that lost more.',
    'backoff-mode:(W, X, Y, Z)':
      'A fast client starts its repair at a random time within X seconds of the end of delivery. A slow one waits Y seconds, and starts within Z more.',
    load: 'The number of repairs in progress at a server.',
    'uplink, downlink': 'The radio channels that all clients share, to the servers and from them. Each is a queue.',
    'Bronze, Silver, Gold': 'Tiers of subscription, each with its own back-off mode.',
    'fail-over': 'Our addition: a client that hears nothing from its server asks another.',
    ...findingTerms(FINDINGS),
  },
  experiments: [example, twoClients, quickStart, tiers, ...variants, ...congestion, stranded],
};
