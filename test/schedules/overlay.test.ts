import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replay, run } from 'statequake';
import { describe, expect, test } from 'vitest';
import { catalogue } from '../../properties/index.ts';
import { publishedOverlay } from '../../properties/overlay/scenario.ts';

const pathOf = (name: string) => join(import.meta.dirname, name);
const saved = (name: string) => JSON.parse(readFileSync(pathOf(name), 'utf8'));

function rerun(name: string, params: object) {
  const { schedule } = saved(name);
  return run(publishedOverlay, { ...schedule, params: { ...schedule.params, ...params } });
}

const DEFECTS = ['D3', 'D4', 'D9'];
const AMBIGUITIES = ['D1', 'D2', 'D5', 'D6', 'D7a', 'D8', 'D10'];

test.each([
  ...DEFECTS.map((id) => [id, 'defect']),
  ...AMBIGUITIES.map((id) => [id, 'ambiguity']),
  ['D12', 'beyond the model'],
])('%s replays without departing, and is of class %s', async (id, kind) => {
  const { violation, departure, skipped, report } = await replay(pathOf(`overlay/${id}.json`), { catalogue });
  expect([violation?.property, departure, skipped]).toEqual([saved(`overlay/${id}.json`).property, undefined, []]);
  expect(report).toMatch(new RegExp(`^Finding ${id} .*\\nClass: ${kind}\\.`, 'm'));
  expect(report.replaceAll(/\s+/g, ' ')).toContain('pseudocode, were not available');
});

test.each(AMBIGUITIES)('%s holds under the kind reading', async (id) => {
  expect((await rerun(`overlay/${id}.json`, { reading: 'kind' })).verdict).toBe('holds');
});

test.each(DEFECTS)('%s fails at the same moment under either reading', async (id) => {
  const { property, steps } = saved(`overlay/${id}.json`);
  for (const reading of ['kind', 'harsh']) {
    const { violation, story } = await rerun(`overlay/${id}.json`, { reading });
    expect([violation?.property, violation?.at]).toEqual([property, steps.at(-1)[0]]);
    expect(story).toContain('Class: defect');
  }
});

test('a failure that needed the harsh reading is not told as a defect, whichever property it breaks', async () => {
  const { violation, story } = await rerun('format-1/overlay-D4.json', { reading: 'harsh' });
  expect(violation?.property).toMatch(/^S5b/);
  expect(story).toMatch(/^Finding D1 .*\nClass: ambiguity/m);
});

// These were saved from machines with other states and contexts, so they depart. They must come to the same end.
describe.each([1, 2])('a file of format %i', (format) => {
  const names = readdirSync(pathOf(`format-${format}`)).filter((name) => name.startsWith('overlay-'));

  test.each(names)('%s opens whole, under the reading that it was saved with', async (name) => {
    const file = `format-${format}/${name}`;
    const { format: savedFormat, schedule, property, steps } = saved(file);
    const result = await replay(pathOf(file), { catalogue });
    expect([savedFormat, result.skipped]).toEqual([format, []]);
    expect(result.schedule).toMatchObject(schedule);
    expect(result.report).not.toContain('no longer has the parameter');
    // D7b is no finding: the thesis reserves the stream that its push takes.
    const end = name.includes('D7b') ? [undefined, undefined] : [property, steps.at(-1)[0]];
    expect([result.violation?.property, result.violation?.at]).toEqual(end);
  });
});
