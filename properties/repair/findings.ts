// These points look like mistakes, but are no findings:
// - §4 allows one window for all clients, and windows that overlap. The loads of the classes then add up, but §5 sizes
//   neither case, and promises nothing about them.
// - If repair times are exponential, a few fast repairs are still running at Y. The paper does not say otherwise.
// - §4 mentions mode 0 as Gold and then lists Gold last, but the first is only an example.

import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  R1: {
    class: 'slip',
    section: '§5',
    summary:
      'The sizing speaks of "a maximum of 20" repairs at once. The same section also says "an average of 20", which is right.',
    repair: 'For a true maximum, the sound server tells further clients to come back later.',
  },
  R2: {
    class: 'slip',
    section: '§4',
    summary: 'The example has fast clients start within 10 s, but its rule spreads them over X = 20 s.',
  },
  // The scenario `repair` takes it to be fast, and its mutant `strict-threshold` to be slow.
  R3: {
    class: 'ambiguity',
    section: '§4 and §5',
    summary:
      'An error rate of exactly W is fast in the sizing of §5 and slow by the rule of §4, under which the sizing fails.',
  },
  R8: {
    class: 'beyond the model',
    section: '§3.2',
    summary: "A client has no time-out or second choice, so a dead server strands it. The paper's servers never fail.",
    repair: 'The sound client times out, and asks another server.',
  },
});
