// From the parameters of a published scenario to the version of the thesis that it runs.

import { InputError, requireOneOf } from '../../harness/index.ts';
import { type Algorithm, type Defect, DEFECTS, type Departure } from '../../machines/upload/index.ts';
import { LATENCY, TIMEOUT } from './cluster.ts';

interface Version {
  readonly departures: readonly Departure[];
  /** The wait for an answer, unless the parameter `timeout` gives another. */
  readonly timeout: number;
}

const READINGS = ['kind', 'literal'] as const;

/** Where the thesis differs from the sound machines however it is read. A kind reading makes up for D9 and D11b. */
const IN_EVERY_READING: readonly Defect[] = ['D2', 'D7', 'D8', 'D9', 'D10', 'D11b', 'D12'];

/** It outlasts the four messages from a request to the leader to the pieces that follow, which is what D9 needs. */
const PATIENT_TIMEOUT = 4 * LATENCY[1] + 5;

/** The repairs that would also cure a defect, and so have to stay off for it to show. */
const CURED_BY: Partial<Record<Defect, readonly Defect[]>> = { D1: ['D2', 'D8'], D7: ['D8'] };

/** Reads `none`, `all` or a list with commas. `D4`, `D11` and `D13` stand for both of their parts. */
function named(parameter: string, text: string, known: readonly Defect[]): Defect[] {
  const wholes = known.map((defect) => defect.replace(/[ab]$/, ''));
  const choices = [...new Set(['none', 'all', ...wholes, ...known])];
  return (text.match(/[^\s,]+/g) ?? []).flatMap((name) => {
    requireOneOf(parameter, name, choices);
    return known.filter((defect, index) => name === 'all' || name === defect || name === wholes[index]);
  });
}

/** What `only` names is read literally, whatever the `reading`. */
export function versionOf(
  algorithm: Algorithm,
  { reading, repairs, only, tellClients }: Record<'reading' | 'repairs' | 'only', string> & { tellClients?: boolean },
): Version {
  requireOneOf('reading', reading, READINGS);
  const known: readonly Defect[] = DEFECTS[algorithm];
  const repaired = named('repairs', repairs, known);
  if (repaired.length > 0 && only !== 'all') throw new InputError('Give either "repairs" or "only", not both.');
  // Once bistros no longer acknowledge, the server has to.
  if (repaired.includes('D2')) repaired.push('D1');
  const kept = new Set(named('only', only, known).flatMap((defect) => [defect, ...(CURED_BY[defect] ?? [])]));
  const literal = known.filter((defect) => kept.has(defect) && !repaired.includes(defect));
  if (reading === 'literal' || only !== 'all') return { departures: literal, timeout: TIMEOUT };
  const kind: Departure[] = literal.filter((defect) => IN_EVERY_READING.includes(defect));
  if (algorithm === 'df' && !repaired.includes('D13b')) kind.push('keepFiles');
  if (tellClients && kind.includes('D11b')) kind.push('tellClients');
  return {
    departures: kind,
    timeout: kind.includes('D9') ? PATIENT_TIMEOUT : TIMEOUT,
  };
}
