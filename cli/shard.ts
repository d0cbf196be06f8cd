import { parseArgs } from 'node:util';
import { DEFAULT_OUT } from '../harness/base/index.ts';
import type { Shard } from '../harness/search/index.ts';

export function parseShard(text: string): Shard | undefined {
  const [, index, count] = (/^(\d+)\/(\d+)$/.exec(text) ?? []).map(Number);
  return index >= 1 && index <= count ? [index, count] : undefined;
}

interface StartingShard {
  readonly shard: Shard;
  readonly out: string;
  /** The words that may name its scenario. */
  readonly targets: readonly string[];
}

/** The shard that a command line starts. It is read leniently, because one with a bad option has failed too. */
export function startingShard(args: string[]): StartingShard | undefined {
  const options = {
    shard: { type: 'string' },
    out: { type: 'string' },
    help: { type: 'boolean', short: 'h' },
  } as const;
  const { values, positionals } = parseArgs({ args, options, strict: false });
  const [command, ...targets] = positionals;
  const shard = parseShard(String(values.shard));
  if (command !== 'check' || !shard || values.help) return undefined;
  return { shard, out: typeof values.out === 'string' ? values.out : DEFAULT_OUT, targets };
}
