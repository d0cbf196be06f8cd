// What an upload without crashes costs: Table 1.1, and the load on the server.

import { linearRegression } from 'simple-statistics';
import type { Algorithm } from '../../machines/upload/index.ts';
import type { Claim, Experiment } from '../kit/claim.ts';
import { sizeUp } from '../../properties/upload/sizing.ts';
import { bars, lines } from './plots.ts';
import {
  asPrinted,
  type Case,
  casesOf,
  describe,
  forDistributed,
  NAMES,
  SETS,
  type Setting,
  withClients,
} from './settings.ts';
import { type Outcome, trial } from './trials.ts';
import { judged, needingCode, short } from './verdict.ts';

const CENTRAL = ['bi', 'ib', 'f'] as const;
type Central = (typeof CENTRAL)[number];
const THEOREMS = { bi: [3, 5], ib: [7, 8], f: [12, 13] };

/** αs, before d and m are rounded. */
const storageFactor = ({ alpha, r, s }: Setting): number => r ?? (alpha ? alpha * s! : 4);

type Count = Record<'what' | 'formula', string> & Record<'bound' | 'exact' | 'value', number>;

/** The messages that a theorem counts, and its bound on them. That of A_IB counts only requests and files. */
function messagesOf(algorithm: Central, setting: Setting, { messages, sent }: Outcome): Count {
  const { n, C } = setting;
  const { groups, code } = sizeUp(algorithm, setting);
  const { d, m } = code;
  if (algorithm === 'ib') {
    const value = sent.GET_LIST + sent.UPLOAD + (sent.DATA ?? 0);
    const exact = 2 * n + d * Math.max(0, n - C);
    return {
      what: 'requests and files sent',
      formula: 'O(ns): at most 2n(s + 1)',
      bound: 2 * n * (d + 1),
      exact,
      value,
    };
  }
  // Each client has GET_LIST, LIST, ACK, d uploads and m pieces pulled, and each group m pulls and d times CLEAR.
  const exact = 3 * n + (n + groups) * (d + m);
  const formula = algorithm === 'f' ? 'O(nd): at most 5n(d + 1)' : 'O(ns): at most 5n(s + 1)';
  return { what: 'messages', formula, bound: 5 * n * (d + 1), exact, value: messages };
}

async function costClaims(algorithm: Central, [name, given]: Case, seed: number): Promise<Claim[]> {
  const setting = { ...asPrinted(given), ...(algorithm !== 'ib' && { Tstop: 2 }) };
  const { n, C, s } = setting;
  const outcome = await trial(algorithm, setting, seed);
  const { d, m } = sizeUp(algorithm, setting).code;
  const { what, formula, bound, exact, value } = messagesOf(algorithm, setting, outcome);
  const where = `${NAMES[algorithm]} (${describe(algorithm, setting)})`;
  const [ofMessages, ofStorage] = THEOREMS[algorithm];
  const mostStored = n * (algorithm === 'f' ? storageFactor(setting) : s);
  const premise = algorithm === 'f' && needingCode(s);
  return [
    judged({
      id: `theorem-${ofMessages}/${name}`,
      section: `Theorem ${ofMessages}`,
      quantity: `the ${what} in a round of ${where}`,
      unit: 'messages',
      paper: `${formula} = ${bound}`,
      exact,
      measured: { value, samples: 1 },
      holds: value <= bound,
      ...(value < outcome.messages && {
        note: `With the answers that it does not count, there are ${outcome.messages}.`,
      }),
      ...premise,
    }),
    judged({
      id: `theorem-${ofStorage}/${name}`,
      section: `Theorem ${ofStorage}`,
      quantity: `the storage at the bistros of ${where}`,
      unit: 'files',
      paper: `${algorithm === 'f' ? 'O(n): at most αs·n' : 'O(n log n): at most n·s'} = ${short(mostStored)}`,
      exact: ((algorithm === 'ib' ? Math.max(0, n - C) : n) * d) / m,
      measured: { value: outcome.peakStored / m, samples: 1 },
      holds: outcome.peakStored / m <= mostStored + 1e-9,
      ...premise,
    }),
  ];
}

/** Up to four numbers of clients, which end at `n`. */
function sweep(n: number, divisors: readonly number[] = [30, 10, 3, 1]): number[] {
  return [...new Set(divisors.map((divisor) => Math.ceil(n / divisor)))];
}

/** The power of n with which a count grows. */
const exponentOf = (rows: readonly { n: number; requests: number }[]): number =>
  linearRegression(rows.map(({ n, requests }) => [Math.log(n), Math.log(requests)])).m;

/** When all clients try the groups in one order, the k-th to be admitted has asked ⌈k/room⌉ of them. */
function requestsInOneOrder(n: number, room: number): number {
  return Array.from({ length: n }, (_, index) => Math.ceil((index + 1) / room)).reduce((sum, asked) => sum + asked);
}

export const costExperiments: Experiment[] = [
  {
    title: 'Messages and storage (Table 1.1)',
    async run({ seed, params, progress }) {
      const claims: Claim[] = [];
      for (const [index, algorithm] of CENTRAL.entries()) {
        for (const one of casesOf(params, { 'set-C': SETS.C, 'set-D': SETS.D })) {
          claims.push(...(await costClaims(algorithm, one, seed)));
        }
        progress((index + 1) / CENTRAL.length);
      }
      return { claims };
    },
  },
  {
    title: 'Messages and storage as n grows',
    async run({ seed, params, progress }) {
      const [[, given]] = casesOf(params, { growth: { ...SETS.C, n: 600 } });
      const largest = forDistributed(given);
      const rows: { n: number; series: string; 'messages per client': number; 'storage per file': number }[] = [];
      for (const n of sweep(largest.n)) {
        const setting = withClients(given, n);
        for (const algorithm of Object.keys(NAMES) as Algorithm[]) {
          const { messages, peakStored } = await trial(algorithm, setting, seed);
          const storage = peakStored / sizeUp(algorithm, setting).code.m / n;
          rows.push({ n, series: NAMES[algorithm], 'messages per client': messages / n, 'storage per file': storage });
        }
        progress(n / largest.n);
      }
      const value = rows.at(-1)!['storage per file'];
      const { d, m } = sizeUp('df', largest).code;
      const claim = judged({
        id: 'theorem-15/growth',
        section: 'Theorem 15',
        quantity: `the storage that A_DF takes for each file (${describe('df', largest)})`,
        unit: 'files',
        paper: `O(n) in all: at most αs = ${short(storageFactor(largest))} for each file`,
        exact: d / m,
        measured: { value, samples: 1 },
        holds: value <= storageFactor(largest) + 1e-9,
        ...needingCode(largest.s),
      });
      const where = `C = ${given.C}, p = ${given.p}, ε = ${given.epsilon}`;
      const figures = [
        bars('messages', `Messages per client (${where})`, rows, 'messages per client', 'messages per client'),
        bars('storage', `Storage per file (${where})`, rows, 'storage per file', 'storage per file (file sizes)'),
      ];
      return { claims: [claim], figures };
    },
  },
  {
    title: 'The search for a group in A_DF',
    async run({ seed, params, progress }) {
      const [[name, given]] = casesOf(params, { growth: { ...SETS.C, n: 256, C: 1 } });
      const setting = forDistributed(given);
      const { groups, code } = sizeUp('df', setting);
      const room = setting.C * code.m;
      const search = async (probing: string): Promise<{ n: number; series: string; requests: number }[]> => {
        const rows = [];
        for (const n of sweep(setting.n, [8, 4, 2, 1])) {
          const { sent } = await trial('df', { ...setting, n, probing }, seed);
          rows.push({ n, series: `${probing} order`, requests: sent.ALLOC });
        }
        return rows;
      };
      const fixed = await search('fixed');
      progress(0.6);
      const random = await search('random');
      const value = fixed.at(-1)!.requests;
      const growth = `They grow as n to the power ${short(exponentOf(fixed))}, or ${short(exponentOf(random))} if each client draws its own order.`;
      const claim = judged({
        id: `theorem-14/${name}`,
        section: 'Theorem 14',
        quantity: `the requests for space when all clients try the groups in one order (${describe('df', setting)})`,
        unit: 'messages',
        paper: `O(n²): at most n for each of the n/(Cm) groups, ${setting.n * groups}`,
        exact: requestsInOneOrder(setting.n, room),
        measured: { value, samples: 1 },
        holds: value <= setting.n * groups,
        ...(fixed.length > 1 && { note: growth }),
        ...needingCode(setting.s),
      });
      const title = `Requests for space in A_DF (C = ${setting.C}, d = ${code.d}, m = ${code.m})`;
      return {
        claims: [claim],
        figures: [lines('search', title, [...fixed, ...random], 'requests', 'requests (messages)')],
      };
    },
  },
  {
    title: 'The load on the server',
    async run({ seed, params }) {
      const [[name, setting]] = casesOf(params, { 'set-D': SETS.D });
      const rows: { n: number; series: string; 'files in flight': number }[] = [];
      for (const n of sweep(setting.n)) {
        for (const [series, Tstop] of [
          ['through bistros', 2],
          ['direct', 1],
        ] as const) {
          const { peakLoad } = await trial('bi', { ...withClients(setting, n), Tstop }, seed);
          rows.push({ n, series, 'files in flight': peakLoad });
        }
      }
      const [relieved, direct] = rows.slice(-2).map((row) => row['files in flight']);
      const load: Claim = {
        id: `hot-spot/${name}`,
        section: 'Chapter 1',
        quantity: `the most files on their way to the server at once in A_BI, when all clients arrive together (${describe('bi', asPrinted(setting))})`,
        unit: 'files',
        measured: { value: relieved, samples: 1 },
        note: `Direct upload has ${direct}. Either way the server gets one small request from each of the ${setting.n} clients.`,
      };
      const title = `The most files on their way to the server at once (C = ${setting.C})`;
      return { claims: [load], figures: [lines('load', title, rows, 'files in flight', 'load (files in flight)')] };
    },
  },
];
