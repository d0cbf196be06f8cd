// What a module's text suggests about a value of some name. A run cannot see what a value is compared with. All of this
// only proposes guesses, which are then tried.

import type { Primitive } from './shape.ts';

const LITERAL = String.raw`'[^'\\\n{]*'|"[^"\\\n{]*"|-?\d+(?:\.\d+)?\b|true\b|false\b`;
const SIMPLE_TYPE = String.raw`(?:string|number|boolean|(?:${LITERAL})(?:\s*\|\s*(?:${LITERAL}))*)`;

const MOST_KEYS = 60;

export const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

const valueOf = (literal: string): Primitive =>
  /^['"]/.test(literal) ? literal.slice(1, -1) : (JSON.parse(literal.replace(/^(-?)0+(?=\d)/, '$1')) as Primitive);

const literalsIn = (text: string): Primitive[] => (text.match(new RegExp(LITERAL, 'g')) ?? []).map(valueOf);

/** The name of a primitive type, `list`, or the members of a union of literals. */
export type Declared = 'string' | 'number' | 'boolean' | 'list' | readonly Primitive[];

const declaredAs = (type: string): Declared =>
  /^(string|number|boolean)$/.test(type) ? (type as Declared) : literalsIn(type);

export class Hints {
  private readonly text: string;
  private readonly found = new Map<string, RegExpExecArray[]>();
  private keys: readonly string[] | undefined = undefined;

  /** The texts that matter most come first. */
  constructor(texts: readonly string[]) {
    this.text = texts.join('\n').replace(/^\s*(\/\/|\/?\*).*/gm, '');
  }

  private all(pattern: string): RegExpExecArray[] {
    if (!this.found.has(pattern)) this.found.set(pattern, [...this.text.matchAll(new RegExp(pattern, 'g'))]);
    return this.found.get(pattern)!;
  }

  /** A literal, or a constant that is set to one. */
  private constant(text: string): Primitive[] {
    if (new RegExp(`^(?:${LITERAL})$`).test(text)) return [valueOf(text)];
    const name = text.split('.').at(-1)!;
    const [first] = this.all(String.raw`\b${escaped(name)}\s*[=:]\s*(${LITERAL})`);
    return first && /^[A-Z]/.test(text) ? [valueOf(first[1])] : [];
  }

  /** What it is found equal or unequal to. */
  equals(name: string): Primitive[] {
    const [word, other] = [String.raw`\b${escaped(name)}`, String.raw`(${LITERAL}|[\w.]+)`];
    const compared = this.all(String.raw`(typeof [\w.?]*)?${word}\s*[!=]==?\s*${other}`).filter(([, type]) => !type);
    const cases = this.all(String.raw`${word}\)\s*\{((?:\s*case [^]*?)\n\s*\})`).flatMap(([, body]) => [
      ...body.matchAll(new RegExp(`case ${other}`, 'g')),
    ]);
    return [...compared.map((match) => match[2]), ...cases.map((match) => match[1])].flatMap((it) => this.constant(it));
  }

  /** The numbers that it is found greater or less than. */
  bounds(name: string): number[] {
    return this.all(String.raw`\b${escaped(name)}(?:\(\))?\s+[<>]=?\s+(${LITERAL}|[\w.]+)`)
      .flatMap((match) => this.constant(match[1]))
      .filter((bound) => typeof bound === 'number');
  }

  /** Whether something depends on its being true, or on its length. */
  isTested(name: string): boolean {
    const word = String.raw`${escaped(name)}(?:\.trim\(\))?`;
    const path = String.raw`(?:[\w?]+\.)*`;
    return this.all(String.raw`(?:!|if \(|Boolean\()${path}${word}\b|\b${word}(?:\??\.length| \? | &&)`).length > 0;
  }

  /** Its type, in TypeScript or in a schema. The name of a list's items ends in brackets. */
  declared(name: string): Declared | undefined {
    if (name.endsWith('[]'))
      return this.all(String.raw`\b${escaped(name.slice(0, -2))}\??:\s*(string|number)\[\]`)[0]?.[1] as Declared;
    const list = String.raw`(?:readonly )?[\w.]+\[\]|(?:Readonly)?Array<.*>|\w\.array\(`;
    const union = String.raw`(?:${LITERAL})(?:\s*\|\s*(?:${LITERAL}))+`;
    const [first] = this.all(
      String.raw`\b${escaped(name)}\??:\s*(?:(${list})|(?:\w\.)?(string\b|number\b|boolean\b|${union}))`,
    );
    return first && (first[1] ? 'list' : declaredAs(first[2]));
  }

  /** The fields of an event, if its type is written out in one place and they are all simple. */
  payloadOf(type: string): Map<string, { type: Declared; isOptional: boolean }> | undefined {
    const head = String.raw`\btype\s*:\s*['"]${escaped(type)}['"]`;
    const field = String.raw`[\s;,]+(?:readonly )?(\w+)(\??):\s*(${SIMPLE_TYPE})`;
    const whole = this.all(String.raw`(?<!&\s*)\{\s*(?:readonly )?${head}((?:${field})*)[\s;,]*\}(?!\s*&)`);
    if (whole.length === 0 || whole.length < this.all(head).length) return undefined;
    const [longest] = whole.map((match) => match[1]).toSorted((a, b) => b.length - a.length);
    const fields = [...longest.matchAll(new RegExp(field, 'g'))];
    return new Map(fields.map(([, name, mark, text]) => [name, { type: declaredAs(text), isOptional: mark === '?' }]));
  }

  /** Whether it may give the events of a machine a type. */
  get hasTypes(): boolean {
    return (
      this.all(
        String.raw`\bevents\s*[:,]|\btypes\s*(?:,|:\s*(?:\{\s*\}\s*as\b|[\w<]))|\b(?:setup|createMachine)\s*<|Machine\w*<`,
      ).length > 0
    );
  }

  /** The names of the fields that are read from a context or an event, at any depth. */
  get keysRead(): readonly string[] {
    const pattern = String.raw`(?:[cC]ontext|\bctx|\bevent)(\??\.\w+(?:\??\.\w+\b(?!\())*)|\bcontext: \{([\w\s,]+)\}|\{([\w\s,]+)\} = context\b`;
    const names = (): string[] => this.all(pattern).flatMap((match) => match.slice(1).join(' ').match(/\w+/g) ?? []);
    return (this.keys ??= [...new Set(names())]
      .filter((name) => !/^(type|length|then)$/.test(name))
      .slice(0, MOST_KEYS));
  }

  /** Whether it looks for what a simulation starts without: an element of a page, or a variable that is not set. */
  needsSetting(env: object): boolean {
    const variables = this.all(String.raw`\b(?:process|import\.meta)\.env\.(\w+)\b(?!\s*(?:\?|\|\||[!=]=))`);
    return (
      variables.some(([, name]) => !(name in env)) || this.all(String.raw`\.(getElements?By|querySelector)`).length > 0
    );
  }
}
