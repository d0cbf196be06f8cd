// How many rounds an upload of copies takes, and how many files are left for the last: chapter 2.

import type { Claim, Experiment, ExperimentContext } from '../kit/claim.ts';
import { sizeUp } from '../../properties/upload/sizing.ts';
import { expectedRounds, leftAfter } from './exact.ts';
import {
  asPrinted,
  type Case,
  casesOf,
  countIn,
  describe,
  furtherCases,
  NAMES,
  SETS,
  type Setting,
} from './settings.ts';
import { meanOf, type Outcome, shareOf, trials } from './trials.ts';
import { judged, needingCode, restingOnLemma1, short } from './verdict.ts';

/** So risky that a third round can be sampled. */
const RISKY = { n: 4, C: 1, p: 0.25, epsilon: 0.25 };
const LOPSIDED = { n: 101, C: 100, p: 0.2, epsilon: 0.01 };

/** Spare groups for all the rounds after the first, with a wide margin. */
function sparesFor(algorithm: 'bi' | 'ib', setting: Setting): number {
  const { groups, code } = sizeUp(algorithm, setting);
  return 4 + Math.ceil(2 * groups * setting.p ** code.d);
}

/** Runs of A_BI with `rounds` rounds through bistros before the direct one. */
function sampleCopies(setting: Setting, rounds: number, context: ExperimentContext): Promise<Outcome[]> {
  const printed = asPrinted(setting);
  return trials('bi', { ...printed, Tstop: rounds + 1, spares: rounds > 1 ? sparesFor('bi', printed) : 0 }, context);
}

function lemma1([name, given]: Case, outcomes: Outcome[] = []): Claim {
  const setting = asPrinted(given);
  const exact = 1 - leftAfter('bi', setting, 1).chance;
  return judged({
    id: `lemma-1/${name}`,
    section: 'Lemma 1',
    quantity: `the chance that A_BI needs one round (${describe('bi', setting)})`,
    unit: 'per upload',
    paper: `at least 1 − ε = ${1 - setting.epsilon}`,
    exact,
    measured: shareOf(outcomes, ({ rounds }) => rounds === 1),
    holds: exact >= 1 - setting.epsilon - 1e-12,
    ...restingOnLemma1(setting),
  });
}

function corollary1([name, given]: Case, outcomes: Outcome[]): Claim {
  const setting = asPrinted(given);
  const exact = leftAfter('bi', setting, 2).chance / leftAfter('bi', setting, 1).chance;
  const repeated = outcomes.filter(({ rounds }) => rounds > 1);
  return judged({
    id: `corollary-1/${name}`,
    section: 'Corollary 1',
    quantity: `the chance that A_BI needs a third round once it has needed a second (${describe('bi', setting)})`,
    unit: 'per repeated round',
    paper: `at most ε = ${setting.epsilon}`,
    exact,
    measured: shareOf(repeated, ({ rounds }) => rounds > 2),
    holds: exact <= setting.epsilon + 1e-12,
    ...restingOnLemma1(setting),
  });
}

/**
 * Lemma 2 for A_BI, and Lemma 11 for A_F, after `rounds` rounds through bistros. The proofs count those rounds as
 * T_stop. The other reading counts the direct round too.
 */
export function lastRound(
  algorithm: 'bi' | 'f',
  [name, given]: Case,
  { rounds, Tstop = rounds }: { rounds: number; Tstop?: number },
  outcomes: Outcome[] = [],
): Claim {
  const setting = asPrinted(given);
  const { files, chance } = leftAfter(algorithm, setting, rounds);
  const promised = setting.n * setting.p ** (setting.s * Tstop);
  const isCopies = algorithm === 'bi';
  const counted = Tstop === rounds ? 'not counting' : 'counting';
  return judged({
    id: `lemma-${isCopies ? 2 : 11}/${name}`,
    section: isCopies ? 'Lemma 2' : 'Lemma 11',
    quantity:
      `the files expected in the direct round of ${NAMES[algorithm]} ` +
      `(${describe(algorithm, setting)}, T_stop = ${Tstop}, ${counted} the direct round)`,
    unit: 'files',
    paper: `${isCopies ? '' : 'at most '}n·p^(s·T_stop) = ${short(promised)}`,
    exact: files,
    measured: meanOf(outcomes, chance, ({ direct }) => direct),
    holds: isCopies ? Math.abs(files - promised) <= 1e-6 * promised + 1e-300 : files <= promised,
    ...(Tstop > rounds && { condition: 'D15' }),
    ...(!isCopies && needingCode(setting.s)),
  });
}

function corollary2([name, given]: Case): Claim {
  const setting = asPrinted(given);
  const { n, C, p, s } = setting;
  const Tstop = Math.max(1, Math.ceil(Math.log(C / n) / Math.log(p) / s));
  const exact = leftAfter('bi', setting, Tstop).files;
  return judged({
    id: `corollary-2/${name}`,
    section: 'Corollary 2',
    quantity: `the files expected in the direct round of A_BI at the least T_stop allowed (${describe('bi', setting)}, T_stop = ${Tstop})`,
    unit: 'files',
    paper: `at most C = ${C}`,
    exact,
    holds: exact <= C + 1e-9,
  });
}

/** A_IB sizes its groups for the n − C clients that use them. Where C divides n, the machines do so by themselves. */
function inline(setting: Setting): { sized: Setting; through: Setting } {
  const through = { ...setting, n: Math.max(1, setting.n - setting.C) };
  return { through, sized: setting.n % setting.C === 0 ? setting : { ...setting, s: asPrinted(through).s } };
}

function theorem6([name, given]: Case, outcomes: Outcome[] = []): Claim {
  const { sized, through } = inline(given);
  const exact = expectedRounds(sized);
  const bound = 1 / (1 - given.epsilon);
  return judged({
    id: `theorem-6/${name}`,
    section: 'Theorem 6',
    quantity: `the expected rounds of A_IB (${describe('ib', sized)})`,
    unit: 'rounds',
    paper: `at most 1/(1 − ε) = ${short(bound)}`,
    exact,
    measured: meanOf(outcomes, exact - 1, ({ rounds }) => rounds),
    holds: exact <= bound,
    ...restingOnLemma1(through),
  });
}

export const roundExperiments: Experiment[] = [
  {
    title: 'One round of A_BI, and what it leaves',
    async run(context) {
      const { params } = context;
      const [first] = casesOf(params, { 'set-A': SETS.A });
      const rounds = countIn(params, 'Tstop') ?? 1;
      const outcomes = await sampleCopies(first[1], rounds, context);
      const larger = furtherCases(params, { 'set-B': SETS.B, 'set-C': SETS.C, 'set-D': SETS.D });
      return {
        claims: [
          lemma1(first, outcomes),
          ...larger.map((one) => lemma1(one)),
          lastRound('bi', first, { rounds }, outcomes),
          lastRound('bi', ['other-reading', first[1]], { rounds, Tstop: rounds + 1 }, outcomes),
          ...casesOf(params, { 'set-D': SETS.D }).map(corollary2),
        ],
      };
    },
  },
  {
    title: 'Two rounds of A_BI, and what they leave',
    async run(context) {
      const [risky] = casesOf(context.params, { risky: RISKY });
      const outcomes = await sampleCopies(risky[1], 2, context);
      return {
        claims: [corollary1(risky, outcomes), lastRound('bi', ['two-rounds', risky[1]], { rounds: 2 }, outcomes)],
      };
    },
  },
  {
    title: 'The rounds of A_IB',
    async run(context) {
      const [first] = casesOf(context.params, { 'set-A': SETS.A });
      const { sized } = inline(first[1]);
      const outcomes = await trials('ib', { ...sized, spares: sparesFor('ib', sized) }, context);
      const larger = furtherCases(context.params, { 'set-B': SETS.B, 'set-C': SETS.C, 'set-D': SETS.D });
      return { claims: [theorem6(first, outcomes), ...larger.map((one) => theorem6(one))] };
    },
  },
  {
    title: 'When C does not divide n',
    async run(context) {
      const cases = furtherCases(context.params, {
        '5-by-4': { n: 5, C: 4, p: 0.2, epsilon: 0.05 },
        '101-by-100': LOPSIDED,
      });
      if (cases.length === 0) return { claims: [] };
      const [small, lopsided] = cases;
      return {
        claims: [lemma1(small, await sampleCopies(small[1], 1, context)), lemma1(lopsided), theorem6(lopsided)],
      };
    },
  },
];
