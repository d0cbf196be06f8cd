// Pieces against copies: Lemmas 9 and 11 and Corollary 5.

import { copiesFor, groupLoss, lemma9Code, logGroupLoss } from '../../../machines/upload/index.ts';
import type { Claim, Experiment, ExperimentContext, Figure, Measurement } from '../../claims/claim.ts';
import { measureShare } from '../../claims/measure.ts';
import { sizeUp } from '../sizing.ts';
import { lastRound } from './rounds.ts';
import { describe, judge, type Outcome, SETS, type Setting, short, trials } from './trials.ts';

/** Small enough to lose groups often. Both schemes store each file twice over. */
const SMALL = { n: 8, C: 2, p: 0.2, epsilon: 0.2, s: 2, Tstop: 2 };
const PIECES = { ...SMALL, d: 4, m: 2 };
const RUNS = 2500;

async function groupsLost(
  algorithm: 'bi' | 'f',
  setting: Setting,
  context: ExperimentContext,
): Promise<{ outcomes: Outcome[]; exact: number; measured: Measurement }> {
  const { groups, code } = sizeUp(algorithm, setting);
  const outcomes = await trials(algorithm, setting, RUNS, context);
  const lost = outcomes.reduce((sum, { direct }) => sum + direct, 0) / (setting.C * code.m);
  return { outcomes, exact: groupLoss(code, setting.p), measured: measureShare(lost, RUNS * groups) };
}

function lemma9(name: 'C' | 'D', r: number): Claim {
  const { n, C, p } = SETS[name];
  const s = copiesFor(n, C, SETS[name]);
  const code = lemma9Code(s, r);
  const exact = groupLoss(code, p);
  return {
    id: `lemma-9/set-${name}-r${r}`,
    quantity: `q_fec, the chance of losing a group (${describe(SETS[name])}, αs = ${r}, d = ${code.d}, m = ${code.m})`,
    paper: `below q_dup = p^${s} = ${short(p ** s)}`,
    ...judge(exact, undefined, exact < p ** s),
    note: 'It is too rare to sample, so the exact forms are compared.',
  };
}

/** q_fec / q_dup for Lemma 9's code. */
const lossRatio = (s: number, r: number, p: number): number =>
  Math.exp(logGroupLoss(lemma9Code(s, r), p) - s * Math.log(p));

function anyAlpha(): Claim {
  const p = 0.25;
  const pairs = Array.from({ length: 97 }, (_, index) => index + 4).flatMap((s) =>
    Array.from({ length: s - 3 }, (_, index) => ({ s, r: index + 4, ratio: lossRatio(s, index + 4, p) })),
  );
  const failure = pairs.find(({ ratio }) => ratio >= 1);
  const { s, r, ratio } = failure ?? pairs.at(-1)!;
  const { d, m } = lemma9Code(s, r);
  return {
    id: 'corollary-5/any-alpha',
    quantity: `q_fec / q_dup at p = ${p}, s = ${s}, αs = ${r} (d = ${d}, m = ${m})`,
    paper: 'below 1 for any s > 3 and any α in (3/s, 1)',
    ...judge(ratio, undefined, !failure),
    note:
      'The proof needs αs ≤ 1/p, which the corollary drops. This is the first failure over s up to 100 and whole αs, ' +
      'far beyond any practical s. It is too rare to sample, so the exact forms are compared.',
  };
}

function pole(): Claim {
  const near = lemma9Code(5, 3.01);
  return {
    id: 'lemma-9/range',
    quantity: 'the number of pieces d near the end of the range, at s = 5, αs = 3.01',
    paper: 'd = αs²/(αs − 3), with α in [3/s, 1]',
    unit: 'pieces',
    ...judge(near.d, undefined, Number.isFinite(lemma9Code(5, 3).d), 'qualified'),
    note: 'It needs αs > 3: the formula divides by zero at 3, so s = 2 and s = 3 have no code.',
  };
}

function lossFigure(): Figure {
  const p = 0.2;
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
      y: { type: 'log', label: 'chance of losing a group', tickFormat: '.0e', grid: true },
      color: { legend: true },
      marks: [Plot.line(data, { x: 's', y: 'loss', stroke: 'scheme', marker: true })],
    }),
  };
}

export const codingExperiments: Experiment[] = [
  {
    title: 'Losing a group of copies',
    async run(context) {
      const { exact, measured } = await groupsLost('bi', SMALL, context);
      const promised = SMALL.p ** SMALL.s;
      const claim: Claim = {
        id: 'q-dup/small',
        quantity: `q_dup, the chance of losing a group (n = ${SMALL.n}, C = ${SMALL.C}, p = ${SMALL.p}, s = ${SMALL.s})`,
        paper: `p^s = ${short(promised)}`,
        ...judge(exact, measured, Math.abs(exact - promised) < 1e-12),
      };
      return { claims: [claim] };
    },
  },
  {
    title: 'Losing a group of pieces',
    async run(context) {
      const { outcomes, exact, measured } = await groupsLost('f', PIECES, context);
      const { n, C, p, s, d, m } = PIECES;
      const small: Claim = {
        id: 'lemma-9/small',
        quantity: `q_fec, the chance of losing a group (n = ${n}, C = ${C}, p = ${p}, d = ${d}, m = ${m})`,
        paper: `below q_dup = p^${s} = ${short(p ** s)}`,
        ...judge(exact, measured, exact < p ** s),
        note: 'The lemma’s own codes lose groups too rarely to sample. This one takes the same storage as two copies.',
      };
      const exactOnly = [lemma9('C', 4), lemma9('C', 5), lemma9('D', 4), lemma9('D', 6), pole(), anyAlpha()];
      const left = [
        lastRound('f', 'small', PIECES, outcomes),
        lastRound('f', 'set-C-r5', { ...SETS.C, r: 5, Tstop: 2 }),
      ];
      return { claims: [small, ...exactOnly, ...left], figures: [lossFigure()] };
    },
  },
];
