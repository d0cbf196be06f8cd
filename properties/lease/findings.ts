import { findingsOf } from '../finding.ts';

export const FINDINGS = findingsOf({
  L2: {
    class: 'ambiguity',
    section: '§3',
    summary:
      'Counted from the last grant, a failure goes unnoticed for at most one lease. Counted from the crash, the delay of a message under way is added.',
  },
  // The paper says that a renewal extends a lease, but also gives its end as TE = TG + LG.
  L3: {
    class: 'ambiguity',
    section: '§4',
    summary:
      'If a renewal replaces the end of a lease, a short one revokes it early. If a renewal only extends it, all is well.',
    repair: 'In the sound version, a renewal never moves the end earlier.',
  },
  L4: {
    class: 'slip',
    section: '§3 and §4',
    summary:
      'The prose lets a grant equal the request, and the formula LG < LR does not. Our copy of the text may have lost a ≤.',
  },
  // The paper takes the rates to be nearly equal.
  L5: {
    class: 'beyond the model',
    section: '§5',
    summary: 'If clock rates differ by more than a holder allows for, it trusts a lease that the grantor has closed.',
    repair: 'The sound holder shortens its trust by enough to cover the drift.',
  },
  // The paper asks for leases that leave time for a renewal.
  L6: {
    class: 'beyond the model',
    section: '§3',
    summary: 'If a lease is too short for the time that messages take, a live holder loses its stream or gets none.',
  },
  L8: {
    class: 'beyond the model',
    section: '§4',
    summary: "If the network repeats a renewal, the copy extends a dead holder's lease.",
  },
  L9: {
    class: 'beyond the model',
    section: '§3',
    summary: 'A grantor that restarts with an empty table closes streams that it has promised.',
  },
});
