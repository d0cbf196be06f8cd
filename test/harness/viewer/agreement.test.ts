// The page must say what `replay` says, and end as the run's own world does.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { progress, prove, replay, run, scheduleArbitrary } from 'statequake';
import { describe, expect, test } from 'vitest';
import { createMachine } from 'xstate';
import paxos from '../../../examples/paxos.ts';
import { traced } from '../../../harness/base/plain.ts';
import { collect } from '../../../harness/viewer/collect.ts';
import { Run } from '../../../harness/viewer/page/run.ts';
import { catalogue } from '../../../properties/index.ts';
import { to, toy } from '../../support/toys.ts';
import { chromiumPath } from './browser.ts';
import { usePages } from './pages.ts';

const SCHEDULES = join(import.meta.dirname, '../../schedules');
const EXAMPLES = join(import.meta.dirname, '../../../examples');
const saved = readdirSync(SCHEDULES, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.json'));
const examples = readdirSync(EXAMPLES).filter((name) => /^[\w-]+\.ts$/.test(name));

/** Schedules that show the bugs of some examples. The others get the most faults of a few random schedules. */
const BUGS = {
  'autosave.ts': { seed: 630942404, jitter: 'links', workloadTimes: [690, 1000] },
  'checkout.ts': { faults: [{ kind: 'drop', from: 'api', to: 'tab', type: 'answer to POST /charges', nth: 1 }] },
  'chat.ts': {
    seed: 698141011,
    workloadTimes: [5, 2000],
    faults: [{ kind: 'disconnect', node: 'ada', at: { node: 'server', handles: 'SAY', nth: 1 }, peerNoticed: 510 }],
  },
  'offline-queue.ts': {
    workloadTimes: [0, 0],
    faults: [{ kind: 'crash', node: 'tab', at: { enters: 'sending', nth: 1 }, sends: 0, downFor: 10 }],
  },
};

/** Without the marks of layout, in which a terminal and a page differ. */
const squeeze = (text) => text.replace(/[\s|;]/g, '');

/** Runs in the page. It scrolls through the diagram, since only the rows on screen are there. */
function readPage() {
  const diagram = document.querySelector('.diagram');
  const rows = new Map();
  for (let top = 0; top < diagram.scrollHeight; top += diagram.clientHeight - 60) {
    diagram.scrollTop = top;
    diagram.dispatchEvent(new Event('scroll'));
    for (const row of document.querySelectorAll('.row:has(.told)')) {
      const at = Number(row.querySelector('time').textContent.replace(/[^\d.]/g, ''));
      rows.set(row.dataset.moment, `${at} ms ${row.querySelector('.told').textContent}`);
    }
  }
  const all = (selector) => [...document.querySelectorAll(selector)].map((one) => one.textContent);
  return {
    rows: [...rows.values()],
    verdict: all('h1, .detail, .frame'),
    faults: all('.causes ol li span:last-child'),
    conditions: all('.condition li'),
    state: all('.witnesses .witness').join(''),
  };
}

describe.skipIf(!chromiumPath)('the page agrees with the story', () => {
  const { writeData, open } = usePages();

  async function expectAgreement(result) {
    const { story, violation, world } = result;
    const data = JSON.parse(JSON.stringify(await collect(result, 'http://127.0.0.1/')));
    const shown = await (await open(`${await writeData(data)}#show=story`)).evaluate(readPage);
    const section = (title) => story.match(new RegExp(`^(?:${title}).*:\\n((?: .*\\n?)*)`, 'm'))?.[1] ?? '';

    // A story leaves out the steps past its 40th, and says how many.
    const [told, untold = '0'] = section('What led to it|What happened').split(/^ {2}… and ([\d,]+) steps? of less/m);
    let rest = squeeze(told);
    const others = shown.rows
      .map(squeeze)
      .filter((row) => !rest.startsWith(row) || void (rest = rest.slice(row.length)));
    expect(rest).toBe('');
    expect(others.length).toBe(Number(untold.replace(',', '')));

    expect(squeeze(shown.state)).toBe(squeeze(section('The state that broke it')));
    expect(squeeze(shown.faults.map((text, i) => `${i + 1}. ${text}`).join(''))).toBe(squeeze(section('Faults')));
    for (const text of violation ? shown.verdict : []) expect(squeeze(story)).toContain(squeeze(text));
    const conditions = ['Timing, within', 'Timing that', 'Random numbers'].map(section).join('').split('… and')[0];
    expect(squeeze(shown.conditions.join(''))).toContain(squeeze(conditions));

    const page = new Run(data);
    for (const node of Object.values(world.nodes)) {
      const state = page.state(page.actorsOf(node.id)[0], page.moments.at(-1));
      const isUp =
        state !== undefined &&
        !page.troubles(node.id, page.moments.at(-1)).some(({ condition }) => condition === 'down');
      expect([isUp, state?.outcome.value, state?.context], node.id).toEqual([
        node.up,
        node.value,
        traced(node.context),
      ]);
    }
    return shown;
  }

  test.each(saved)('on the saved schedule %s', async (name) => {
    const { rows } = await expectAgreement(await replay(join(SCHEDULES, name), { catalogue }));
    expect(rows.length).toBeGreaterThan(0);
  });

  test.each(examples)('on a run of the example %s', async (name) => {
    const { default: scenario } = await import(join(EXAMPLES, name));
    const drawn = fc.sample(scheduleArbitrary(scenario), { seed: 1, numRuns: 8 });
    const schedule = BUGS[name] ?? drawn.toSorted((a, b) => b.faults.length - a.faults.length)[0];
    const { rows, state } = await expectAgreement({ ...(await run(scenario, schedule, { trace: true })), scenario });
    expect(rows.length).toBeGreaterThan(0);
    expect(state === '' && name in BUGS, 'its bug does not show').toBe(false);
  });

  test('on a run that ends in a cycle', async () => {
    const bouncer = (other) =>
      createMachine({ entry: to(other, { type: 'GO' }), on: { GO: { actions: to(other, { type: 'GO' }) } } });
    const properties = [progress('it settles', { eventually: () => false, within: 200 })];
    const scenario = toy({ a: bouncer('b'), b: bouncer('a') }, { properties });
    const { rows } = await expectAgreement({ ...(await run(scenario, {}, { trace: true })), scenario });
    expect(rows.filter((row) => row.includes('↻'))).toHaveLength(1);
  });

  test('on a path that prove has found', async () => {
    const { schedule } = (await prove(paxos, { params: { bug: true }, timeouts: 0 })).violation;
    const { state } = await expectAgreement({ ...(await run(paxos, schedule, { trace: true })), scenario: paxos });
    expect(state).toMatch(/decided: 'p1'/);
  });
});
