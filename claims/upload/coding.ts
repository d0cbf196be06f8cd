// The chance of losing a group of pieces, against that of losing a group of copies: §3.1.

import { type Algorithm, type Code, groupLoss, lemma9Code, logGroupLoss } from '../../machines/upload/index.ts';
import type { Claim, Experiment, ExperimentContext, Figure } from '../kit/claim.ts';
import { sizeUp } from '../../properties/upload/sizing.ts';
import { leftAfter } from './exact.ts';
import { lastRound } from './rounds.ts';
import { asPrinted, type Case, casesOf, countIn, NAMES, SETS, type Setting } from './settings.ts';
import { meanOf, trials } from './trials.ts';
import { judged, short } from './verdict.ts';

/** The thesis's own codes lose groups too rarely to sample. These store each file twice over. */
const SMALL = { n: 8, C: 2, p: 0.2, epsilon: 0.2 };
const TWICE = { s: 2, d: 4, m: 2, alpha: null, Tstop: 2 };
const LARGEST_S = 200;

async function groupsLost(algorithm: Algorithm, context: ExperimentContext): Promise<Claim> {
  const [[, given]] = casesOf(context.params, { small: SMALL });
  const setting: Setting = { ...given, ...TWICE, n: Math.min(given.n, 200) };
  const { n, C, p } = setting;
  const isCopies = algorithm === 'bi';
  const outcomes = await trials(algorithm, setting, context);
  const { files, chance } = leftAfter(isCopies ? 'bi' : 'f', setting, 1);
  const measured = meanOf(outcomes, chance, ({ direct }) => direct / n);
  const promised = isCopies ? p ** 2 : p ** 4 + 4 * (1 - p) * p ** 3;
  return judged({
    id: `${isCopies ? 'q-dup' : 'q-fec'}/${NAMES[algorithm]}`,
    section: algorithm === 'df' ? 'Proof of Lemma 9, chapter 4' : 'Proof of Lemma 9',
    quantity:
      `${isCopies ? 'q_dup' : 'q_fec'}, the chance that a round of ${NAMES[algorithm]} loses a file ` +
      `(n = ${n}, C = ${C}, p = ${p}, ${isCopies ? 's = 2' : 'd = 4, m = 2'})`,
    unit: 'per file',
    paper: `${isCopies ? 'p^s' : 'the chance that fewer than m of d bistros survive'} = ${short(promised)}`,
    exact: files / n,
    measured,
    holds: Math.abs(files / n - promised) <= 1e-6 * promised,
  });
}

/** The codes for which Lemma 9's d and m need no rounding, from αs = s down to αs = 4. They have d = s + 3m. */
export function wholeCodes(s: number): Code[] {
  const codes = Array.from({ length: s }, (_, index) => ({ d: s + 3 * (index + 1), m: index + 1 }));
  return codes.filter(({ d, m }) => d <= s * m);
}

/** q_fec / q_dup. */
export const lossRatio = (s: number, code: Code, p: number): number =>
  Math.exp(logGroupLoss(code, p) - s * Math.log(p));

const codeText = ({ d, m }: Code): string => `αs = ${short(d / m)}, d = ${d}, m = ${m}`;

/** Lemma 9 needs one α that beats copies, and Corollary 5 needs every α to. */
function overAlphas([name, given]: Case): Claim[] {
  const setting = asPrinted(given);
  const { s, p } = setting;
  if (s <= 3) return [];
  const codes = [...wholeCodes(s), sizeUp('f', setting).code];
  const ranked = codes.map((code) => ({ code, ratio: lossRatio(s, code, p) })).toSorted((a, b) => a.ratio - b.ratio);
  const row = (
    id: string,
    section: string,
    which: string,
    { code, ratio }: (typeof ranked)[number],
    paper: string,
  ): Claim =>
    judged({
      id: `${id}/${name}`,
      section,
      quantity: `q_fec at the ${which} α (p = ${p}, s = ${s}, ${codeText(code)})`,
      unit: 'times q_dup',
      paper,
      exact: ratio,
      holds: ratio <= 1,
      ...(which === 'worst' && { condition: 'D16' }),
    });
  return [
    row('lemma-9', 'Lemma 9', 'best', ranked[0], 'at most q_dup for some α'),
    row('corollary-5', 'Corollary 5', 'worst', ranked.at(-1)!, 'at most q_dup for any α between 3/s and 1'),
  ];
}

/** The first s at which some code's `risk` is above 1, or else the riskiest code of the largest s. */
function firstFailure(risk: (s: number, code: Code) => number): { s: number; code: Code; risk: number } {
  for (let s = 4; ; s++) {
    const [worst] = wholeCodes(s)
      .map((code) => ({ s, code, risk: risk(s, code) }))
      .toSorted((a, b) => b.risk - a.risk);
    if (worst.risk > 1 || s === LARGEST_S) return worst;
  }
}

function anyCopies(p: number): Claim[] {
  const perFile = firstFailure((s, code) => lossRatio(s, code, p));
  // A_F has m times fewer groups, and at such s the chance of another round is the number of groups times q.
  const perRound = firstFailure((s, code) => lossRatio(s, code, p) / code.m);
  const shared = ({ risk }: typeof perFile) =>
    ({
      exact: risk,
      holds: risk <= 1,
      condition: 'D16',
      note: `Every s from 4 is tried up to the first failure or ${LARGEST_S}, with the codes that need no rounding.`,
    }) as const;
  return [
    judged({
      id: 'corollary-5/any-s',
      section: 'Corollary 5',
      quantity: `q_fec at the worst α (p = ${p}, s = ${perFile.s}, ${codeText(perFile.code)})`,
      unit: 'times q_dup',
      paper: 'at most q_dup for any s above 3 and any α between 3/s and 1',
      ...shared(perFile),
    }),
    judged({
      id: 'theorem-10/any-s',
      section: 'Theorem 10',
      quantity: `the chance that A_F needs another round, at the worst α (p = ${p}, s = ${perRound.s}, ${codeText(perRound.code)})`,
      unit: 'times that of A_BI',
      paper: 'at most that of A_BI, for α above 3/s and up to 1',
      ...shared(perRound),
    }),
  ];
}

function lossFigure(p: number): Figure {
  const rows = [4, 5, 6, 7, 8, 9, 10].flatMap((s) => [
    { s, scheme: 's copies', loss: p ** s },
    { s, scheme: 'pieces, αs = 4', loss: groupLoss(lemma9Code(s, 4), p) },
    { s, scheme: 'pieces, αs = s', loss: groupLoss(lemma9Code(s, s), p) },
  ]);
  return {
    id: 'group-loss',
    title: `The exact chance of losing a group, at p = ${p}`,
    rows,
    plot: (Plot, data) => ({
      x: { label: 's (copies of each file)', tickFormat: 'd', interval: 1 },
      y: { type: 'log', label: 'chance of losing a group (per round)', tickFormat: '.0e', grid: true },
      color: { legend: true },
      marks: [Plot.line(data, { x: 's', y: 'loss', stroke: 'scheme', marker: true })],
    }),
  };
}

export const codingExperiments: Experiment[] = [
  ...(['bi', 'f', 'df'] as const).map((algorithm): Experiment => ({
    title: `Losing a group in ${NAMES[algorithm]}`,
    run: async (context) => ({ claims: [await groupsLost(algorithm, context)] }),
  })),
  {
    title: 'Pieces against copies',
    async run({ params }) {
      const cases = casesOf(params, { 'set-C': SETS.C, 'set-D': SETS.D });
      const [[, { p }]] = casesOf(params, { 'set-E': SETS.E });
      const left = lastRound('f', cases[0], { rounds: countIn(params, 'Tstop') ?? 1 });
      return { claims: [...cases.flatMap(overAlphas), left, ...anyCopies(p)], figures: [lossFigure(cases[0][1].p)] };
    },
  },
];
