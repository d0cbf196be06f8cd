import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { duration, readParams } from '../../cli/arguments.ts';
import { scratch } from '../support/cli.ts';

test('a --param is JSON or text, as the scenario declares it, and wins over the file', () => {
  const params = join(scratch(), 'params.json');
  writeFileSync(params, '{ "size": 1, "kept": true }');
  const param = ['size=3', 'label=7', 'list=[1,2]', 'formula=a=b'];
  expect(readParams({ param, params }, { size: fc.nat(), label: 'x', list: [], formula: null })).toEqual({
    size: 3,
    kept: true,
    label: '7',
    list: [1, 2],
    formula: 'a=b',
  });
});

test('a parameter file reads the same with a byte-order mark, CRLF or blank lines', () => {
  const params = join(scratch(), 'params.json');
  const values = fc.dictionary(
    fc.string({ unit: 'grapheme' }),
    fc.oneof(fc.integer(), fc.string({ unit: 'grapheme' })),
    { noNullPrototype: true },
  );
  fc.assert(
    fc.property(
      values,
      fc.constantFrom('', '\uFEFF'),
      fc.constantFrom('\n', '\r\n', '\r\n\r\n'),
      (given, mark, newline) => {
        writeFileSync(params, `${mark}\n${JSON.stringify(given, undefined, 2)}\n`.replaceAll('\n', newline));
        expect(readParams({ params }, {})).toEqual(given);
      },
    ),
    { seed: 1 },
  );
});

test('durations have units', () => {
  expect(['250ms', '30s', '10m', '1.5h'].map(duration)).toEqual([250, 30_000, 600_000, 5_400_000]);
});
