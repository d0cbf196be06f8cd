// Whole uploads with the thesis's own code: Theorem 10, Corollary 6, and what the abstract says of A_DF.

import type { Fault } from '../../harness/index.ts';
import type { Claim, Experiment, ExperimentContext, Measurement } from '../kit/claim.ts';
import { leftAfter } from './exact.ts';
import { asPrinted, casesOf, describe, forDistributed, NAMES, SETS, type Setting } from './settings.ts';
import { type Outcome, shareOf, trial, trials } from './trials.ts';
import { judged, needingCode, restingOnLemma1, short } from './verdict.ts';

type Sized = Setting & { readonly s: number };

function corollary6(algorithm: 'f' | 'df', name: string, setting: Sized, outcomes: Outcome[]): Claim {
  const exact = leftAfter('f', setting, 1).chance;
  return judged({
    id: `corollary-6/${NAMES[algorithm]}-${name}`,
    section: algorithm === 'f' ? 'Corollary 6' : 'Corollary 6, proof of Theorem 14',
    quantity: `the chance that ${NAMES[algorithm]} needs a second round (${describe(algorithm, setting)})`,
    unit: 'per upload',
    paper: `at most ε = ${setting.epsilon}`,
    exact,
    measured: shareOf(outcomes, ({ rounds }) => rounds > 1),
    holds: exact <= setting.epsilon,
    note: 'A later round has no more groups, and so no greater chance of another.',
    ...restingOnLemma1(setting),
    ...needingCode(setting.s),
  });
}

/** The share of uploads that get every file in, when the server fails once between the deadline and the last file. */
async function survivingServer(
  algorithm: 'f' | 'df',
  sized: Setting,
  context: ExperimentContext,
): Promise<Measurement> {
  const setting = { ...sized, replacements: 1 };
  const { deadline, allInAt } = await trial(algorithm, setting, context.seed);
  const failure = (random: () => number): Fault[] => [
    { kind: 'crash', node: 'server', at: deadline! + Math.floor(random() * (allInAt! - deadline!)), downFor: 100 },
  ];
  const outcomes = await trials(algorithm, setting, context, failure);
  return shareOf(outcomes, (outcome) => outcome.allInAt !== undefined)!;
}

export const reliabilityExperiments: Experiment[] = [
  {
    title: 'One round of A_F, against one of A_BI',
    async run(context) {
      const [[name, given]] = casesOf(context.params, { 'set-E': SETS.E });
      const setting = { ...asPrinted(given), Tstop: 2 };
      const outcomes = await trials('f', setting, context);
      const [pieces, copies] = [leftAfter('f', setting, 1).chance, leftAfter('bi', setting, 1).chance];
      const theorem10 = judged({
        id: `theorem-10/${name}`,
        section: 'Theorem 10',
        quantity: `the chance that A_F needs one round (${describe('f', setting)})`,
        unit: 'per upload',
        paper: `at least that of A_BI, ${short(1 - copies)}`,
        exact: 1 - pieces,
        measured: shareOf(outcomes, ({ rounds }) => rounds === 1),
        holds: pieces <= copies,
        condition: 'D16',
        ...needingCode(setting.s),
      });
      return { claims: [theorem10, corollary6('f', name, setting, outcomes)] };
    },
  },
  {
    title: 'One round of A_DF',
    async run(context) {
      const [[name, given]] = casesOf(context.params, { 'set-E': SETS.E });
      const setting = { ...forDistributed(given), Tstop: 2 };
      return { claims: [corollary6('df', name, setting, await trials('df', setting, context))] };
    },
  },
  {
    title: 'A_DF against A_F, when the server fails',
    async run(context) {
      const [[, given]] = casesOf(context.params, { 'set-E': SETS.E });
      const setting = forDistributed(given);
      const central = await survivingServer('f', setting, context);
      const distributed = await survivingServer('df', setting, context);
      const [fewer, more] = [await trial('f', setting, context.seed), await trial('df', setting, context.seed)];
      const where = describe('df', setting);
      const reliability = judged({
        id: 'abstract/reliability',
        section: 'Abstract, chapter 4',
        quantity: `the chance that A_DF gets every file in, when its server fails once while collecting (${where})`,
        unit: 'per upload',
        paper: `higher than that of A_F, which is measured at ${short(central.value)}`,
        measured: distributed,
        holds: distributed.value > central.value,
        note: 'Both run as published, and bistros fail with probability p too. If only bistros fail, the two are equally reliable.',
        ...needingCode(setting.s),
      });
      const cost = judged({
        id: 'abstract/messages',
        section: 'Abstract',
        quantity: `the messages of A_DF when nothing fails (${where})`,
        unit: 'messages',
        paper: `more than those of A_F, which are measured at ${fewer.messages}`,
        measured: { value: more.messages, samples: 1 },
        holds: more.messages > fewer.messages,
        ...needingCode(setting.s),
      });
      return { claims: [reliability, cost] };
    },
  },
];
