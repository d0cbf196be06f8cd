// What an upload without crashes costs: Table 1.1, and the load on the server.

import { linearRegression } from 'simple-statistics';
import type { Algorithm } from '../../../machines/upload/index.ts';
import type { Claim, Experiment, Figure, Row } from '../../claims/claim.ts';
import { sizeUp } from '../sizing.ts';
import { describe, judge, NAMES, type Outcome, SETS, type Setting, short, trial } from './trials.ts';

const CENTRAL = ['bi', 'ib', 'f'] as const;
type Central = (typeof CENTRAL)[number];
const THEOREMS = { bi: [3, 5], ib: [7, 8], f: [12, 13] };

/** The files through bistros cost d uploads and m pulls each, and every file GET_LIST, LIST and ACK. */
function exactCosts(algorithm: Central, setting: Setting): { messages: number; storage: number } {
  const { groups, code } = sizeUp(algorithm, setting);
  const direct = algorithm === 'ib' ? setting.C : 0;
  const stored = setting.n - direct;
  return {
    messages: 3 * setting.n + direct + (stored + groups) * (code.d + code.m),
    storage: (stored * code.d) / code.m,
  };
}

function costClaims(algorithm: Central, name: string, setting: Setting, outcome: Outcome): Claim[] {
  const { n } = setting;
  const { d, m } = sizeUp(algorithm, setting).code;
  const { messages, storage } = exactCosts(algorithm, setting);
  const [width, factor] = algorithm === 'f' ? ['d', 4] : ['s', d];
  const where = `${NAMES[algorithm]} (${describe(setting)}, ${width} = ${d})`;
  return [
    {
      id: `theorem-${THEOREMS[algorithm][0]}/${name}`,
      quantity: `the messages in a round of ${where}`,
      paper: `O(n${width}): at most 5n(${width} + 1) = ${5 * n * (d + 1)}`,
      unit: 'messages',
      ...judge(messages, { value: outcome.messages, samples: 1 }, messages <= 5 * n * (d + 1)),
    },
    {
      id: `theorem-${THEOREMS[algorithm][1]}/${name}`,
      quantity: `the storage at the bistros of ${where}`,
      paper: `${algorithm === 'f' ? 'O(n): at most αs·n' : 'O(n log n): at most n·s'} = ${factor * n}`,
      unit: 'files',
      ...judge(storage, { value: outcome.peakStored / m, samples: 1 }, storage <= factor * n),
    },
  ];
}

function lines(id: string, title: string, rows: readonly Row[], y: string, type: 'log' | 'linear'): Figure {
  return {
    id,
    title,
    rows,
    plot: (Plot, data) => ({
      x: { type: 'log', label: 'clients' },
      y: { type, grid: true, zero: type === 'linear' },
      color: { legend: true },
      marks: [Plot.line(data, { x: 'n', y, stroke: 'series', marker: true })],
    }),
  };
}

/** The power of n with which a count grows. */
const exponentOf = (rows: readonly { n: number; requests: number }[]): number =>
  linearRegression(rows.map(({ n, requests }) => [Math.log(n), Math.log(requests)])).m;

export const costExperiments: Experiment[] = [
  {
    title: 'Messages and storage (Table 1.1)',
    async run({ seed, progress }) {
      const claims: Claim[] = [];
      for (const algorithm of CENTRAL) {
        for (const name of ['C', 'D'] as const) {
          claims.push(...costClaims(algorithm, `set-${name}`, SETS[name], await trial(algorithm, SETS[name], seed)));
        }
        progress(claims.length / 12);
      }
      return { claims };
    },
  },
  {
    title: 'Messages and storage as n grows',
    async run({ seed, progress }) {
      const rows: { n: number; series: string; 'messages per client': number; 'storage per file': number }[] = [];
      for (const n of [20, 60, 200, 600]) {
        for (const algorithm of Object.keys(NAMES) as Algorithm[]) {
          const setting = { ...SETS.C, n };
          const { messages, peakStored } = await trial(algorithm, setting, seed);
          const storage = peakStored / sizeUp(algorithm, setting).code.m / n;
          rows.push({ n, series: NAMES[algorithm], 'messages per client': messages / n, 'storage per file': storage });
        }
        progress(n / 600);
      }
      const most = Math.max(...rows.filter(({ series }) => series === NAMES.df).map((row) => row['storage per file']));
      const claim: Claim = {
        id: 'theorem-15/growth',
        quantity: 'the most storage per file that A_DF takes, for n from 20 to 600 (C = 4, p = 0.2, ε = 0.01)',
        paper: 'O(n) in all: at most αs = 4 for each file',
        unit: 'files',
        ...judge(4, { value: most, samples: 4 }, most <= 4),
      };
      const setting = 'C = 4, p = 0.2, ε = 0.01, αs = 4';
      const figures = [
        lines('messages', `Messages per client (${setting})`, rows, 'messages per client', 'linear'),
        lines('storage', `Storage per file (${setting})`, rows, 'storage per file', 'linear'),
      ];
      return { claims: [claim], figures };
    },
  },
  {
    title: 'The search for a group in A_DF',
    async run({ seed, progress }) {
      const search = async (probing: string): Promise<{ n: number; series: string; requests: number }[]> => {
        const rows = [];
        for (const n of [32, 64, 128, 256]) {
          const { allocs } = await trial('df', { ...SETS.C, n, C: 1, d: 3, m: 2, probing }, seed);
          rows.push({ n, series: `${probing} order`, requests: allocs });
        }
        return rows;
      };
      const fixed = await search('fixed');
      progress(0.6);
      const random = await search('random');
      const { allocs } = await trial('df', { ...SETS.C, probing: 'fixed' }, seed);
      const { groups, code } = sizeUp('df', SETS.C);
      const triangle = (room: number, g: number): number => (room * g * (g + 1)) / 2;
      const exactExponent = exponentOf(fixed.map(({ n }) => ({ n, requests: triangle(2, n / 2) })));
      const claims: Claim[] = [
        {
          id: 'theorem-14/set-C',
          quantity: `the requests for space when all clients try the groups in one order (${describe(SETS.C)})`,
          paper: `O(n²): at most n·n/(Cm) = ${SETS.C.n * groups}`,
          unit: 'messages',
          ...judge(triangle(SETS.C.C * code.m, groups), { value: allocs, samples: 1 }, allocs <= SETS.C.n * groups),
        },
        {
          id: 'theorem-14/growth',
          quantity: 'the power of n with which those requests grow, for n from 32 to 256 (C = 1, d = 3, m = 2)',
          paper: 'at most 2',
          ...judge(exactExponent, { value: exponentOf(fixed), samples: fixed.length }, exactExponent <= 2),
          note: `When each client draws its own order, as they do by default, the power is ${short(exponentOf(random))}.`,
        },
      ];
      const title = 'Requests for space in A_DF (C = 1, d = 3, m = 2)';
      return { claims, figures: [lines('search', title, [...fixed, ...random], 'requests', 'log')] };
    },
  },
  {
    title: 'The load on the server',
    async run({ seed }) {
      const rows: { n: number; series: string; 'files in flight': number }[] = [];
      for (const n of [30, 100, 300, 1000]) {
        for (const [series, Tstop] of [
          ['through bistros', 2],
          ['direct', 1],
        ] as const) {
          rows.push({ n, series, 'files in flight': (await trial('bi', { ...SETS.D, n, Tstop }, seed)).peakLoad });
        }
      }
      const [relieved, direct] = rows.slice(-2).map((row) => row['files in flight']);
      const claim: Claim = {
        id: 'hot-spot/set-D',
        quantity: `the most files on their way to the server at once in A_BI, when all clients arrive together (${describe(SETS.D)})`,
        paper: 'two tiers relieve the hot spot at the server',
        unit: 'files',
        ...judge(SETS.D.C, { value: relieved, samples: 1 }, relieved < direct),
        note: `Direct upload has ${direct}. Either way the server gets one small request from each of the ${SETS.D.n} clients.`,
      };
      const title = 'The most files on their way to the server at once (C = 10)';
      return { claims: [claim], figures: [lines('load', title, rows, 'files in flight', 'log')] };
    },
  },
];
