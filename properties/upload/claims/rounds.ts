// How many rounds an upload takes, and how many files are left for the last: Lemmas 1 and 2 and Theorem 6.

import { copiesFor, groupLoss, oneRoundChance, paperCopies } from '../../../machines/upload/index.ts';
import type { Claim, Experiment, Measurement } from '../../claims/claim.ts';
import { measureMean, measureShare } from '../../claims/measure.ts';
import { sizeUp } from '../sizing.ts';
import { describe, judge, type Outcome, SETS, type Setting, short, trial, trials } from './trials.ts';

const DIVISIBILITY = 'It holds when C divides n. Counting ⌈n/C⌉ groups, with s at least 2, repairs it.';

const shareOfOneRound = (outcomes: Outcome[]): Measurement =>
  measureShare(outcomes.filter(({ rounds }) => rounds === 1).length, outcomes.length);

function lemma1(name: string, setting: Setting, outcomes?: Outcome[]): Claim {
  const { groups, code } = sizeUp('bi', setting);
  const exact = oneRoundChance(groups, code, setting.p);
  const holds = exact >= 1 - setting.epsilon;
  const notes = [!holds && DIVISIBILITY, !outcomes && 'The margin is too small to sample, so the exact form decides.'];
  return {
    id: `lemma-1/${name}`,
    quantity: `the chance that A_BI needs one round (${describe(setting)}, s = ${code.d})`,
    paper: `at least 1 − ε = ${1 - setting.epsilon}`,
    ...judge(exact, outcomes && shareOfOneRound(outcomes), holds, 'qualified'),
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

/** Lemma 2 for A_BI, and Lemma 11 for A_F, which takes s from the replication that it is compared with. */
export function lastRound(
  algorithm: 'bi' | 'f',
  name: string,
  setting: Setting & { Tstop: number },
  outcomes?: Outcome[],
): Claim {
  const { n, C, p, Tstop } = setting;
  const s = setting.s ?? copiesFor(n, C, setting);
  const { code } = sizeUp(algorithm, setting);
  const exact = n * groupLoss(code, p) ** (Tstop - 1);
  const promised = n * p ** (s * Tstop);
  const isCopies = algorithm === 'bi';
  const holds = isCopies ? Math.abs(exact / promised - 1) < 1e-9 : exact <= promised;
  const shape = isCopies ? '' : `, d = ${code.d}, m = ${code.m}`;
  const notes = [
    !holds && 'Only T_stop − 1 rounds come before the direct one, so the exponent is one round too large.',
    !outcomes && 'It is too rare to sample, so the exact forms are compared.',
  ];
  return {
    id: `lemma-${isCopies ? 2 : 11}/${name}`,
    quantity: `the files expected in the direct round (${describe(setting)}, s = ${s}${shape}, T_stop = ${Tstop})`,
    paper: `${isCopies ? '' : 'at most '}n·p^(s·T_stop) = ${short(promised)}`,
    unit: 'files',
    ...judge(exact, outcomes && measureMean(outcomes.map(({ direct }) => direct)), holds),
    note: notes.filter(Boolean).join(' ') || undefined,
  };
}

/** The expected rounds of A_IB when `batches` lots of C files remain. All but one lot go through groups. */
export function expectedRounds(batches: number, setting: Setting): number {
  const expected = [0, 1];
  for (let groups = 1; groups < batches; groups++) {
    const q = setting.p ** (setting.s ?? copiesFor(groups, 1, setting));
    let chance = (1 - q) ** groups;
    let rounds = 1;
    for (let lost = 1; lost <= groups; lost++) {
      chance *= (((groups - lost + 1) / lost) * q) / (1 - q);
      rounds += chance * expected[lost];
    }
    expected.push(rounds);
  }
  return expected[batches];
}

function theorem6(name: string, setting: Setting, outcomes?: Outcome[]): Claim {
  const exact = expectedRounds(Math.ceil(setting.n / setting.C), setting);
  const bound = 1 / (1 - setting.epsilon);
  const unsampled = outcomes ? undefined : 'The margin is too small to sample, so the exact form decides.';
  return {
    id: `theorem-6/${name}`,
    quantity: `the expected rounds of A_IB (${describe(setting)}, s = ${sizeUp('ib', setting).code.d})`,
    paper: `at most 1/(1 − ε) = ${short(bound)}`,
    unit: 'rounds',
    ...judge(exact, outcomes && measureMean(outcomes.map(({ rounds }) => rounds)), exact <= bound, 'qualified'),
    note: exact <= bound ? unsampled : DIVISIBILITY,
  };
}

const asPrinted = (setting: Setting, clients = setting.n): Setting => ({
  ...setting,
  s: paperCopies(clients, setting.C, setting),
});
const LOPSIDED = { n: 101, C: 100, p: 0.2, epsilon: 0.01 };

export const roundExperiments: Experiment[] = [
  {
    title: 'One round of A_BI, and what it leaves',
    async run(context) {
      const setting = { ...SETS.A, Tstop: 2 };
      const outcomes = await trials('bi', setting, 2500, context);
      return { claims: [lemma1('set-A', setting, outcomes), lastRound('bi', 'set-A', setting, outcomes)] };
    },
  },
  {
    title: 'One round of A_BI with more clients',
    async run(context) {
      const { n, C, p } = SETS.D;
      const Tstop = Math.ceil(Math.log(C / n) / Math.log(p) / copiesFor(n, C, SETS.D));
      const { direct } = await trial('bi', { ...SETS.D, Tstop }, context.seed);
      const corollary: Claim = {
        id: 'corollary-2/set-D',
        quantity: `the files in the direct round at the least T_stop that it permits (${describe(SETS.D)}, T_stop = ${Tstop})`,
        paper: `at most C = ${C}`,
        unit: 'files',
        ...judge(n * p ** (copiesFor(n, C, SETS.D) * (Tstop - 1)), { value: direct, samples: 1 }, direct <= C),
        note: 'The right condition is T_stop ≥ 1 + log_p(C/n)/s.',
      };
      return {
        claims: [
          lemma1('set-B', SETS.B, await trials('bi', SETS.B, 400, context)),
          lemma1('set-C', SETS.C),
          lemma1('set-D', SETS.D),
          lastRound('bi', 'set-D', { ...SETS.D, Tstop: 2 }),
          corollary,
        ],
      };
    },
  },
  {
    title: 'Two rounds of A_BI, and what they leave',
    async run(context) {
      const setting = { n: 4, C: 1, p: 0.25, epsilon: 0.25, Tstop: 3, spares: 4 };
      return { claims: [lastRound('bi', 'three-rounds', setting, await trials('bi', setting, 4000, context))] };
    },
  },
  {
    title: 'Lemma 1 when C does not divide n',
    async run(context) {
      const small = asPrinted({ n: 5, C: 4, p: 0.2, epsilon: 0.05 });
      const outcomes = await trials('bi', small, 3000, context);
      return { claims: [lemma1('5-by-4', small, outcomes), lemma1('101-by-100', asPrinted(LOPSIDED))] };
    },
  },
  {
    title: 'The rounds of A_IB',
    async run(context) {
      const outcomes = await trials('ib', { ...SETS.A, spares: 3 }, 2500, context);
      const larger = (['B', 'C', 'D'] as const).map((name) => theorem6(`set-${name}`, SETS[name]));
      return { claims: [theorem6('set-A', SETS.A, outcomes), ...larger] };
    },
  },
  {
    title: 'Theorem 6 when C does not divide n',
    async run(context) {
      const setting = asPrinted(LOPSIDED, LOPSIDED.n - LOPSIDED.C);
      return { claims: [theorem6('101-by-100', setting, await trials('ib', setting, 250, context))] };
    },
  },
];
