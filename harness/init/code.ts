// Values, names and remarks as JavaScript.

import { printable } from '../base/text.ts';
import type { Guess, Primitive } from './shape.ts';

export const isName = (text: string): boolean => /^[A-Za-z_$][\w$]*$/.test(text);

export function literal(value: Primitive): string {
  if (typeof value !== 'string') return String(value);
  const inner = JSON.stringify(value).slice(1, -1);
  return `'${inner.replace(/\\.|'/g, (part) => (part === '\\"' ? '"' : part === "'" ? "\\'" : part))}'`;
}

export const key = (name: string): string =>
  name === '__proto__' ? `[${literal(name)}]` : isName(name) ? name : literal(name);

export const members = (path: readonly string[]): string =>
  path.map((name) => (isName(name) ? `.${name}` : `[${literal(name)}]`)).join('');

/** Text that stays on the one line of its comment. */
export function remark(text: string, width = 160): string {
  const line = printable(text.replace(/\s+/g, ' ').trim());
  return line.length > width ? `${line.slice(0, width)}…` : line;
}

const record = (fields: readonly string[]): string => (fields.length > 0 ? `{ ${fields.join(', ')} }` : '{}');

function varies(guess: Guess): boolean {
  if (guess.kind === 'record') return [...guess.fields.values()].some(varies);
  if (guess.kind === 'list') return guess.mayBeEmpty || varies(guess.item);
  return guess.kind === 'values' && guess.values.length > 1;
}

/** The body of an arrow function that returns some code. */
export const returning = (code: string): string => (code === 'undefined' ? '{}' : code[0] === '{' ? `(${code})` : code);

/** Writes guesses, and keeps a list of the imports that they need. */
export class Code {
  readonly needs = new Set<string>();

  use(name: string): string {
    this.needs.add(name);
    return name;
  }

  /** Only code that runs in a node `mayChoose` among the values of a guess. */
  value(guess: Guess, mayChoose: boolean): string {
    const either = (options: readonly string[]): string =>
      mayChoose && options.length > 1 ? `${this.use('choose')}([${options.join(', ')}])` : options[0];
    switch (guess.kind) {
      case 'values':
        return either(guess.values.map(literal));
      case 'record':
        return record([...guess.fields].map(([name, field]) => `${key(name)}: ${this.value(field, mayChoose)}`));
      case 'list':
        return either([`[${this.value(guess.item, mayChoose)}]`, ...(guess.mayBeEmpty ? ['[]'] : [])]);
      case 'function':
        return `${guess.isAsync ? 'async ' : ''}() => ${returning(this.value(guess.result, true))}`;
      case 'date':
        return 'new Date()';
    }
  }

  /** The payload of an event: a value, or an arbitrary if it has several. */
  payload(guess: Guess, hasFastCheck: boolean): string {
    return hasFastCheck && varies(guess) ? this.arbitrary(guess) : this.value(guess, false);
  }

  private arbitrary(guess: Guess): string {
    const fc = this.use('fc');
    if (!varies(guess)) return `${fc}.constant(${this.value(guess, false)})`;
    if (guess.kind === 'values') return `${fc}.constantFrom(${guess.values.map(literal).join(', ')})`;
    if (guess.kind === 'list')
      return `${fc}.array(${this.arbitrary(guess.item)}, { ${guess.mayBeEmpty ? '' : 'minLength: 1, '}maxLength: 2 })`;
    const fields = guess.kind === 'record' ? [...guess.fields] : [];
    return `${fc}.record(${record(fields.map(([name, field]) => `${key(name)}: ${this.arbitrary(field)}`))})`;
  }
}
