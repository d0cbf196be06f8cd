import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  R1: {
    class: 'slip',
    section: '§5',
    summary:
      'The sizing speaks of "a maximum of 20" repairs at once. The same section also says "an average of 20", which is right.',
  },
  R2: {
    class: 'slip',
    section: '§4',
    summary: 'The example has fast clients start within 10 s, but its rule spreads them over X = 20 s.',
  },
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
  },
});
