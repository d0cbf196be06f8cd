// Reads the weight w(x) of the slide "Metrics" from a text such as `1 - exp(-x/2)`. The slides give no notation: this
// one is ours. It can only do arithmetic, so a formula from somebody else's file is safe to read.

export type Curve = (x: number) => number;
type Operation = (a: number, b: number) => number;

/** From the loosest to the tightest. A sign and a power are tighter still. */
const OPERATORS: readonly ReadonlyMap<string, Operation>[] = (
  [
    { '<': (a, b) => +(a < b), '<=': (a, b) => +(a <= b), '>': (a, b) => +(a > b), '>=': (a, b) => +(a >= b) },
    { '+': (a, b) => a + b, '-': (a, b) => a - b },
    { '*': (a, b) => a * b, '/': (a, b) => a / b },
  ] as Record<string, Operation>[]
).map((level) => new Map(Object.entries(level)));

const { abs, exp, log, max, min, sqrt } = Math;
const FUNCTIONS = new Map<string, Operation>(Object.entries({ min, max, abs, sqrt, exp, ln: log, log }));
const HELP = `Write it with x, numbers, + - * / ^ < <= > >=, brackets and ${[...FUNCTIONS.keys()].join(', ')}.`;
const MOST_TOKENS = 200;

/** A formula, and its parts from the inside out. It can jump or bend only where one of them changes its sign. */
export function parseFormula(text: string): { whole: Curve; parts: Curve[] } {
  const tokens = text.replaceAll('**', '^').match(/(\d+\.?\d*|\.\d+)(e[+-]?\d+)?|[a-z]+|[<>]=|\S/gi) ?? [];
  if (tokens.length > MOST_TOKENS) throw new RangeError(`It has more than ${MOST_TOKENS} numbers and symbols.`);
  const parts: Curve[] = [];
  let at = 0;
  const take = (token: string): boolean => {
    if (tokens[at] !== token) return false;
    at++;
    return true;
  };
  const refuse = (wanted: string): never => {
    throw new RangeError(`It needs ${wanted} ${at < tokens.length ? `before "${tokens[at]}"` : 'at its end'}. ${HELP}`);
  };
  const formulaAfter = (token: string): Curve => (take(token) ? operation(0) : refuse(`"${token}"`));
  const apply = (operate: Operation, a: Curve, b: Curve = () => 0): Curve => {
    const part: Curve = (x) => operate(a(x), b(x));
    parts.push(part);
    return part;
  };

  function operand(): Curve {
    const token = tokens[at] ?? '';
    if (take('x')) return (x) => x;
    const number = Number.parseFloat(token);
    if (/\d/.test(token) && take(token)) return () => number;
    const call = FUNCTIONS.get(token);
    if (call) at++;
    else if (/^[a-z]/i.test(token)) throw new RangeError(`"${token}" is not known. ${HELP}`);
    else if (token !== '(') refuse('a value');
    const [a, b] = [formulaAfter('('), call?.length === 2 ? formulaAfter(',') : undefined];
    if (!take(')')) refuse('")"');
    // min and max bend where their arguments cross.
    if (b) apply((first, second) => first - second, a, b);
    return call ? apply(call, a, b) : a;
  }
  function power(): Curve {
    if (take('-')) return apply((a) => -a, power());
    const base = operand();
    return take('^') ? apply(Math.pow, base, power()) : base;
  }
  function operation(level: number): Curve {
    if (level === OPERATORS.length) return power();
    let left = operation(level + 1);
    for (let count = 0; OPERATORS[level].has(tokens[at]); count++) {
      if (level === 0 && count > 0) throw new RangeError('Write a range such as 1 < x < 2 as (x > 1) * (x < 2).');
      left = apply(OPERATORS[level].get(tokens[at++])!, left, operation(level + 1));
    }
    return left;
  }

  const whole = operation(0);
  return at < tokens.length ? refuse('an operator') : { whole, parts };
}
