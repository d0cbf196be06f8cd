import { type Finding, findingsOf } from '../finding.ts';

const CAVEAT = "The thesis's figures, which hold its pseudocode, were not available, so this rests on its text alone.";

/** Whatever prints a finding prints its summary, so that is where the caveat goes. */
function fromTheText<Id extends string>(table: Record<Id, Omit<Finding, 'id'>>): Readonly<Record<Id, Finding>> {
  for (const id in table) table[id] = { ...table[id], summary: `${table[id].summary} ${CAVEAT}` };
  return findingsOf(table);
}

export const FINDINGS = fromTheText({
  D1: {
    class: 'ambiguity',
    section: '§VI.C.4.a',
    summary: 'If "enough resources" means only room for a child, a backup can become the parent of a larger relay.',
  },
  D2: {
    class: 'ambiguity',
    section: '§VI.C.4.b, Lemma A.5',
    summary: "If Figure 17 asks only a relay's ancestors, the relay can go without a backup while others have room.",
  },
  D3: {
    class: 'defect',
    section: '§V.B.3, Lemma A.4',
    summary: 'The links are no DAG: a relay can get its parent or its backup from among the relays that it feeds.',
  },
  D4: {
    class: 'defect',
    section: 'Lemma A.7',
    summary: 'After a repair every relay can have a backup, and yet some depend wholly on one relay.',
  },
  D5: {
    class: 'ambiguity',
    section: '§VI.C.4.a',
    summary: 'If equal capacity is "enough resources", an orphan can promote its own descendant and close a cycle.',
  },
  D6: {
    class: 'ambiguity',
    section: '§VI.C.4.a, Lemma A.7',
    summary: 'If a relay keeps a backup that a push has made its parent, it has one supplier where it counts two.',
  },
  D7a: {
    class: 'ambiguity',
    section: '§V.B.3, §VI.C.1.a',
    summary: 'If a relay does not check its room before it adopts, a push can put it over its capacity for good.',
  },
  D8: {
    class: 'ambiguity',
    section: '§VI.C.1, Lemma A.5',
    summary:
      'If a walk ends at a leaf with no room, which Lemma A.5 assumes away, and does not turn back, a relay gets no parent.',
  },
  D9: {
    class: 'defect',
    section: '§VI.C.4.b',
    summary:
      'One crash is enough to lose a request for a backup, which climbs to the dead relay and is never repeated.',
  },
  D10: {
    class: 'ambiguity',
    section: '§VI.C.1',
    summary: 'If a repeated walk may pass through its own seeker, the seeker can be linked to its own descendant.',
  },
  D11: {
    class: 'ambiguity',
    section: '§VIII.C',
    summary: 'The crash of a leaf lowers the mean latency on average, but not each time.',
  },
  D12: {
    class: 'beyond the model',
    section: '§IX.B',
    summary: 'A false suspicion can outlast α rounds, and a relay then joins again while its parent still lists it.',
  },
});
