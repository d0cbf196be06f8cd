import { ms } from '../base/text.ts';
import type { Account } from './account.ts';
import { momentsOf } from './lines.ts';
import { type Row, table } from './table.ts';

const MAX_MISSED = 10;
/** More places where a line may well break: between a payload and its sender, and before a note on a fault. */
const BREAKS = /(?<=}) (?=from )| (?=\((?:sent at [\d.]+ ms: )?fault [\d, ]+\))|(?<=\);) /;

/** Some steps of a run and what came between its steps, laid out for a terminal. */
export function timeline(account: Account, indexes: readonly number[]): string[] {
  const { trace, lines, style } = account;
  const told = new Set(indexes);
  const firstMissed = trace.missed.length - style.most(MAX_MISSED);
  const rows = momentsOf(account)
    .filter(({ kind, subject }) => (kind === 'step' ? told.has(subject) : kind !== 'missed' || subject >= firstMissed))
    .flatMap((moment): Row[] => {
      const { node = '', phrases, data, asides } = lines.of(moment);
      return [
        {
          time: ms(moment.at),
          name: node,
          phrases: phrases.flatMap(([, text]) => (moment.kind === 'step' ? text.split(BREAKS) : text)),
          tail: data.map((text, i) => `${i === 0 ? '| ' : ''}${text}${i < data.length - 1 ? ';' : ''}`),
        },
        ...asides.map((text) => ({ time: '', name: '', phrases: [`  ${text}`] })),
      ];
    });
  return table(rows, style);
}
