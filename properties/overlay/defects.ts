import type { Passage } from '../../machines/overlay/index.ts';

/**
 * Which faults a search for one finding may use. `settled` crashes come when all else is over, `any` crash may also
 * strike during a join, and `suspicion` replaces the perfect detector. Crashes always leave time for repair.
 */
type Hazard = 'none' | 'settled' | 'any' | 'suspicion';

export interface Hunt {
  readonly properties: readonly string[];
  readonly hazard: Hazard;
  readonly crashes?: number;
  /** It shows only if these passages are read harshly. */
  readonly harsh?: readonly Passage[];
}

/** A check ends at its first violation, so each finding has a search with only the property that it breaks. */
export const DEFECTS = {
  any: {
    properties: ['S1', 'S2', 'S3', 'S4', 'S6', 'S5b', 'S8', 'P2', 'P3', 'P4', 'T1', 'E1', 'E2'],
    hazard: 'any',
    crashes: 2,
  },
  D1: { properties: ['S3'], hazard: 'settled', crashes: 1, harsh: ['D1'] },
  D2: { properties: ['P4'], hazard: 'none', harsh: ['D2'] },
  D3: { properties: ['S2'], hazard: 'none' },
  D4: { properties: ['S5b'], hazard: 'settled', crashes: 1 },
  D5: { properties: ['S1b'], hazard: 'settled', crashes: 2, harsh: ['D5'] },
  D6: { properties: ['S6'], hazard: 'settled', crashes: 1, harsh: ['D6'] },
  D7a: { properties: ['S4'], hazard: 'settled', crashes: 1, harsh: ['D7a'] },
  // No finding: joins alone stay within the one stream that §IX.B reserves for a push.
  D7b: { properties: ['S4'], hazard: 'none' },
  D8: { properties: ['P3'], hazard: 'none', harsh: ['D8'] },
  D9: { properties: ['E2'], hazard: 'settled', crashes: 2 },
  D10: { properties: ['S1'], hazard: 'any', crashes: 1, harsh: ['D10'] },
  D12: { properties: ['S1'], hazard: 'suspicion', harsh: ['D10'] },
} as const satisfies Record<string, Hunt>;

export type Defect = keyof typeof DEFECTS;
