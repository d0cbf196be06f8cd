import type { Look } from '../data.ts';
import { type Child, h, svg } from './dom.ts';
import type { Run } from './run.ts';
import { arrow, mark } from './shapes.ts';
import { isDrawn } from './view.ts';

const ARROWS: Record<Look, string> = {
  plain: 'message',
  promise: 'promise',
  delay: 'delayed',
  duplicate: 'duplicate',
  drop: 'dropped',
  partition: 'partitioned',
  lost: 'lost',
  unsent: 'never sent',
  pending: 'undelivered',
};
const MARKS = {
  timer: 'timer',
  promise: 'result',
  workload: 'workload',
  missed: 'missed',
  detector: 'detector',
  platform: 'platform',
};

function entry(text: string | undefined, width: number, sample: Child): Child {
  return h('span', '', svg('svg', { width, height: 18, 'aria-hidden': 'true' }, sample), text);
}

/** Explains the marks that this run has, and the keys. */
export function legend(run: Run): HTMLElement {
  const { messages, steps, moments, spans } = run.data;
  const looks = new Set(messages.filter(isDrawn).map(({ look }) => look));
  const kinds = new Set<string>([...steps, ...moments].map(({ kind }) => kind));
  const bands = new Map(spans.map(({ fault, condition }) => [fault.kind, condition]));
  const key = (text: string): Child => h('kbd', '', text);
  return h(
    'footer',
    'legend',
    (Object.keys(ARROWS) as Look[])
      .filter((look) => looks.has(look))
      .map((look) => entry(ARROWS[look], 42, svg('g', `arrow ${look}`, arrow(look, { x: 1, y: 9 }, { x: 36, y: 9 })))),
    [...bands].map(([kind, condition]) =>
      entry(condition, 18, svg('rect', { class: `band ${kind}`, x: 1, y: 1, width: 16, height: 16, rx: 4 })),
    ),
    Object.entries(MARKS).map(([kind, text]) => kinds.has(kind) && entry(text, 16, mark(kind, { x: 8, y: 9 }))),
    h('span', 'keys', key('←'), key('→'), 'step', run.data.faults.length > 0 && [key('f'), 'next fault']),
  );
}
