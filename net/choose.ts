/** What makes a choice. The harness puts in its own, which asks the run. */
export const chooser = {
  pick<Option>(options: readonly Option[]): Option {
    if (!Array.isArray(options) || options.length === 0)
      throw new Error('choose() takes a list of one or more options.');
    return (options as readonly Option[])[Math.floor(Math.random() * options.length)];
  },
};

/**
 * Picks one of some options. In a node, the run records the choice, and `check` steers it. Outside a run it picks at random.
 *
 * @example const answer = choose(['approved', 'declined']);
 */
export function choose<const Option>(options: readonly Option[]): Option {
  return chooser.pick(options);
}
