import { readFile } from 'node:fs/promises';
import { format } from 'prettier';
import { expect, test } from 'vitest';
import { and, not, setup } from 'xstate';
import { protocolPages, withCharts } from '../../docs/charts.ts';
import { mermaidOf } from '../../docs/mermaid.ts';

test.each(await protocolPages())('%s shows the machines as they are', async (file) => {
  const page = await readFile(file, 'utf8');
  expect(page, 'Run `npm run docs:charts`.').toBe(await withCharts(page));
});

test('a stale block is redrawn, once and for all, in a form that prettier keeps', async () => {
  const page = await withCharts('# Lease\n\n<!-- chart: lease/holder -->\nold\n<!-- /chart -->\n\nText.\n');
  expect(page).toContain('s_idle --> s_watching : WATCH');
  expect(page).not.toContain('\nold\n');
  expect(await withCharts(page)).toBe(page);
  expect(await format(page, { parser: 'markdown' })).toBe(page);
});

test.each([
  ['<!-- chart: lease/terms -->\n<!-- /chart -->', 'exports no machine "terms"'],
  ['<!-- chart: lease/holder -->\nText.\n<!-- chart: lease/grantor -->\n<!-- /chart -->', 'lease/holder --> has no'],
])('a faulty block is refused: %j', async (page, message) => {
  await expect(withCharts(page)).rejects.toThrow(message);
});

test('nested and parallel states, guards, delays and inner transitions are drawn', () => {
  const machine = setup({
    guards: { ready: () => true, late: () => true },
    actions: { count: () => {} },
    delays: { patience: 5 },
  }).createMachine({
    initial: 'idle',
    on: { RESET: '.idle' },
    states: {
      idle: {
        on: { GO: [{ guard: and(['ready', not('late')]), target: 'busy' }, { actions: 'count' }], 'A:B': 'busy' },
      },
      busy: {
        type: 'parallel',
        onDone: 'idle',
        states: {
          work: { initial: 'on', states: { on: { after: { patience: 'off' } }, off: { type: 'final' } } },
          watch: {},
        },
      },
    },
  });
  expect(mermaidOf(machine)).toBe(`stateDiagram-v2
  state "idle" as s_idle
  s_idle : GO [else] / count
  state "busy" as s_busy {
    state "work" as s_busy_work {
      state "on" as s_busy_work_on
      state "off" as s_busy_work_off
      [*] --> s_busy_work_on
      s_busy_work_off --> [*]
    }
    --
    state "watch" as s_busy_watch
  }
  [*] --> s_idle
  state "in any state" as any_state
  any_state --> s_idle : RESET
  s_idle --> s_busy : GO [ready and not late]<br>A#58;B
  s_busy --> s_idle : done
  s_busy_work_on --> s_busy_work_off : after patience`);
});
