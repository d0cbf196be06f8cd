import type { FindingClass } from '../../properties/finding.ts';
import type { Claim, ClaimVerdict } from './claim.ts';

export const VERDICT_MEANINGS: Readonly<Record<ClaimVerdict, string>> = {
  reproduced: 'The measurement agrees with the paper.',
  qualified: 'True only under a reading or a condition that the paper leaves open, which the note states.',
  refuted: "The measurement or the exact value contradicts what the paper says, at the paper's own values.",
  'not reproducible': 'The paper does not give enough to repeat it.',
};

export type Judgement = Pick<Claim, 'verdict' | 'class'>;

/** `ifNot` is the class of the failure. Only a defect or a slip refutes: under the others the paper can be right. */
export function judge(holds: boolean, ifNot: FindingClass = 'defect'): Judgement {
  if (holds) return { verdict: 'reproduced' };
  return { verdict: ifNot === 'defect' || ifNot === 'slip' ? 'refuted' : 'qualified', class: ifNot };
}

/** What the paper says and the verdict on it, if the experiment ran at the paper's values. Otherwise neither. */
export function answering(
  atPapersValues: boolean,
  paper: string,
  judgement: Judgement,
): Pick<Claim, 'paper'> & Judgement {
  return atPapersValues ? { paper, ...judgement } : {};
}
