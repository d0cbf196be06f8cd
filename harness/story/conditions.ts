// What a schedule settles besides its faults, in words.

import { ms, ordinal, some } from '../base/text.ts';
import { describeMessage } from '../faults/on-message.ts';
import type { PinnedDraw, PinnedLatency, Schedule } from '../model/schedule.ts';

/** A sentence, or a title over a list. */
export interface Condition {
  readonly title: string;
  readonly lines: readonly string[];
}

function describeLatency(pinned: PinnedLatency): string {
  return `${describeMessage(pinned)} is as ${pinned.latency === 'min' ? 'fast' : 'slow'} as its link allows`;
}

/** Those of one node that have one value share a line. */
function drawLines(draws: readonly PinnedDraw[]): string[] {
  const groups = new Map<string, PinnedDraw[]>();
  for (const draw of draws) {
    const key = `${draw.value} ${draw.node}`;
    groups.set(key, [...(groups.get(key) ?? []), draw]);
  }
  return [...groups.values()].map((group) => {
    const [{ node, value }] = group;
    const places = group.map(({ nth }) => ordinal(nth)).join(', ');
    return `the ${places} of ${node} ${group.length > 1 ? 'are' : 'is'} ${value.toFixed(4)}`;
  });
}

function tiesText({ ties, tiesAt }: Schedule): string | undefined {
  if (ties !== undefined) return 'Things that are due at one instant come in another order than they were queued.';
  const instants = tiesAt?.map(({ at }) => ms(at));
  return instants && `What is due at ${some(instants, 4)} comes in another order than it was queued.`;
}

/** Of the `undeclared` timing, it lists `most` lines. */
export function conditionsOf(schedule: Schedule, undeclared: readonly string[], most: number): Condition[] {
  const unlisted = undeclared.length - most;
  const follows =
    schedule.follow === undefined ? undefined : 'The run goes on past the horizon, for a timer that was waiting.';
  const sentences = [tiesText(schedule), follows].filter((title) => title !== undefined);
  const lists = [
    { title: 'Timing, within the declared latency:', lines: schedule.latencies?.map(describeLatency) ?? [] },
    {
      title: 'Timing that the scenario does not declare:',
      lines: [...undeclared.slice(0, most), ...(unlisted > 0 ? [`… and ${unlisted} more`] : [])],
    },
    // A fixed order pins only what `choose` picks, which its steps tell.
    { title: 'Random numbers that were steered:', lines: drawLines(schedule.order ? [] : (schedule.draws ?? [])) },
  ];
  return [...lists.filter(({ lines }) => lines.length > 0), ...sentences.map((title) => ({ title, lines: [] }))];
}
