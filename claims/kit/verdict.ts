import type { Finding } from '../../properties/finding.ts';
import type { Claim, ClaimVerdict, Judgement, MaybeJudged } from './claim.ts';

export const VERDICT_MEANINGS: Readonly<Record<ClaimVerdict, string>> = {
  reproduced: 'The measurement agrees with the paper.',
  qualified: 'True only under a reading or a condition that the claim leaves out, which the note states.',
  refuted: "The measurement or the exact value contradicts what the paper says, at the paper's own values.",
  'not reproducible': 'The paper does not give enough to repeat it.',
};

/** A claim that fails has the class of the finding that explains it. A failure that none explains is a defect. */
export function judge(holds: boolean, ifNot?: Finding): Judgement {
  if (holds) return { verdict: 'reproduced' };
  const name = ifNot?.class ?? 'defect';
  return name === 'defect' || name === 'slip'
    ? { verdict: 'refuted', class: name }
    : { verdict: 'qualified', class: name };
}

/** What the paper says and the verdict on it, if the experiment ran at the paper's values. Otherwise neither. */
export function answering(
  atPapersValues: boolean,
  paper: string,
  judgement: Judgement,
): Pick<Claim, 'paper'> & MaybeJudged {
  return atPapersValues ? { paper, ...judgement } : {};
}
