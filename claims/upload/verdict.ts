import type { Claim, Measurement } from '../kit/claim.ts';
import { agrees } from '../kit/measure.ts';
import { judge } from '../kit/verdict.ts';
import { type FindingId, FINDINGS } from '../../properties/upload/findings.ts';
import { copiesAsPrinted, type Setting } from './settings.ts';

interface Evidence extends Pick<Claim, 'id' | 'section' | 'quantity' | 'exact' | 'note'> {
  readonly unit: string;
  readonly measured?: Measurement;
  readonly paper: string;
  readonly holds: boolean;
  /** The finding that names the condition which the thesis leaves out, should the claim not hold. */
  readonly condition?: FindingId;
  /** Why the thesis says nothing of this setting, if it does not. The claim then gets no verdict. */
  readonly outside?: string;
}

/** The machines have to agree with the exact value, which then decides whether the thesis is right. */
export function judged({ paper, holds, condition, outside, note, ...facts }: Evidence): Claim {
  const { exact, measured } = facts;
  const noting = (last?: string): Pick<Claim, 'note'> => {
    const notes = [note, !measured && 'It is not sampled, so the exact value decides.', last].filter(Boolean);
    return notes.length > 0 ? { note: notes.join(' ') } : {};
  };
  if (outside) return { ...facts, note: outside };
  if (measured && exact !== undefined && !agrees(measured, exact)) {
    return { ...facts, paper, verdict: 'not reproducible', ...noting('The runs disagree with the exact value.') };
  }
  const found = holds || !condition ? undefined : FINDINGS[condition];
  return { ...facts, paper, ...judge(holds, found), ...noting(found && `Finding ${found.id}: ${found.summary}`) };
}

/** For the claims that rest on Lemma 1's s. */
export function restingOnLemma1(setting: Setting): Pick<Evidence, 'condition' | 'outside'> {
  const needed = copiesAsPrinted(setting);
  if ((setting.s ?? needed) < needed) return { outside: `The thesis asks for s of at least ${needed} here.` };
  return setting.n % setting.C === 0 ? {} : { condition: 'D17' };
}

/** For the claims about A_F and A_DF. */
export function needingCode(s: number): Pick<Evidence, 'outside'> {
  return s > 3 ? {} : { outside: 'The thesis has a code only for s above 3, so this d and m are ours.' };
}

export const short = (value: number): number => Number(value.toPrecision(4));
