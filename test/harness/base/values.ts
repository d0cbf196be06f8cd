// Generated values of every kind.

import fc from 'fast-check';

export class Point {
  constructor(public at: unknown) {}
}
export class Tally extends Map {}

// Few choices, so that two values are often equal or nearly so.
const small = fc.constantFrom(0, 1);
const name = fc.constantFrom('a', 'b', '1', '1,', '"');
const primitive = fc.oneof(small, name, fc.constantFrom(-0, NaN, 1n, true, null, undefined, 'null'));
const bytes = fc.array(small, { maxLength: 2 });

/** What a model may hold: arrays, records, maps, sets, dates and bytes. With `extra`, those leaves and classes too. */
function valuesOf(extra: fc.Arbitrary<unknown>[]): fc.Arbitrary<unknown> {
  return fc.letrec((tie) => {
    const list = fc.array(tie('value'), { maxLength: 2 });
    const pairs = fc.array(fc.tuple(tie('value'), tie('value')), { maxLength: 2 });
    const containers = [
      list,
      fc.dictionary(name, tie('value'), { maxKeys: 2, noNullPrototype: true }),
      list.map((items) => new Set(items)),
      pairs.map((entries) => new Map(entries)),
    ];
    const instances = [tie('value').map((at) => new Point(at)), pairs.map((entries) => new Tally(entries))];
    const leaf = fc.oneof(
      primitive,
      primitive,
      small.map((time) => new Date(time)),
      bytes.map((all) => Uint8Array.from(all)),
      ...extra,
    );
    return { value: fc.oneof({ maxDepth: 3 }, leaf, ...containers, ...(extra.length > 0 ? instances : [])) };
  }).value;
}

export const modelData = valuesOf([]);

export const anyData = valuesOf([
  bytes.map((all) => Buffer.from(all)),
  bytes.map((all) => Float64Array.from(all)),
  bytes.map((all) => Uint8Array.from(all).buffer),
  bytes.map((all) => new DataView(Uint8Array.from(all).buffer)),
  fc.tuple(name, fc.constantFrom('', 'g')).map(([source, flags]) => new RegExp(source, flags)),
  fc.tuple(name, fc.constantFrom(Error, TypeError)).map(([message, Type]) => new Type(message)),
]);
