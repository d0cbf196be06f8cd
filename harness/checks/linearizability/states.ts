// Runs a model. Each of its states gets a number, and it is asked only once what an operation does in a state.

import { copyTree } from '../../base/copy.ts';
import { InputError, isInputError, messageOf } from '../../base/errors.ts';
import { brief } from '../../base/text.ts';
import type { Model } from '../../model/history.ts';
import { contentsOf, requireData, textOf } from './data.ts';

export const IMPOSSIBLE = -1;

/** A state of so many characters costs as much as one step of a search. */
const CHARACTERS_PER_STEP = 16;

/** What an operation asked and got. */
export interface Exchange {
  readonly input: unknown;
  readonly output?: unknown;
}

export function requireModel(model: Model, subject: string): void {
  if (typeof model === 'function') throw new InputError(`${subject} was given a function for its model. Call it.`);
  if (typeof model?.step !== 'function')
    throw new InputError(
      `${subject} needs a model, as in { init, step(state, input, output) }, not ${brief(model, 60)}.`,
    );
  if (model.init === undefined)
    throw new InputError(`${subject} was given a model with no \`init\`. For an empty state, use null.`);
  requireData(model.init, "A model's `init`", textOf);
  if (model.key !== undefined && typeof model.key !== 'function')
    throw new InputError(`${subject} was given a model whose \`key\` is not a function.`);
}

/** A throw in a model is a mistake in it, and no fault of the store. */
function askModel<T>(input: unknown, question: () => T): T {
  try {
    return question();
  } catch (error) {
    if (isInputError(error)) throw error;
    throw new InputError(`The model threw at the input ${brief(input, 80)}: ${messageOf(error)}`, { cause: error });
  }
}

/** Operations with different keys are judged apart. */
export function keyOf(model: Model, input: unknown): string {
  if (!model.key) return '';
  return requireData(
    askModel(input, () => model.key!(input)),
    "What a model's `key` returns",
    contentsOf,
  );
}

/** Whether a model would refuse some output of an operation. That of a write, which it takes whatever it is, shows nothing. */
export function canRefuse(model: Model, state: unknown, input: unknown): boolean {
  try {
    return ['(a made-up output)', false].some(
      (output) => model.step(copyTree(state), input, output, false) === undefined,
    );
  } catch {
    return true;
  }
}

export class States {
  readonly values: unknown[] = [];
  /** The work done so far, in steps. Budgets count this and not time, so a verdict is the same on any computer. */
  spent = 0;
  private readonly texts: string[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly moves = new Map<Exchange, Map<number, number>>();

  constructor(private readonly model: Model) {}

  numberOf(state: unknown): number {
    const text = requireData(state, "A model's state", textOf);
    this.spent += text.length / CHARACTERS_PER_STEP;
    let number = this.numbers.get(text);
    if (number === undefined) {
      this.numbers.set(text, (number = this.values.push(copyTree(state)) - 1));
      this.texts.push(text);
    }
    return number;
  }

  /** The state after an operation, or `IMPOSSIBLE`. `isUnknown` is always the same for one `exchange`. */
  after(state: number, exchange: Exchange, isUnknown: boolean): number {
    this.spent++;
    let moves = this.moves.get(exchange);
    if (!moves) this.moves.set(exchange, (moves = new Map()));
    let next = moves.get(state);
    if (next === undefined) {
      const { input, output } = exchange;
      this.spent += this.texts[state].length / CHARACTERS_PER_STEP;
      const value: unknown = askModel(input, () =>
        this.model.step(copyTree(this.values[state]), input, output, isUnknown),
      );
      moves.set(state, (next = value === undefined ? IMPOSSIBLE : this.numberOf(value)));
    }
    return next;
  }

  /**
   * Throws if the model lets an operation that has returned change a state, and would refuse the same one unanswered. It
   * would accuse a correct store as soon as a client saw the effect of an operation that is still under way.
   */
  requireUnknown(returned: Exchange): void {
    const { input } = returned;
    for (const [state, next] of this.moves.get(returned) ?? []) {
      if (next === IMPOSSIBLE || next === state) continue;
      const value = this.values[state];
      if (askModel(input, () => this.model.step(copyTree(value), input, undefined, true)) !== undefined) return;
      throw new InputError(
        `The model lets ${brief(input, 60)} change the state ${brief(value, 60)}, but refuses it if it has no output. An ` +
          'operation may take effect before it returns. If `isUnknown`, the fourth argument of `step`, is true, give the ' +
          'state that it would leave.',
      );
    }
  }
}
