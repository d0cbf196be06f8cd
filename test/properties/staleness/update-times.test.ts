import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseUpdateTimes, readUpdateTimes } from '../../../properties/staleness/update-times.ts';
import { scratchFile } from './scratch.ts';

const gapsIn = (text: string, format = {}) => readUpdateTimes(scratchFile(text), format).gaps;

test.each([
  ['plain numbers', '0\n90\n3690\n'],
  ['a BOM, CRLF, blank lines and comments', '\uFEFF# edits\r\n\r\n0\r\n 90 \r\n\r\n3690'],
  ['a title and a heading', 'Edits of 2024\n\ntime\n0\n90\n3690\n'],
  ['the newest first', '3690\n90\n0\n'],
  ['Unix times beside ids', 'id,timestamp\n1,1700000000\n2,1700000090\n3,1700003690\n'],
  ['semicolons and decimal commas', 'who;time\na;0,5\nb;90,5\n;\nc;3690,5\n'],
  ['tabs', 'rev\twhen\n7\t2024-01-31 23:00\n8\t2024-01-31 23:01:30\n9\t2024-02-01 00:01:30\n'],
  ['bars', 'a|0,5\nb|90,5\nc|3690,5\n'],
  ['zones', '2024-01-31T12:00:00Z\n2024-01-31 13:01:30 +0100\n"2024/1/31 8:01:30.000-05:00"\n'],
  ['dates and clocks apart', 'date,time\n2024-01-31,12:00\n2024-01-31,12:01:30\n2024-01-31,13:01:30\n'],
  [
    'a column between date and clock',
    'date,who,time\n2024-01-31,a,12:00\n2024-01-31,b,12:01:30\n2024-01-31,c,13:01:30\n',
  ],
  ['the clock before the date', 'Time,Date\n12:00,2024-01-31\n12:01:30,2024-01-31\n13:01:30,2024-01-31\n'],
  ['quotes everywhere', '"who","time"\n"a","0"\n"b","90"\n"c","3690"\n'],
  ['a spreadsheet error in another column', 'id,time\n#REF!,0\n2,90\n3,3690\n'],
  ['a semicolon in a remark', 'time,remark\n0,a\n90,b\n3690,c; d\n'],
])('a file with %s is read', (_, text) => {
  expect(gapsIn(text, { unit: 'second' })).toEqual([90, 3600]);
});

const SERIAL = "a spreadsheet's serial dates";

// Each has a gap of 6 hours and then one of 36.
test.each([
  ['45352.25\n45352.5\n45354\n', SERIAL],
  ['45352,25\n45352,5\n45354\n', SERIAL],
  ['Datum\r\n45352,5\r\n45352,75\r\n45354,25\r\n', SERIAL],
  ['id;time\n1;45.352,25\n2;45.352,50\n3;45.354,00\n', SERIAL],
  ['day\n"45,352.25"\n"45,352.50"\n"45,354.00"\n', SERIAL],
  ['43890.25\n43890.5\n43892\n', SERIAL], // The same days, counted from 1904.
  ['1709280000\n1709301600\n1709431200\n', 'Unix seconds'],
  ['seconds since epoch\n1709280000\n1709301600\n1709431200\n', 'Unix seconds'],
  ['timestamp,ms\n1709280000,7\n1709301600,9\n1709431200,8\n', 'Unix seconds'],
  ['1709280000000\n1709301600000\n1709431200000\n', 'Unix milliseconds'],
  ['1709280000000000\n1709301600000000\n1709431200000000\n', 'Unix microseconds'],
  ['1709280000000000000\n1709301600000000000\n1709431200000000000\n', 'Unix nanoseconds'],
  ['20240229180000\n20240301000000\n20240302120000\n', 'dates'],
  ['2024022918\n2024030100\n2024030212\n', 'dates'],
  ['date,clock\n20240229,18:00\n20240301,0:00\n20240302,12:00\n', 'dates'],
  ['Elapsed (h)\n0,5\n6,5\n42,5\n', 'hours'],
  ['minutes since start\n0\n360\n2520\n', 'minutes'],
  ['id,timeMs\n1,0\n2,21600000\n3,151200000\n', 'milliseconds'],
])('%j is read as %s', (text, readAs) => {
  expect(parseUpdateTimes(text)).toEqual({ gaps: [expect.closeTo(21_600, 4), expect.closeTo(129_600, 4)], readAs });
});

test('a serial date takes its time of day from the next column', () => {
  const { gaps } = parseUpdateTimes('date,clock\n45352,06:00\n45352,18:00\n45353,00:00\n');
  expect(gaps).toEqual([12 * 3600, 6 * 3600]);
});

test('serial dates without a time of day are read under a heading that names a date', () => {
  expect(parseUpdateTimes('Date\n45352\n45354\n')).toEqual({ gaps: [172_800], readAs: SERIAL });
});

test('a unit that is given wins, and the reading says what speaks against it', () => {
  const readAs = `seconds, though they look like ${SERIAL}`;
  expect(parseUpdateTimes('45352\n45354\n', { unit: 'second' })).toEqual({ gaps: [2], readAs });
  expect(parseUpdateTimes('hours\n1\n3\n', { unit: 'second' }).readAs).toBe('seconds, though they look like hours');
});

test('naming the column does not cut off what follows a decimal comma', () => {
  expect(gapsIn('time\n45352,25\n45353,75\n', { column: 'time' })).toEqual([129_600]);
  expect(() => gapsIn('id,time\n1,45352,25\n2,45353,75\n', { column: 'time' })).toThrow('has more values');
});

test('a column and a unit can be given', () => {
  expect(gapsIn('a,b\n1,0\n2,1.5\n', { column: 'B', unit: 'hour' })).toEqual([5400]);
  expect(gapsIn('1,1700000000000\n2,1700000002000\n', { column: '2', unit: 'millisecond' })).toEqual([2]);
});

test('a file that has changed is read again', () => {
  const file = scratchFile('0\n5\n');
  expect(readUpdateTimes(file, { unit: 'second' }).gaps).toEqual([5]);
  writeFileSync(file, '0\n5\n7\n');
  expect(readUpdateTimes(file, { unit: 'second' }).gaps).toEqual([5, 2]);
});

test.each([
  ['', 'It has no times'],
  ['time,note\nn/a,a\n1,b\n2,c\n', 'Line 2: "n/a" is not a time'],
  ['id,time\n1,\n2,5\n3,9\n', 'Line 2: "" is not a time'],
  ['5\n5\n', 'at least two different times'],
  ['time\n1\n\nsoon\n', 'Line 4: "soon" is not a time'],
  ['01/02/2024\n03/02/2024\n', 'Line 1: "01/02/2024" is not a time. Write a number like 1234.5, or a date like'],
  ['2024-02-28\n2024-02-30\n', 'Line 2: "2024-02-30" is not a time'],
  ['2024-02-28\n17\n', 'Line 2: "17" mixes dates with plain numbers'],
  ['1,5\n2,5\n', 'Line 1 has several values that could be the time: "1", "5"'],
  ['time\n0\n"1,234"\n', 'Line 3: the comma in "1,234" could mark thousands or decimals'],
  ['time\n0\n90\n3690\n', 'from 0 to 3690, could count seconds, days or any other unit. Add their unit'],
  ['1700000000\n1700000002000\n', 'could count seconds, days'],
  ['638448480000000000\n638448696000000000\n', 'could count seconds, days'],
  ['seconds\n45352\n45354\n', `look like ${SERIAL}, but their heading says seconds`],
  ['Time since start [s]\n40000.5\n41000\n', `look like ${SERIAL}, but their heading says seconds`],
  ['uptime_ms\n900000000\n900005000\n', 'look like Unix seconds, but their heading says milliseconds'],
  ['monotonic_ns\n1200000000000\n1200005000000\n', 'look like Unix milliseconds, but their heading says nanoseconds'],
  ['elapsed\n36000.12\n40080.3\n', '"elapsed" is no heading for dates'],
  ['time\n36005\n43080\n', 'whole numbers of this size may as well count seconds'],
  ['date\n33000.5\n33003\n', 'could count seconds, days'],
  ['45352,25\n45353,75\n', 'put the heading "time" above a single column'],
  ['1.70928E+12\n1.7093E+12\n', 'A spreadsheet has rounded its times'],
  ['seconds\n999\n1.234\n1.234.567\n', 'The point in "1.234" could mark thousands or decimals'],
  ['who,time\na,1\nb,\nc,2\n', 'Line 3: "" is not a time'],
])('%j is refused', (text, message) => {
  expect(() => parseUpdateTimes(text)).toThrow(message);
});
