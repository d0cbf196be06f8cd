import { join } from 'node:path';
import { run } from 'statequake';
import { expect, test } from 'vitest';
import { parseRtt } from '../../../properties/overlay/rtt-file.ts';
import { roundTrip } from '../../../machines/overlay/index.ts';
import { overlay } from '../../../properties/overlay/scenario.ts';
import { scratch, writeFiles } from '../../support/cli.ts';

const MS = [
  [0, 12.5, 130],
  [12.5, 0, 41],
  [130, 41, 0],
];

test.each([
  ['tabs', '0\t12.5\t130\n12.5\t0\t41\n130\t41\t0\n'],
  ['a BOM, CRLF, blank lines and trailing tabs', '\uFEFF0\t12.5\t130\t\r\n\r\n12.5\t0\t41\t\r\n130\t41\t0\t\r\n\r\n'],
  ['semicolons and decimal commas', 'sep=;\n0;12,5;130\n12,5;0;41\n130;41;0'],
  ['a title and a comment', 'Round trips\n# in ms\n0, 12.5, 130\n12.5, 0, 41\n130, 41, 0'],
  ['an empty diagonal', ',12.5,130\n12.5,,41\n130,41,\n'],
  ['a gap in the first cell', '#N/A,12.5,130\n12.5,0,41\n130,41,0\n'],
  ['a numbered data frame', ',0,1,2\n0,0,12.5,130\n1,12.5,0,41\n2,130,41,0\n'],
  ['one triangle', '0,12.5,130\n0,0,41\nNA,0,0\n'],
  ['two directions that differ', '0,10,130\n15,0,41\n130,41,0\n'],
])('a matrix with %s reads as the clean one', (_, text) => {
  expect(parseRtt(text, 'f')).toMatchObject({ ms: MS, unmeasured: 0 });
});

test.each([
  ['both ways', 'host,a,b,c\na,0,12.5,130\nb,12.5,0,41\nc,130,41,0'],
  ['both ways, without a corner', '"a","b","c"\n"a",0,12.5,130\n"b",12.5,0,41\n"c",130,41,0'],
  ['both ways, with an empty corner', ',A,B,C\na,0,12.5,130\nb,12.5,0,41\nc,130,41,0'],
  ['across', 'a,b,c\n0,12.5,130\n12.5,0,41\n130,41,0'],
  ['down', 'a,0,12.5,130\nb,12.5,0,41\nc,130,41,0'],
])('host names may run %s', (_, text) => {
  expect(parseRtt(text, 'f')).toMatchObject({ names: ['a', 'b', 'c'], ms: MS });
});

test('seconds must be declared, and a pair that is zero both ways takes the median', () => {
  const text = '0\t0.25\t0\n0.25\t0\t0.75\n0\t0.75\t0\n';
  expect(() => parseRtt(text, 'f')).toThrow('--param rttUnit=s or --param rttUnit=ms');
  expect(parseRtt(text, 'f', 's')).toMatchObject({
    ms: [
      [0, 250, 500],
      [250, 0, 750],
      [500, 750, 0],
    ],
    unmeasured: 1,
  });
});

test.each([
  ['', 'has no matrix'],
  ['0 1\n1 0', 'Separate the values'],
  ['0,5,6\n5,0,7', 'line 1: there are 3 values, but 2 rows'],
  ['0,5\n-5,0', 'line 2: "-5" is not a round-trip time'],
  ['0,5\nslow,0', 'line 2: "slow" is not a round-trip time'],
  ['0;1,234\n1,234;0', 'line 1: "1,234" is ambiguous'],
  ['0;1,5\n1.234;0', 'line 2: "1.234" is ambiguous'],
  ['0,0\n0,0', 'no round-trip time above 0'],
  ['0,900000\n5,0', 'line 1: 900000 is over 120 s'],
  [',a,b\nb,0,5\na,5,0', 'line 2: the row is named "b" but its column "a"'],
  ['a,a\n0,5\n5,0', 'name each of its 2 hosts once'],
])('%j is refused', (text, message) => {
  expect(() => parseRtt(text, 'f')).toThrow(message);
});

test('the parameter rtt sets the round trips of a run', async () => {
  const folder = scratch();
  writeFiles(folder, { 'rtt.csv': '0,77,77\n77,0,77\n77,77,0\n' });
  const rtt = join(folder, 'rtt.csv');
  const { world, verdict } = await run(overlay, { params: { rtt, relays: 2 } });
  expect([verdict, roundTrip(world.nodes.A.context.config.rtt, 'A', 'root')]).toEqual(['holds', 77]);
  await expect(run(overlay, { params: { rtt, relays: 3 } })).rejects.toThrow('Use at most 2 relays');
});
