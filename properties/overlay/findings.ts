// These points look like mistakes, but are no findings:
// - During a push a full parent feeds one child too many, but §IX.B reserves a stream for that (`defect=D7b`).
// - Two crashes at once can cut off a relay whose parent and backup are both alive, but §IX.B excludes crashes that
//   split the overlay.
// - A push does not interrupt the displaced child, provided that it waits until its new parent can send every feed.
// - An ancestor of the parent is a valid backup, as Lemma A.2 implies.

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
    repair: 'The sound version promotes only a backup that outranks the orphan, by capacity and then by seniority.',
  },
  D2: {
    class: 'ambiguity',
    section: '§VI.C.4.b, Lemma A.5',
    summary: "If Figure 17 asks only a relay's ancestors, the relay can go without a backup while others have room.",
    repair: 'The sound version searches the whole tree, and again when a place opens.',
  },
  // It needs no crash. A newcomer that is pushed in above a relay gets, as its backup, a node which that relay backs.
  // That node is no neighbour of the newcomer, and by Lemma A.5 a push changes no other link.
  D3: {
    class: 'defect',
    section: '§V.B.3, Lemma A.4',
    summary: 'The links are no DAG: a relay can get its parent or its backup from among the relays that it feeds.',
    repair: 'The sound version allows such cycles, and ignores a batch that comes round again.',
  },
  // One crash can lead to C6(E,B) D5(C,B) E10(B,D), where every route to the three goes through B. The lemma's
  // induction needs the graph without cycles that D3 breaks.
  D4: {
    class: 'defect',
    section: 'Lemma A.7',
    summary: 'After a repair every relay can have a backup, and yet some depend wholly on one relay.',
    repair: "The sound version keeps a backup outside the parent's subtree, and checks that again after each move.",
  },
  D5: {
    class: 'ambiguity',
    section: '§VI.C.4.a',
    summary: 'If equal capacity is "enough resources", an orphan can promote its own descendant and close a cycle.',
    repair: 'In the sound version a parent outranks its child, by capacity and then by seniority.',
  },
  D6: {
    class: 'ambiguity',
    section: '§VI.C.4.a, Lemma A.7',
    summary: 'If a relay keeps a backup that a push has made its parent, it has one supplier where it counts two.',
    repair: 'The sound relay drops that backup and seeks another.',
  },
  D7a: {
    class: 'ambiguity',
    section: '§V.B.3, §VI.C.1.a',
    summary: 'If a relay does not check its room before it adopts, a push can put it over its capacity for good.',
    repair: 'The sound relay checks its room, or else gives up other links.',
  },
  D8: {
    class: 'ambiguity',
    section: '§VI.C.1, Lemma A.5',
    summary:
      'If a walk ends at a leaf with no room, which Lemma A.5 assumes away, and does not turn back, a relay gets no parent.',
    repair: 'In the sound version, a walk turns back until it has tried every node that could serve.',
  },
  // The thesis admits this loss only for a second crash during a repair. But if the dead backup was also an ancestor,
  // the request can climb to it before its child has noticed the crash.
  D9: {
    class: 'defect',
    section: '§VI.C.4.b',
    summary:
      'One crash is enough to lose a request for a backup, which climbs to the dead relay and is never repeated.',
    repair: 'The sound relay asks again after a time-out.',
  },
  D10: {
    class: 'ambiguity',
    section: '§VI.C.1',
    summary: 'If a repeated walk may pass through its own seeker, the seeker can be linked to its own descendant.',
    repair: 'The sound relay asks for one link at a time, and only a node that outranks it can be its parent.',
  },
  // With two leaves at 1 and 10 ms, the mean rises from 5.5 to 10 ms when the near one crashes.
  D11: {
    class: 'ambiguity',
    section: '§VIII.C',
    summary: 'The crash of a leaf lowers the mean latency on average, but not each time.',
  },
  // The thesis assumes a detector that never errs, and suggests the wait only as future work.
  D12: {
    class: 'beyond the model',
    section: '§IX.B',
    summary: 'A false suspicion can outlast α rounds, and a relay then joins again while its parent still lists it.',
    repair: 'In the sound version a node tells the suspect that their link has ended, so no wait is needed.',
  },
});
