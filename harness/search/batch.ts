import type fc from 'fast-check';
import { isInputError } from '../errors.ts';
import { struckFaults } from '../run/result.ts';
import type { Params } from '../scenario/define.ts';
import { Dice } from './dice.ts';
import { drawSwarm, Extensions, type Parent, retimed } from './extend.ts';
import { type Knowledge, worthOf } from './features.ts';
import { Sites } from './sites.ts';
import type { Tally } from './tally.ts';
import type { Candidate, Stop, Trials } from './trials.ts';

/** A unit of work. Its result depends on this and on the knowledge alone, whichever thread does it. */
export interface Batch {
  readonly seed: number;
  /** The place of its first run in the whole check. */
  readonly firstRun: number;
  readonly runs: number;
  /** The schedule to extend. Without one, the batch starts from new fault-free runs. */
  readonly parent?: Candidate;
}

/** A run that showed features which were new to its batch. */
export interface Find {
  readonly candidate: Candidate;
  readonly features: readonly number[];
}

export interface BatchResult {
  readonly tally: Tally;
  readonly finds: readonly Find[];
  readonly learnt: ReadonlyMap<number, number>;
  readonly stop: Stop | undefined;
}

/** Parameters are drawn from a seed of their own, so that the draw can be made again with what shrinking needs. */
export function drawParams(params: fc.Arbitrary<Params>, paramSeed: number): fc.Value<Params> {
  return params.generate(Dice.seeded(paramSeed).random, paramSeed % 4 === 0 ? 2 : undefined);
}

interface Seen extends Parent {
  readonly paramSeed: number;
  readonly worth: number;
}

async function explore(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  batch: Batch,
  finds: Find[],
  isOver: () => boolean,
): Promise<void> {
  const { features } = trials;
  const dice = Dice.seeded(batch.seed);
  let runs = 0;

  const goesOn = (): boolean =>
    runs < batch.runs && !trials.stop && trials.tally.cuts.length === 0 && !(runs > 0 && isOver());
  const attempt = async ({ schedule: tried, paramSeed }: Candidate): Promise<Seen> => {
    const log = trials.logs[runs === 0 ? 0 : 1 + (runs % 2)];
    const sim = await trials.run({ schedule: tried, paramSeed }, batch.firstRun + runs++, log);
    const schedule = { ...tried, faults: struckFaults(sim) };
    const fresh = features.endRun();
    if (fresh.length > 0) finds.push({ candidate: { schedule, paramSeed }, features: fresh });
    const sites = new Sites(log, sim.plan);
    const worth = fresh.reduce((most, slot) => Math.max(most, worthOf(slot)), 0);
    return { plan: sim.plan, schedule, strikes: sim.ledger.strikes, sites, paramSeed, worth };
  };
  const extend = (parent: Seen, swarm = drawSwarm(dice)): Promise<Seen> =>
    attempt({
      schedule: new Extensions(parent, swarm, features).generate(dice.random).value,
      paramSeed: parent.paramSeed,
    });

  if (batch.parent) {
    const root = await attempt(batch.parent);
    for (let last = root; goesOn();) {
      last = await extend(dice.chance(last.worth >= 8 ? 0.8 : last.worth > 0 ? 0.5 : 0.25) ? last : root);
    }
  } else {
    while (goesOn()) {
      const paramSeed = dice.seed();
      const blank = { seed: 0, params: drawParams(params, paramSeed).value, faults: [] };
      let last = await attempt({ schedule: retimed(blank, dice), paramSeed });
      const swarm = drawSwarm(dice);
      for (let depth = dice.bySize([1, 16]); depth > 0 && goesOn(); depth--) last = await extend(last, swarm);
    }
  }
}

export async function runBatch(
  trials: Trials,
  params: fc.Arbitrary<Params>,
  batch: Batch,
  knowledge: Knowledge,
  isOver: () => boolean = () => false,
): Promise<BatchResult> {
  const finds: Find[] = [];
  trials.features.beginBatch(knowledge);
  await explore(trials, params, batch, finds, isOver).catch((error: unknown) => {
    if (!isInputError(error)) throw error;
    trials.stop = { kind: 'mistake', message: error.message };
  });
  return { tally: trials.takeTally(), finds, learnt: trials.features.learnt, stop: trials.stop };
}
