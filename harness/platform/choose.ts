// What `choose` does once the harness is loaded.

import { choose, chooser } from '../../net/choose.ts';
import { InputError } from '../base/errors.ts';
import { brief } from '../base/text.ts';
import { running } from './scope.ts';

chooser.pick = <Option>(options: readonly Option[]): Option => {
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
};

export { choose };
