// These points look like mistakes, but break no property, so they are no findings. `only` checks each:
// - D4a: A_IB's formula for s is undefined when n ≤ C, but such a round never uses s.
// - D5 in A_BI: it does not clear its NACK list either, but there that only wastes groups.
// - D7: A_F answers every client of a failed group, because by §3.1 all of them upload again.
// - D12: the server of A_DF needs no list of all clients, since one that hears nothing turns to it after the deadline.

import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  D1: {
    class: 'slip',
    section: 'Figure 5.1',
    summary: 'The server never acknowledges a file that it has pulled. In the proof of Theorem 3 it does.',
    repair: 'The sound server acknowledges each file that it pulls.',
  },
  D2: {
    class: 'ambiguity',
    section: 'Figure 5.2',
    summary: 'A bistro acknowledges a file that never arrives. It holds if "upload" ends only once the server has it.',
    repair: 'In the sound version, only the server acknowledges.',
  },
  D3: {
    class: 'ambiguity',
    section: 'Figures 5.1, 5.3 and 5.4',
    summary:
      'Clients keep their numbers as the groups get fewer, and "i mod g" collides. It holds if i counts requests.',
    repair: 'The sound server numbers the clients afresh in each round.',
  },
  D4b: {
    class: 'slip',
    section: 'Figure 5.3',
    summary: 'No line of the loop receives the C files that go straight to the server. In §2.2 the server takes them.',
    repair: 'The sound server stores and acknowledges them.',
  },
  D5: {
    class: 'slip',
    section: 'Figure 5.3',
    summary:
      'The NACK list is never cleared, so a round is planned for finished clients. In §2.2 each delivers C files.',
    repair: 'The sound server clears the list, as Figure 5.4 does.',
  },
  D6: {
    class: 'slip',
    section: 'Figure 5.5',
    summary: 'In the direct round a client sends the server one piece. In §3.2 it sends the file.',
    repair: 'The sound client sends the whole file.',
  },
  D8: {
    class: 'beyond the model',
    section: '§2.1',
    summary: 'Nobody repeats a message that is late or lost. In the thesis nodes fail, and links do not.',
    repair: 'The sound server has a list of all clients, and a client that hears nothing asks again.',
  },
  // With messages of up to 10 ms, it fails at a time-out of 25 ms and holds from 41 ms. A search of 100,000 runs finds
  // it with only=D9, n=5, C=1, epsilon=0.1 and replacements=0.
  D9: {
    class: 'ambiguity',
    section: 'Figure 5.7',
    summary:
      'A new leader approves clients before it learns of earlier ones. It holds if the time-out outlasts an upload.',
    repair: 'The sound leader tells the whole group of an admission before it answers.',
  },
  // A search of 100,000 runs finds it with only=D10, network=slow, n=3, C=2, crashes=0, epsilon=0.1, replacements=0,
  // spares=0 and spread=0.
  D10: {
    class: 'beyond the model',
    section: 'Figure 5.7',
    summary:
      'Members keep different lists after a late or lost message, and an ACK for one list is relayed to another.',
    repair: 'In the sound version, an ACK for a group names its clients.',
  },
  D11a: {
    class: 'slip',
    section: 'Figure 5.6',
    summary: 'The server lists a client whose NACK it got, and never answers. In §1.1 that client uploads again.',
    repair: 'The sound server sends the NACK, as Figure 5.4 does.',
  },
  // It is no defect, since chapter 4 leaves the replacement to the system and gives the new server's id as an input.
  D11b: {
    class: 'ambiguity',
    section: 'Chapter 4 and Figure 5.8',
    summary:
      'A client turns to the server once, and that server fails. It holds if the client turns to the new one too.',
    repair: 'The sound client repeats itself until it is answered.',
  },
  D13a: {
    class: 'ambiguity',
    section: 'Chapter 4 and Figure 5.7',
    summary: 'A group reports only once, so a new server finds nothing to pull. It holds if that server may ask again.',
    repair: 'In the sound version, a new server asks the groups to report again.',
  },
  D13b: {
    class: 'slip',
    section: 'Figure 5.6',
    summary: 'Groups are released after each round, and their files die with the server. In chapter 4 they keep them.',
    repair: 'The sound server stores the files durably before it releases a group.',
  },
  D14: {
    class: 'ambiguity',
    section: 'Figures 5.6 and 5.8',
    summary: 'Clients search for groups in the direct round. It holds if they change to A_F when the server does.',
    repair: 'In the sound version, the NACK tells them that the round is direct.',
  },
  // The proofs take the first reading, and §2.1 suggests the second, under which n·p^(s·T_stop) is too low by p^s.
  D15: {
    class: 'ambiguity',
    section: 'Lemmas 2 and 11, Corollary 2',
    summary: 'The formula holds if T_stop rounds come before the direct one, and not if round T_stop is direct.',
  },
  // At p = 1/4 the corollary first fails at s = 109, or at s = 53 if d and m are rounded up, and the theorem at s =
  // 154.
  D16: {
    class: 'erratum',
    section: 'Corollary 5 and Theorem 10',
    summary: 'Any α is allowed, but the proof needs αs ≤ 1/p. No practical number of copies is affected.',
  },
  D17: {
    class: 'beyond the model',
    section: 'Lemma 1 and Theorem 6',
    summary: 'The thesis counts n/C groups, and so takes C to divide n. Otherwise it needs ⌈n/C⌉.',
  },
});

export type FindingId = keyof typeof FINDINGS;
