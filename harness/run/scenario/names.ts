import { closest, distance } from 'fastest-levenshtein';
import { InputError } from '../../base/errors.ts';
import type { StrayName } from '../../checks/view.ts';
import type { Plan } from '../../model/plan.ts';

/**
 * Asking about a state or tag that no machine has is always false, which can disarm a property without a sound. If it
 * is one slip from a real name, that is a mistake. Otherwise the scenario may serve several versions of a machine, and
 * this returns a note.
 */
export function judgeStrayName({ nodes }: Plan, stray: StrayName): string | undefined {
  const [what, name] = [stray.slice(0, stray.indexOf(' ')), stray.slice(stray.indexOf(' ') + 1)];
  const charts = [...new Set(nodes.map(({ chart }) => chart))];
  const known = charts.flatMap((chart) => (what === 'state' ? chart.statePaths : [...chart.tags]));
  if (known.includes(name)) return undefined;
  const problem = `A property asks about the ${what} "${name}", which no machine of the scenario has.`;
  const nearest = closest(name, known) as string | undefined;
  const letters = (text: string): string => text.split('').toSorted().join('');
  const isSlip =
    nearest &&
    name.length > 3 &&
    !/\d/.test(name) &&
    (distance(name, nearest) === 1 || letters(name) === letters(nearest));
  if (isSlip) throw new InputError(`${problem} Did you mean "${nearest}"?`);
  return problem;
}
