import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  D1: {
    class: 'ambiguity',
    section: '§VI.C.4.a',
    summary: 'if "enough resources" means only room for a child, a backup can become the parent of a larger relay.',
  },
  D2: {
    class: 'defect',
    section: 'Lemmas A.5 and A.7',
    summary: 'the search for a backup tries one path, once, so a relay can go without one while another has room.',
  },
  D3: {
    class: 'defect',
    section: '§V.B.3, Lemma A.4',
    summary: 'the links are no DAG: a relay can get its parent or its backup from among the relays that it feeds.',
  },
  D4: {
    class: 'defect',
    section: 'Lemma A.7',
    summary: 'after a repair every relay can have a backup, and yet some depend wholly on one relay.',
  },
  D5: {
    class: 'defect',
    section: '§VI.C.4.a',
    summary: "an orphan's backup can be its own descendant, and promoting it closes a cycle of primary links.",
  },
  D6: {
    class: 'defect',
    section: '§VI.C.4.a, Lemma A.7',
    summary: 'when a relay joins again, one relay can end up as both the parent and the backup of another.',
  },
  D7a: {
    class: 'defect',
    section: '§V.B.3, §VI.C.1.a',
    summary: 'a push gives a relay a child for good even if it has no room, as when it joins again with its children.',
  },
  D8: {
    class: 'defect',
    section: '§VI.C.1',
    summary: 'a walk never turns back, so it can end at a leaf that has no room and leave a relay without a parent.',
  },
  D9: {
    class: 'defect',
    section: '§VI.C.4.b',
    summary:
      'one crash is enough to lose a request for a backup, which climbs to the dead relay and is never repeated.',
  },
  D10: {
    class: 'ambiguity',
    section: '§VI.C.1',
    summary: 'if a repeated walk may pass through its own seeker, the seeker can be linked to its own descendant.',
  },
  D11: {
    class: 'ambiguity',
    section: '§VIII.C',
    summary: 'the crash of a leaf lowers the mean latency on average, but not each time.',
  },
  D12: {
    class: 'beyond the model',
    section: '§IX.B',
    summary: 'a false suspicion can outlast α rounds, and a relay then joins again while its parent still lists it.',
  },
});
