import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  D1: {
    class: 'slip',
    section: 'Figure 5.1',
    summary: 'The server never acknowledges a file that it has pulled. In the proof of Theorem 3 it does.',
  },
  D2: {
    class: 'ambiguity',
    section: 'Figure 5.2',
    summary: 'A bistro acknowledges a file that never arrives. It holds if "upload" ends only once the server has it.',
  },
  D3: {
    class: 'ambiguity',
    section: 'Figures 5.1, 5.3 and 5.4',
    summary:
      'Clients keep their numbers as the groups get fewer, and "i mod g" collides. It holds if i counts requests.',
  },
  D4b: {
    class: 'slip',
    section: 'Figure 5.3',
    summary: 'No line of the loop receives the C files that go straight to the server. In §2.2 the server takes them.',
  },
  D5: {
    class: 'slip',
    section: 'Figure 5.3',
    summary:
      'The NACK list is never cleared, so a round is planned for finished clients. In §2.2 each delivers C files.',
  },
  D6: {
    class: 'slip',
    section: 'Figure 5.5',
    summary: 'In the direct round a client sends the server one piece. In §3.2 it sends the file.',
  },
  D8: {
    class: 'beyond the model',
    section: '§2.1',
    summary: 'Nobody repeats a message that is late or lost. In the thesis nodes fail, and links do not.',
  },
  D9: {
    class: 'ambiguity',
    section: 'Figure 5.7',
    summary:
      'A new leader approves clients before it learns of earlier ones. It holds if the time-out outlasts an upload.',
  },
  D10: {
    class: 'beyond the model',
    section: 'Figure 5.7',
    summary:
      'Members keep different lists after a late or lost message, and an ACK for one list is relayed to another.',
  },
  D11a: {
    class: 'slip',
    section: 'Figure 5.6',
    summary: 'The server lists a client whose NACK it got, and never answers. In §1.1 that client uploads again.',
  },
  D11b: {
    class: 'ambiguity',
    section: 'Chapter 4 and Figure 5.8',
    summary:
      'A client turns to the server once, and that server fails. It holds if the client turns to the new one too.',
  },
  D13a: {
    class: 'ambiguity',
    section: 'Chapter 4 and Figure 5.7',
    summary: 'A group reports only once, so a new server finds nothing to pull. It holds if that server may ask again.',
  },
  D13b: {
    class: 'slip',
    section: 'Figure 5.6',
    summary: 'Groups are released after each round, and their files die with the server. In chapter 4 they keep them.',
  },
  D14: {
    class: 'ambiguity',
    section: 'Figures 5.6 and 5.8',
    summary: 'Clients search for groups in the direct round. It holds if they change to A_F when the server does.',
  },
  D15: {
    class: 'ambiguity',
    section: 'Lemmas 2 and 11, Corollary 2',
    summary: 'The formula holds if T_stop rounds come before the direct one, and not if round T_stop is direct.',
  },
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
