import { parse } from 'csv-parse/sync';
import { parseHTML } from 'linkedom';
import { expect, expectTypeOf, test } from 'vitest';
import type { Judgement, ProtocolClaims } from '../../claims/kit/claim.ts';
import { numberText } from '../../claims/kit/format.ts';
import { csvFiles, protocolNamed, reportHtml, resultLines, runClaims } from '../../claims/index.ts';
import { judge } from '../../claims/kit/verdict.ts';
import type { FindingClass } from '../../properties/finding.ts';

const MARKUP = '<script>alert("x")</script>';

const classed = (name: FindingClass) => ({ id: 'C1', class: name, section: '§1', summary: 'It lands on its edge.' });

const coins: ProtocolClaims = {
  protocol: 'coins',
  paper: 'On Coins',
  params: { label: 'heads', tosses: 100 },
  terms: { p: 'Pence', '<b>': 'Bold' },
  experiments: [
    {
      title: 'Tossing',
      run: async ({ seed, params, progress }) => {
        progress(0.5);
        const label = params.label as string;
        const measured = { value: -0.25, interval: [-0.5, 0.125] as const, samples: params.tosses as number };
        return {
          claims: [
            {
              id: 'gain',
              quantity: label,
              paper: `seed ${seed}`,
              section: '§1',
              unit: 'p',
              exact: 0,
              measured,
              verdict: 'reproduced',
            },
            {
              id: 'wait',
              quantity: 'Wait',
              section: 'Lemma 2',
              paper: 'finite',
              exact: Infinity,
              ...judge(false, classed('slip')),
              note: label,
            },
            { id: 'spin', quantity: 'Spin', section: '§3', unit: 's', measured: { value: 2, samples: 1 } },
          ],
          figures: [
            {
              id: 'gain/by toss',
              title: label,
              rows: [
                { toss: 1, gain: -1, label },
                { toss: 2, gain: 2, label, 'p.low': 3 },
              ],
              plot: (Plot, rows) => ({
                color: { legend: true, type: 'categorical' },
                marks: [
                  Plot.line(rows, { x: 'toss', y: 'gain', stroke: 'label' }),
                  Plot.text(rows, { x: 'toss', y: 'gain', text: 'label', title: 'label' }),
                ],
              }),
            },
          ],
        };
      },
    },
  ],
};

test('the text explains its words, then gives the section, the values, the verdict and the class of each claim', async () => {
  const shares: number[] = [];
  const results = await runClaims([coins], { seed: 7, onProgress: ({ share }) => shares.push(share) });
  expect(shares).toEqual([0.5, 1]);
  expect(resultLines(results).join('\n')).toBe(`Verdicts
  reproduced  The measurement agrees with the paper.
  refuted     The measurement or the exact value contradicts what the paper says, at the paper's own values.
  no verdict  A measurement of ours, which answers no claim of the paper.

Classes
  slip  A figure, a formula or a sentence contradicts the rest of the paper, which is right.

== coins: On Coins

Terms
  p    Pence
  <b>  Bold

Tossing
  gain: heads
    section   §1
    paper     seed 7
    exact     0 p
    measured  -0.25 p (95%: -0.5 to 0.125, n = 100)
    verdict   reproduced
  wait: Wait
    section   Lemma 2
    paper     finite
    exact     ∞
    measured  not sampled
    verdict   refuted
    class     slip
    note      heads
  spin: Spin
    section   §3
    measured  2 s (n = 1)
    verdict   none: a measurement of ours

coins  1 reproduced, 1 refuted, 1 with no verdict`);
});

test('the page and the CSV files give terms, sections and classes, and no verdict to a measurement of ours', async () => {
  const results = await runClaims([coins], { seed: 1 });
  const { document } = parseHTML(reportHtml(results));
  const textsOf = (selector: string) => [...document.querySelectorAll(selector)].map(({ textContent }) => textContent);
  expect(textsOf('#coins h3')).toEqual(['Terms', 'Tossing']);
  expect(textsOf('.terms dt')).toEqual(['p', '<b>']);
  expect(textsOf('.claims td:nth-child(2) small')).toEqual(['§1', 'Lemma 2', 'Bears on §3']);
  expect(textsOf('.claims .verdict, .claims .class')).toEqual(['reproduced', 'refuted', 'slip', 'no verdict']);

  const rowsOf = (name: string) => parse(csvFiles(results)[name], { bom: true, columns: true });
  expect(rowsOf('claims.csv').slice(1)).toMatchObject([
    { section: 'Lemma 2', verdict: 'refuted', class: 'slip' },
    { section: '§3', paper: '', verdict: '', class: '', unit: 's' },
  ]);
  expect(rowsOf('terms.csv')[0]).toEqual({ protocol: 'coins', term: 'p', meaning: 'Pence' });
});

test.each([
  ['defect', 'refuted'],
  ['slip', 'refuted'],
  ['erratum', 'qualified'],
  ['ambiguity', 'qualified'],
  ['beyond the model', 'qualified'],
] as const)('a claim that fails as %j is %s', (name, verdict) => {
  expect([judge(false, classed(name)), judge(true, classed(name))]).toEqual([
    { verdict, class: name },
    { verdict: 'reproduced' },
  ]);
});

test('the types refuse a verdict with a class that the key forbids', () => {
  expectTypeOf<{ verdict: 'qualified'; class: 'erratum' }>().toExtend<Judgement>();
  expectTypeOf<{ verdict: 'qualified'; class: 'defect' }>().not.toExtend<Judgement>();
  expectTypeOf<{ verdict: 'refuted'; class: 'ambiguity' }>().not.toExtend<Judgement>();
  expectTypeOf<{ verdict: 'reproduced'; class: 'slip' }>().not.toExtend<Judgement>();
  expectTypeOf<{ verdict: 'refuted' }>().not.toExtend<Judgement>();
});

test("the report holds its plots, loads nothing, and keeps a user's text as text", async () => {
  const html = reportHtml(await runClaims([coins], { seed: 1, params: { label: MARKUP } }));
  const { document } = parseHTML(html);
  expect(html).not.toContain('<script');
  expect(document.querySelectorAll('[src], link')).toHaveLength(0);
  expect(document.querySelectorAll('.plot svg [aria-label="line"] path')).toHaveLength(1);
  expect(document.querySelector('.note')?.textContent).toBe(MARKUP);
});

test.each(['=1+1', '+1', '-1', '@SUM(A1)', ' =1'])('in CSV, %j stays text and numbers stay numbers', async (label) => {
  const files = csvFiles(await runClaims([coins], { seed: 1, params: { label } }));
  const rowsOf = (name: string) => parse(files[name], { bom: true, columns: true });
  expect(rowsOf('claims.csv')[0]).toMatchObject({ quantity: `'${label}`, measured: '-0.25', low: '-0.5', exact: '0' });
  expect(rowsOf('coins-gain-by-toss.csv')).toEqual([
    { toss: '1', gain: '-1', label: `'${label}`, 'p.low': '' },
    { toss: '2', gain: '2', label: `'${label}`, 'p.low': '3' },
  ]);
});

test.each([
  [0.36787944, '0.3679'],
  [1234567.8, '1,234,568'],
  [0.99999731, '0.9999973'],
  [3.21234e-17, '3.212e-17'],
  [-0, '0'],
])('%d is shown as %s', (value, text) => {
  expect(numberText(value)).toBe(text);
});

test('a catalogue name stands for its protocol, and a typo gets the nearest name', () => {
  expect(protocolNamed('lease:published').protocol).toBe('lease');
  expect(() => protocolNamed('uplod')).toThrow('Did you mean "upload"?');
  expect(() => protocolNamed('lease:publishd')).toThrow('Did you mean "lease:published"?');
});

test('each figure keeps its own markers, though two threads number theirs alike', () => {
  const report = (number: number) => {
    const name = `plot-marker-${number}`;
    const html = `<svg><marker id="${name}"></marker><path marker-mid="url(#${name})"></path></svg>`;
    const figures = ['a', 'b'].map((id) => ({ id, title: id, rows: [], html }));
    const experiments = [{ title: 'Tossing', claims: [], figures }];
    const protocols = ['coins', 'dice'].map((protocol) => ({
      protocol,
      paper: 'On Chance',
      params: {},
      terms: {},
      experiments,
    }));
    return reportHtml({ seed: 1, protocols });
  };
  const pictures = [...parseHTML(report(1)).document.querySelectorAll('svg')];
  const ids = pictures.map((picture) => picture.querySelector('marker').id);
  expect(new Set(ids).size).toBe(4);
  expect(pictures.map((picture) => picture.querySelector('path').getAttribute('marker-mid'))).toEqual(
    ids.map((id) => `url(#${id})`),
  );
  expect(report(7)).toBe(report(1));
});
