// From what has been done with a value to something that can be written in its place.

import type { Declared, Hints } from './hints.ts';
import { type Guess, type Primitive, Shape } from './shape.ts';

/** How far a guess has been taken back: to one value in each place, and then to numbers where nothing tells the type. */
export const CAUTION = { none: 0, oneValue: 1, numbers: 2, withdrawn: 3 } as const;

const MOST_VALUES = 6;

/** By the end of a name: values that are likelier to be accepted than any other. */
const SAMPLES: readonly [RegExp, Primitive][] = [
  [/^(is|has|can|should)[A-Z]|enabled$|^(ok|valid|success)$/, true],
  [/(delay|timeout|interval|duration)$|Ms$|_ms$/i, 1000],
  [/(count|index|amount|total|price|quantity|size|retries|attempts)$|^(max|min)/i, 1],
  [/e-?mail$/i, 'ada@example.com'],
  [/(url|uri|endpoint|href)$/i, 'https://api.test'],
  [/password$/i, 'Correct-horse-9'],
  [/(^d|D)ate$|[a-z]At$/, '2024-06-12T12:00:00Z'],
  [/(^i|I)d$/, 'id1'],
];
const TEXT = 'example';

export const isSample = (text: string): boolean => text === TEXT || SAMPLES.some(([, sample]) => sample === text);

export const values = (...all: Primitive[]): Guess => ({ kind: 'values', values: [...new Set(all)] });
export const EMPTY: Guess = { kind: 'record', fields: new Map() };

/** The shape of a text, and those of what its methods return. */
function derivedFrom(shape: Shape): Shape[] {
  return [shape, ...[...shape.fields.values()].flatMap((method) => (method.result ? derivedFrom(method.result) : []))];
}

export class Guesser {
  constructor(
    private readonly hints: Hints,
    private readonly caution: number,
    /** What a flag is where it has only one value. */
    private readonly flag = true,
  ) {}

  /** `blank` is for a value that nothing tells anything about. */
  guess(shape: Shape, blank?: Guess): Guess {
    const { fields, result, uses } = shape;
    if (result) {
      const nothing = result.isBlank && this.sampleByName(result.name) !== true;
      const returned = nothing ? values(undefined) : this.guess(result, EMPTY);
      return { kind: 'function', result: returned, isAsync: result.uses.has('awaited') };
    }
    const type = this.typeByMembers(shape) ?? (fields.size > 0 ? 'record' : this.typeByOtherUses(shape));
    if (type === 'date') return { kind: 'date' };
    if (type === 'record') return this.record(shape);
    if (type !== 'list') return type === undefined && blank ? blank : this.primitives(shape, type);
    uses.add('as a list');
    const mayBeEmpty = this.caution === CAUTION.none && this.isTested(shape);
    return { kind: 'list', item: this.guess(shape.field('0'), EMPTY), mayBeEmpty };
  }

  record({ fields }: Shape): Guess {
    // A key that is itself a guess has been looked up, and need not be found.
    const isNeeded = (key: string, field: Shape): boolean =>
      isSample(key) ? field.fields.size > 0 : !field.isOffered || !field.isBlank;
    const read = [...fields].filter(([key, field]) => isNeeded(key, field));
    return { kind: 'record', fields: new Map(read.map(([key, field]) => [key, this.guess(field)])) };
  }

  /** The fields of an error that make a difference: any other may as well be missing. */
  error({ fields }: Shape): Guess {
    const read = [...fields].filter(([key, field]) => field.fields.size > 0 || this.hints.equals(key).length > 0);
    return { kind: 'record', fields: new Map(read.map(([key, field]) => [key, this.guess(field)])) };
  }

  /** An event's payload, as its type is declared. Undefined unless that is known, and covers all that is read. */
  declaredPayload(type: string, shape: Shape): Guess | undefined {
    const declared = this.hints.payloadOf(type);
    if (!declared) return undefined;
    const wanted = [...declared].filter(([key, { isOptional }]) => !isOptional || shape.fields.has(key));
    const fields = wanted.map(([key, field]) => [key, this.primitives(shape.field(key), field.type)] as const);
    return { kind: 'record', fields: new Map(fields) };
  }

  /** It does not depend on what runs have shown. */
  sampleByName(name: string): Primitive {
    return this.candidates(new Shape(name), this.hints.declared(name))[0];
  }

  either(first: boolean, second: boolean): Guess {
    return this.caution === CAUTION.none ? values(first, second) : values(first);
  }

  private isTested({ names }: Shape): boolean {
    return [...names].some((name) => this.hints.isTested(name));
  }

  private declared({ names }: Shape): Declared | undefined {
    return [...names].map((name) => this.hints.declared(name)).find(Boolean);
  }

  /** The built-in type that has all the members that have been asked for. A field may have the name of a method. */
  private typeByMembers(shape: Shape): Declared | 'date' | undefined {
    const members = [...shape.fields].filter(([key]) => key !== '0');
    const fits = (prototype: object): boolean =>
      members.every(([key, { result }]) => key in prototype && (key === 'length' || result));
    if (shape.uses.has('as a list') || (shape.fields.has('0') && members.length === 0)) return 'list';
    if (members.length === 0) return undefined;
    if (fits(Array.prototype)) {
      const isList = Array.isArray(shape.replaces) || this.declared(shape) === 'list' || shape.fields.has('0');
      return isList || !fits(String.prototype) ? 'list' : 'string';
    }
    if (fits(String.prototype)) return 'string';
    return fits(Number.prototype) ? 'number' : fits(Date.prototype) ? 'date' : undefined;
  }

  private typeByOtherUses(shape: Shape): Declared | 'record' | undefined {
    const { uses, replaces, names } = shape;
    if (uses.has('spread')) return 'record';
    const declared = this.declared(shape);
    if (declared) return declared;
    if (Array.isArray(replaces)) return 'list';
    const [compared] = [...names].flatMap((name) => [...this.hints.equals(name), ...this.hints.bounds(name)]);
    const like = replaces ?? compared;
    if (like !== undefined) return typeof like === 'object' ? 'record' : (typeof like as Declared);
    return uses.has('as a number') ? 'number' : undefined;
  }

  private primitives(shape: Shape, type: Declared | undefined): Guess {
    const all = this.candidates(shape, type);
    return values(...all.slice(0, this.caution === CAUTION.none ? MOST_VALUES : 1));
  }

  private candidates(shape: Shape, type: Declared | undefined): Primitive[] {
    if (typeof type === 'object') return [...type];
    const names = [...shape.names];
    const samples = SAMPLES.flatMap(([pattern, sample]) => (names.some((name) => pattern.test(name)) ? sample : []));
    // What is neither used nor kept has been tested, or passed on.
    const isFlag = shape.isBlank && this.isTested(shape);
    const otherwise = isFlag ? 'boolean' : this.caution === CAUTION.numbers ? 'number' : 'string';
    const kind = type ?? (samples.length > 0 ? typeof samples[0] : otherwise);
    if (kind === 'boolean') return [this.flag, !this.flag];
    const equals = [...new Set(names.flatMap((name) => this.hints.equals(name)))].filter((it) => typeof it === kind);
    const sample = samples.find((it) => typeof it === kind);
    if (kind === 'number') {
      const bounds = names.flatMap((name) => this.hints.bounds(name)).flatMap((bound) => [bound + 1, bound - 1]);
      const near = bounds.map((bound) => (bounds.includes(-1) ? Math.max(0, bound) : bound));
      return [...new Set([...equals, sample ?? 1, ...near])];
    }
    const soughtBy = (method: string): string[] =>
      derivedFrom(shape).flatMap(({ fields }) => [...(fields.get(method)?.texts ?? [])]);
    const [starts, parts, ends] = ['startsWith', 'includes', 'endsWith'].map(soughtBy);
    const lengths = names.flatMap((name) => [`${name}.length`, `${name}.trim().length`]);
    const [exact] = lengths.flatMap((length) => this.hints.equals(length)).filter(Boolean);
    const least = Math.max(0, ...lengths.flatMap((length) => this.hints.bounds(length)).filter((bound) => bound < 30));
    const usual = typeof exact === 'number' ? '1'.repeat(exact % 100) : String(sample ?? TEXT).padEnd(least + 1, 's');
    const whole = [usual, ...parts.filter((part) => !usual.includes(part)).map((part) => part + TEXT)].join('');
    const holding = (starts.length > 0 ? starts : ['']).map((start) => start + whole + (ends[0] ?? ''));
    const other = this.isTested(shape) || (parts.length > 0 && whole === usual) ? [''] : [];
    return [...new Set([...equals, ...holding, usual, ...other])];
  }
}
