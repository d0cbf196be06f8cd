import type { Claim } from './claim.ts';
import { amountText, certaintyText, tally } from './format.ts';
import { claimsOf, type ProtocolResult, type Results } from './results.ts';

function claimLines({ id, quantity, paper, unit, exact, measured, verdict, note }: Claim): string[] {
  const fields = {
    paper,
    exact: exact === undefined ? undefined : amountText(exact, unit),
    measured: measured ? `${amountText(measured.value, unit)} (${certaintyText(measured)})` : 'not sampled',
    verdict,
    note,
  };
  const given = Object.entries(fields).filter(([, text]) => text);
  return [`  ${id}: ${quantity}`, ...given.map(([name, text]) => `    ${name.padEnd(9)} ${text}`)];
}

function protocolLines({ protocol, paper, experiments }: ProtocolResult): string[] {
  const told = experiments.filter(({ claims }) => claims.length > 0);
  return [
    `== ${protocol}: ${paper}`,
    ...told.flatMap(({ title, claims }) => ['', title, ...claims.flatMap(claimLines)]),
    '',
  ];
}

/** Every claim, then each protocol's count of verdicts. */
export function resultLines({ protocols }: Results): string[] {
  const width = Math.max(...protocols.map(({ protocol }) => protocol.length));
  const totals = protocols.map((result) => {
    const counts = tally(claimsOf(result)).map(([verdict, count]) => `${count} ${verdict}`);
    return `${result.protocol.padEnd(width)}  ${counts.join(', ') || 'no claims'}`;
  });
  return [...protocols.flatMap(protocolLines), ...totals];
}
