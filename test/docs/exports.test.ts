import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';

const read = (file: string) => readFileSync(join(ROOT, 'harness', file), 'utf8');

test('every export of the library has TSDoc with an example', () => {
  const exported = [...read('index.ts').matchAll(/export (?:type )?{([^}]*)} from '(.*)'/g)].flatMap(
    ([, names, file]) =>
      names
        .split(',')
        .flatMap((name) => /(?:type )?(\w+)/.exec(name)?.[1] ?? [])
        .map((name) => ({ name, file })),
  );
  const lacking = exported.filter(({ name, file }) => {
    const documented = new RegExp(String.raw`@example(?:(?!\*/)[^])*\*/\n(//.*\n)?export (async )?\w+ ${name}\b`);
    return !documented.test(read(file));
  });
  expect(exported.length).toBeGreaterThan(100);
  expect(lacking).toEqual([]);
});
