import { findingsOf } from '../finding.ts';

/** The slides are not numbered, so a section is a theorem or the title of a slide. */
export const FINDINGS = findingsOf({
  T1: {
    class: 'ambiguity',
    section: 'Theorem 4',
    summary: 'The slide names no weight for its square-root split, which is the best for w = 1 and not for w = x.',
  },
  T2: {
    class: 'ambiguity',
    section: 'Corollary 1',
    summary:
      'The slides do not say which weights are suitable. Under η, constant pulls are not the best for one that decays.',
  },
  T5: {
    class: 'slip',
    section: 'Slides "Staleness Cost" and "Aggregation"',
    summary: 'The definition of age independence names N_U twice, and the number of sources is both n and M.',
  },
});
