import type { Claim } from './kit/claim.ts';
import { amountText, certaintyText, classesOf, countText, OUTCOMES, paramsText, tally } from './kit/format.ts';
import { claimsOf, type ProtocolResult, type Results } from './results.ts';

function claimLines(claim: Claim): string[] {
  const { id, quantity, section, paper, unit, exact, measured, verdict, note } = claim;
  const fields = {
    section,
    paper,
    exact: exact === undefined ? undefined : amountText(exact, unit),
    measured: measured ? `${amountText(measured.value, unit)} (${certaintyText(measured)})` : 'not sampled',
    verdict: verdict ?? 'none: a measurement of ours',
    class: claim.class,
    note,
  };
  const given = Object.entries(fields).filter(([, text]) => text);
  return [`  ${id}: ${quantity}`, ...given.map(([name, text]) => `    ${name.padEnd(9)} ${text}`)];
}

function glossary(title: string, entries: readonly (readonly [name: string, meaning: string])[]): string[] {
  const width = Math.max(...entries.map(([name]) => name.length));
  return entries.length > 0
    ? [title, ...entries.map(([name, meaning]) => `  ${name.padEnd(width)}  ${meaning}`), '']
    : [];
}

function protocolLines({ protocol, paper, params, terms, experiments }: ProtocolResult): string[] {
  const told = experiments.filter(({ claims }) => claims.length > 0);
  return [
    `== ${protocol}: ${paper}`,
    ...(Object.keys(params).length > 0 ? [`With ${paramsText(params)}`] : []),
    '',
    ...glossary('Terms', Object.entries(terms)),
    ...told.flatMap(({ title, claims }) => [title, ...claims.flatMap(claimLines), '']),
  ];
}

/** What the verdicts and classes mean, every claim, then each protocol's count of verdicts. */
export function resultLines({ protocols }: Results): string[] {
  const all = protocols.flatMap(claimsOf);
  const width = Math.max(...protocols.map(({ protocol }) => protocol.length));
  const totals = protocols.map((result) => {
    const counts = tally(claimsOf(result)).map(([outcome, count]) => countText(outcome, count));
    return `${result.protocol.padEnd(width)}  ${counts.join(', ') || 'no claims'}`;
  });
  return [
    ...glossary(
      'Verdicts',
      tally(all).map(([outcome]) => [outcome, OUTCOMES[outcome]]),
    ),
    ...glossary('Classes', classesOf(all)),
    ...protocols.flatMap(protocolLines),
    ...totals,
  ];
}
