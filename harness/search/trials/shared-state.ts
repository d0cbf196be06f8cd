// All nodes and runs share the variables of the scenario's own file. These show whether a result depends on that.

import { InputError } from '../../base/errors.ts';
import { shownPath } from '../../base/text.ts';
import type { PlannedNode } from '../../model/plan.ts';
import type { Schedule } from '../../model/schedule.ts';
import { Bench } from '../../modules/bench/bench.ts';
import type { Twin } from '../../modules/isolation.ts';
import { type Place, placeText } from '../../modules/state/reach.ts';
import { departureLines } from '../../run/replay.ts';
import { Runner } from '../../run/runner.ts';
import type { AnyScenario } from '../../run/scenario/define.ts';
import { build } from '../../run/scenario/plan.ts';
import { counterpartIn } from '../../run/scenario/reload.ts';
import type { Simulation } from '../../run/simulation.ts';
import { culpritOf, type Departure, Fingerprint, firstDeparture, type StepPrint } from '../../checks/fingerprint.ts';
import { awaiting, type Work } from '../../run/work.ts';

async function anew(scenario: AnyScenario, { graph }: Bench): Promise<AnyScenario> {
  const again = counterpartIn(await Bench.load(graph.project, true), scenario);
  if (again) return again;
  throw new InputError(
    `${shownPath(graph.project.entry)} does not define the same scenarios each time that it is loaded.`,
  );
}

/**
 * Makes a run again, with the scenario's file evaluated anew for each start of each node that uses its variables. Throws
 * an `InputError` if any node then does something else. `prints` are those of the run's steps.
 */
export function* requireIndependence(runner: Runner, sim: Simulation, prints: readonly StepPrint[]): Work<void> {
  const { schedule, nodes, ending } = sim;
  const isolation = runner.plans.isolationOf(runner.plans.for(schedule.params));
  const bench = isolation?.provenance.bench;
  if (!bench || !isolation.isShared) return;
  const twins = new Map<string, Twin[]>();
  const sharers = nodes.filter(({ planned }) => isolation.needsOf(planned).shared);
  for (const { id, incarnation } of sharers) {
    twins.set(id, []);
    for (let life = 0; life < incarnation; life++) {
      const { system, provenance } = build(yield* awaiting(anew(runner.scenario, bench)), schedule.params);
      twins.get(id)!.push({ ...provenance, spec: system.nodes[id] });
    }
  }
  const apart = yield* runner.simulate(schedule, {
    engine: sim.engine,
    twins,
    patience: sim.steps,
    watch: () => new Fingerprint(),
  });
  // The properties do not see what the twins write, so they may end that run sooner or later.
  const runs = [
    { steps: prints.slice(0, sim.steps), isSilent: ending?.kind === 'silence' },
    { steps: apart.watcher.prints, isSilent: apart.ending?.kind === 'silence' },
  ];
  const compared = Math.min(...runs.map(({ steps, isSilent }) => (isSilent ? Infinity : steps.length)));
  const departure = firstDeparture(runs[0].steps.slice(0, compared), runs[1].steps.slice(0, compared));
  if (!departure) return;
  const id = culpritOf(departure);
  const { planned } = sharers.find((node) => node.id === id) ?? sharers[0];
  throw dependence(planned, isolation.needsOf(planned).shared!, departure);
}

/** The mistake, if a node with the variables of the bench has done otherwise than with its own. */
export function dependence({ id, site }: PlannedNode, place: Place, departure: Departure): InputError {
  return new InputError(
    [
      `What node "${id}" does depends on ${placeText(place)}. The scenario's file has made or holds that, so all nodes and ` +
        `runs share it, and no crash resets it. Two runs of one schedule differ at step ${departure.step}:`,
      ...departureLines(departure, [' first', 'second']),
      site?.kind === 'service'
        ? 'Make what should outlive a crash in a function, as in state: () => ({ … }), and the rest in `start`.'
        : 'Move it, and the code that makes and uses it, to a module that the scenario imports. Each node then has its own.',
    ].join('\n'),
  );
}

/** Throws an `InputError` if a violation needs what earlier runs have left in a spy. */
export async function requireFreshViolation(runner: Runner, schedule: Schedule): Promise<void> {
  const { provenance, spy } = runner.plans.isolationOf(runner.plans.for(schedule.params)) ?? {};
  if (!provenance?.bench || !spy) return;
  const { violation } = await new Runner(await anew(runner.scenario, provenance.bench)).execute(schedule, {
    engine: 'xstate',
  });
  if (!violation) throw staleSpy(spy);
}

export function staleSpy(spy: Place | undefined): InputError {
  return new InputError(
    `A property's answer depends on what earlier runs have left in ${spy ? placeText(spy) : 'a spy'}. Have the node emit an event instead, ` +
      'and count it with an observer, which starts anew in each run.',
  );
}
