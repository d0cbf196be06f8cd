import { InputError } from '../base/errors.ts';
import { brief } from '../base/text.ts';
import { running } from './scope.ts';

/**
 * Picks one of some options. In a node, the run records the choice, and `check` steers it. Outside a run it picks at random.
 *
 * @example const answer = choose(['approved', 'declined']);
 */
export function choose<const Option>(options: readonly Option[]): Option {
  const { scope } = running;
  if (!Array.isArray(options) || options.length === 0) {
    const mistake = new InputError(`choose() takes a list of one or more options, not ${brief(options, 60)}.`);
    scope?.host?.fail(mistake);
    throw mistake;
  }
  const fraction = scope ? scope.random('choice') : Math.random();
  const option = (options as readonly Option[])[Math.floor(fraction * options.length)];
  scope?.host?.chose(option, options.length);
  return option;
}
