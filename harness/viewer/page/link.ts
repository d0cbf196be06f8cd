// The part of the page's address after `#`, such as `step=42&node=h1&show=all&hide-type=PING`. Numbers count from 1.

import type { Moment, Run } from './run.ts';
import type { Choice } from './store.ts';

export function linkTo({ moment, filters, pinned, child }: Choice): string {
  const fields = new URLSearchParams([[moment.kind, String(moment.subject + 1)]]);
  if (pinned !== undefined) fields.append('node', pinned);
  if (child !== undefined) fields.append('child', child);
  fields.append('show', filters.all ? 'all' : 'story');
  for (const node of filters.hiddenNodes) fields.append('hide-node', node);
  for (const type of filters.hiddenTypes) fields.append('hide-type', type);
  return `#${fields.toString()}`;
}

/** What a link leaves out, or names wrongly, takes its default. */
export function readLink(hash: string, { data, moments, ofStep, ofFault }: Run): Choice {
  const fields = new URLSearchParams(hash.slice(1));
  const number = (name: Moment['kind']): number => Number(fields.get(name)) - 1;
  const all = data.violation ? fields.get('show') === 'all' : fields.get('show') !== 'story';
  const moment =
    ofStep[number('step')] ??
    ofFault[number('fault')] ??
    moments.find(({ kind, subject }) => kind !== 'end' && subject === number(kind)) ??
    moments.at(data.violation || !all || fields.has('end') ? -1 : 0)!;
  return {
    moment,
    pinned: data.nodes.find((id) => id === fields.get('node')),
    child: fields.get('child') ?? undefined,
    filters: {
      all,
      hiddenNodes: new Set(fields.getAll('hide-node')),
      hiddenTypes: new Set(fields.getAll('hide-type')),
    },
  };
}
