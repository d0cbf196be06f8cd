import { InputError, requireOneOf } from '../../harness/index.ts';
import { type Algorithm, type Defect, DEFECTS } from '../../machines/upload/index.ts';

/** The repairs that would also cure a defect, and so have to stay off for it to show. */
const CURED_BY: Partial<Record<Defect, readonly Defect[]>> = { D1: ['D2', 'D8'], D7: ['D8'] };

/** Reads `none`, `all` or a list with commas. `D4` and `D13` stand for both of their parts. */
function named(parameter: string, text: string, known: readonly Defect[]): Defect[] {
  const wholes = known.map((defect) => defect.replace(/[ab]$/, ''));
  const choices = [...new Set(['none', 'all', ...wholes, ...known])];
  return (text.match(/[^\s,]+/g) ?? []).flatMap((name) => {
    requireOneOf(parameter, name, choices);
    return known.filter((defect, index) => name === 'all' || name === defect || name === wholes[index]);
  });
}

/** The defects that a published version still has, given its parameters. */
export function defectsLeft(algorithm: Algorithm, { repairs, only }: { repairs: string; only: string }): Defect[] {
  const known: readonly Defect[] = DEFECTS[algorithm];
  const repaired = named('repairs', repairs, known);
  if (repaired.length > 0 && only !== 'all') throw new InputError('Give either "repairs" or "only", not both.');
  // Once bistros no longer acknowledge, the server has to.
  if (repaired.includes('D2')) repaired.push('D1');
  const kept = named('only', only, known).flatMap((defect) => [defect, ...(CURED_BY[defect] ?? [])]);
  return known.filter((defect) => kept.includes(defect) && !repaired.includes(defect));
}
