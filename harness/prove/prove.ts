import { InputError, unknownName } from '../base/errors.ts';
import { requireShape } from '../base/schema.ts';
import type { Plan } from '../model/plan.ts';
import type { PropertyData } from '../model/properties.ts';
import { forgetClosures } from '../modules/state/closures.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { checkParams, completeParams } from '../run/scenario/params.ts';
import { requireScenario } from '../run/scenario/plan.ts';
import { runnable } from '../run/scenario/reload.ts';
import { ClosingCheck } from './closing-check.ts';
import { Limits } from './limits.ts';
import { REDUCTIONS } from './model.ts';
import { refusal } from './nodes/stepper.ts';
import { type ProveOptions, proveOptions } from './options.ts';
import { Refinements } from './refinements.ts';
import { factsOf, type ProveResult, resultOf } from './result.ts';
import { Searches } from './searches.ts';

/** Each state has a column for every node. */
const MAX_NODES = 200;

function requirePlainNodes({ nodes }: Plan): void {
  if (nodes.length > MAX_NODES)
    throw new InputError(
      `prove takes at most ${MAX_NODES} nodes, not ${nodes.length}. Make the system smaller, or use check.`,
    );
  for (const { id, site, spec } of nodes) {
    if (site) throw refusal(id, `it is a ${site.kind}, and so holds state that cannot be compared`);
    if (spec.globals) throw refusal(id, 'its `globals` cannot be compared');
  }
}

/** A property comes with the `reachable` of its premise. */
function propertiesOf({ properties }: Plan, only: readonly string[] | undefined): PropertyData[] {
  const names = properties.map(({ name }) => name);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined) throw new InputError(unknownName('property', unknown, names));
  const chosen = properties.filter(({ name }) => only?.includes(name) ?? true);
  return properties.filter((one) => chosen.some((other) => other === one || other.premise?.goal === one.goal));
}

/** Tests leave out the check, which would hide a hole in the searches. */
export async function proveOrSearch(
  scenario: AnyScenario,
  options: ProveOptions,
  checks: boolean,
): Promise<ProveResult> {
  requireScenario(scenario);
  requireShape(proveOptions, options, 'The options of prove');
  checkParams(scenario, options.params ?? {});
  const params = completeParams(scenario, options.params ?? {}, 0);
  forgetClosures();
  const runner = new Runner(await runnable(scenario, params, true));
  const plan = runner.plans.for(params);
  requirePlainNodes(plan);
  const { only, reductions = REDUCTIONS } = options;
  const subject = { runner, plan, properties: propertiesOf(plan, only), reductions, refinements: new Refinements() };
  return withVirtualGlobals(async () => {
    await runner.watchdog.perform(() => runner.prepare(plan));
    const limits = new Limits(options);
    const searches = new Searches(subject, limits, params);
    const closing = checks ? new ClosingCheck(subject, limits, params) : undefined;
    const found = await searches.run(async () => (await closing?.findsViolation()) === true);
    const facts = factsOf(subject, limits, params, found, searches.notes);
    const isOver = !closing || found.violation || found.summary.stoppedBy === 'interrupt';
    return resultOf(isOver ? facts : await closing.addTo(facts, searches));
  });
}

/**
 * Visits every state that a scenario can reach, in any order of its messages and timers and under its faults, with more
 * and more time-outs. A violation comes with a short path to it, which the scenario's timing allows.
 *
 * @example
 * const { verdict, report } = await prove(scenario, { timeouts: 2 });
 * expect(verdict, report).toBe('holds');
 */
export function prove(scenario: AnyScenario, options: ProveOptions = {}): Promise<ProveResult> {
  return proveOrSearch(scenario, options, true);
}
