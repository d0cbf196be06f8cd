import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/cli.ts';

const read = (file: string) => readFileSync(join(ROOT, 'harness', file), 'utf8');

/** The text of the file that declares a name, which `file` may only pass on. */
function sourceOf(name: string, file: string): string {
  const origin = new RegExp(String.raw`^import {[^}]*\b${name}\b[^}]*} from '(\..*)'`, 'm').exec(read(file))?.[1];
  return origin && read(file).includes(`export { ${name} };`) ? read(join(dirname(file), origin)) : read(file);
}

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
    return !documented.test(sourceOf(name, file));
  });
  expect(exported.length).toBeGreaterThan(100);
  expect(lacking).toEqual([]);
});
