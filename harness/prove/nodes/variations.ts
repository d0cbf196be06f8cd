// Session ids and the last digits of random numbers would make every round of a loop a new state, and most code does not
// depend on them. To learn whether it does, a step is taken again with others.

import { isInputError } from '../../base/errors.ts';
import { mix, unit } from '../../base/hash.ts';
import type { StockProcess } from '../../actors/stock/stock-process.ts';
import { timed } from '../../run/watchdog.ts';
import type { SimNode } from '../../world/node.ts';
import { StartOver } from '../refinements.ts';
import type { Dependence } from './dependence.ts';
import type { Describer } from './describe.ts';
import type { Act } from './trigger.ts';
import type { Local, Outcome } from './local.ts';
import type { Restorer } from './restorer.ts';
import type { Nudges, Samples } from './samples.ts';
import type { Effects, Stepper } from './stepper.ts';

/** Primes, so that the remainders of the ids change too. The second is for code that takes a bit of an id's hash. */
const SESSIONS_SKIPPED = [1_000_003, 7];

/** How often a step is taken with other random numbers, to see whether it can go another way. */
const OTHER_DRAWS = 2000;
/** In the nth state in which a site draws, an nth of those are tried for a missed option, but at least so many. */
const FEWEST_DRAWS = 24;

/** What a step is taken with in place of the usual. */
interface Change {
  readonly skipped?: number;
  readonly nudges?: Nudges;
  readonly other?: Samples['other'];
  /** The steps before it keep their numbers. */
  readonly isLastOnly?: boolean;
}

/** The numbers for one of so many rounds. The first numbers of all rounds are evenly spread. */
function numbersOf(round: number, rounds: number): () => number {
  let draws = 0;
  return () => (draws++ === 0 ? (round + 0.5) / rounds : unit(mix(round, draws)));
}

/** The sites of the sampled numbers that may have had a part in a step. */
export const sitesAfter = (from: Local, { sites }: Effects): string[] => [...new Set([...from.sites, ...sites])];

export class Variations {
  /** By site: in how many states it has been searched for a missed option. */
  private readonly searched = new Map<string, number>();

  constructor(
    private readonly stepper: Stepper,
    private readonly restorer: Restorer,
    private readonly describer: Describer,
    private readonly dependence: Dependence,
  ) {}

  /** Call it right after the step. Throws `StartOver` if that depends on something new. */
  test({ from, act, failure }: Outcome, effects: Effects): void {
    const { sessions, idSites } = this.dependence;
    const node = this.stepper.nodes[from.node];
    const { machine } = node.planned.spec;
    const hasSessions = sessions.get(machine) === 'tested' && (node.life!.process as StockProcess).tree.sessions > 0;
    const sites = sitesAfter(from, effects).filter((site) => !idSites.has(site));
    if ((!hasSessions && sites.length === 0) || failure?.kind === 'loop') return;
    const usual = this.resultOf(node, effects);
    if (hasSessions && SESSIONS_SKIPPED.some((skipped) => this.vary(from, act, { skipped }) !== usual)) {
      sessions.set(machine, 'counted');
      throw new StartOver();
    }
    const withApart = (apart: readonly string[]): string =>
      this.vary(from, act, { nudges: new Map(sites.map((site) => [site, apart.includes(site) ? 'apart' : 'alike'])) });
    if (sites.length === 0 || withApart(sites) === usual) return;
    // A test for a very small chance also differs from the usual, but no more than that.
    const alike = withApart([]);
    const found = sites.filter((site) => withApart([site]) !== alike);
    for (const site of found) idSites.add(site);
    if (found.length > 0) throw new StartOver();
  }

  /** Whether random numbers that are not tried make an outcome's step end otherwise than all its `known` ones. */
  mayGoOtherwise({ from, act, isSampled }: Outcome, known: readonly Outcome[]): boolean {
    if (!isSampled && from.sites.length === 0) return false;
    const results = new Set(known.map((outcome) => this.vary(from, outcome.act, {})));
    for (let round = 0; round < OTHER_DRAWS; round++)
      if (!results.has(this.vary(from, act, { other: numbersOf(round, OTHER_DRAWS) }))) return true;
    return false;
  }

  /**
   * Whether a step that draws at a site has an option, such as a face of a die, that none of its `known` outcomes takes.
   * An option is a result that comes twice, which an id never does.
   */
  missesOption(known: readonly Outcome[], site: string): boolean {
    const nth = (this.searched.get(site) ?? 0) + 1;
    this.searched.set(site, nth);
    const rounds = Math.max(FEWEST_DRAWS, Math.ceil(OTHER_DRAWS / nth));
    const results = new Set(['', ...known.map(({ from, act }) => this.vary(from, act, {}))]);
    const others = new Set<string>();
    for (let round = 0; round < rounds; round++) {
      const { from, act } = known[round % known.length];
      const next = numbersOf(round, rounds);
      const other = (at: string): number | undefined => (this.dependence.idSites.has(at) ? undefined : next());
      const result = this.vary(from, act, { other, isLastOnly: true });
      if (others.has(result)) return true;
      if (!results.has(result)) others.add(result);
    }
    return false;
  }

  /** What comes of an act, if the steps since the last saved state are all taken with other ids or numbers. */
  private vary(from: Local, act: Act, { skipped = 0, nudges, other, isLastOnly }: Change): string {
    const { stepper, restorer } = this;
    const node = stepper.nodes[from.node];
    const path: Local[] = [];
    let first = from;
    for (; first.parent && !first.saved; first = first.parent) path.unshift(first);
    restorer.goTo(first);
    restorer.leave(node);
    stepper.sessionsSkipped = skipped;
    stepper.samples.nudges = nudges;
    if (first.saved) (node.life!.process as StockProcess).tree.sessions += skipped;
    try {
      for (const local of path) {
        // Only a number that a state may be keeping unseen has a part in the later steps.
        stepper.samples.other = local.sites.length > 0 && !isLastOnly ? other : undefined;
        timed(() => stepper.perform(node, local.act!), undefined);
      }
      stepper.samples.other = other;
      return this.resultOf(
        node,
        timed(() => stepper.perform(node, act), undefined),
      );
    } catch (error) {
      // The steps have gone another way, on which the next cannot be taken.
      if (error instanceof TypeError || isInputError(error)) return '';
      throw error;
    } finally {
      stepper.sessionsSkipped = 0;
      stepper.samples.nudges = stepper.samples.other = undefined;
    }
  }

  /** All that can be seen of a step that has just been taken, but for the lengths of timers. */
  private resultOf(node: SimNode, { step, failure }: Effects): string {
    const { describer, restorer } = this;
    if (failure) return failure.property;
    const { actors, pending, isPlain } = describer.describe(node);
    restorer.leave(node, isPlain && node.up);
    const sent = step?.sent.map(({ to, event }) => [to, event]);
    return `${actors} ${pending} ${describer.seenOf([sent, step?.emitted, node.up || node.remains?.json])}`;
  }
}
