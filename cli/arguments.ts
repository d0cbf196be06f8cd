import { InvalidArgumentError, Option } from 'commander';
import { InputError, readJson } from '../harness/base/index.ts';
import type { Params } from '../harness/index.ts';
import { examplesOf } from '../harness/run/index.ts';
import type { Shard } from '../harness/search/index.ts';
import { parseShard } from './shard.ts';

export function integer(text: string): number {
  if (!/^-?\d+$/.test(text) || !Number.isSafeInteger(Number(text)))
    throw new InvalidArgumentError('Expected a whole number.');
  return Number(text);
}

export function positiveInteger(text: string): number {
  if (integer(text) < 1) throw new InvalidArgumentError('Expected a whole number of at least 1.');
  return Number(text);
}

export function wholeNumber(text: string): number {
  if (integer(text) < 0) throw new InvalidArgumentError('Expected a whole number of at least 0.');
  return Number(text);
}

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

/** Milliseconds, from `90s`, `10m` or `1.5h`. */
export function duration(text: string): number {
  const [, amount, unit] = /^(\d+(?:\.\d+)?)(ms|s|m|h)$/.exec(text) ?? [];
  if (!(Number(amount) > 0)) throw new InvalidArgumentError('Expected a time with its unit, such as 30s, 10m or 2h.');
  return Number(amount) * UNIT_MS[unit];
}

export function shard(text: string): Shard {
  const parsed = parseShard(text);
  if (!parsed) throw new InvalidArgumentError('Expected i/n with i from 1 to n, such as 2/4.');
  return parsed;
}

export const engineOption = (): Option =>
  new Option('--engine <engine>', 'xstate runs every node on stock actors').choices(['tables', 'xstate']);

export const paramOption = (): Option =>
  new Option('--param <name=value>', 'fix a parameter; the value is JSON or plain text (repeatable)').argParser(
    (text: string, earlier: string[] | undefined) => {
      if (!/^[^=]+=/.test(text)) throw new InvalidArgumentError('Expected name=value, such as holders=3.');
      return [...(earlier ?? []), text];
    },
  );

export const paramsFileOption = (): Option => new Option('--params <file>', 'fix parameters from a JSON file');

export interface ParamFlags {
  readonly param?: readonly string[];
  readonly params?: string;
}

function parseValue(text: string, declared: unknown): unknown {
  if (examplesOf(declared).every((example) => typeof example === 'string')) return text;
  try {
    return JSON.parse(text) as unknown;
  } catch {
    return text;
  }
}

/** The parameters that `--params` and `--param` give. `declared` tells which of them are text. */
export function readParams({ param = [], params }: ParamFlags, declared: Params): Params {
  const fromFile = params === undefined ? {} : readJson(params, 'parameter file');
  if (typeof fromFile !== 'object' || fromFile === null || Array.isArray(fromFile)) {
    throw new InputError(`The parameter file ${params} must hold one JSON object, such as { "holders": 3 }.`);
  }
  const fromFlags = param.map((text): [string, unknown] => {
    const name = text.slice(0, text.indexOf('='));
    return [name, parseValue(text.slice(name.length + 1), declared[name])];
  });
  return { ...fromFile, ...Object.fromEntries(fromFlags) };
}
