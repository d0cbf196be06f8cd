import { InputError } from '../base/errors.ts';
import { requireShape } from '../base/schema.ts';
import type { Plan } from '../model/plan.ts';
import { forgetClosures } from '../modules/state/closures.ts';
import { withVirtualGlobals } from '../platform/globals.ts';
import { rejectEvidentNames, rejectNames } from '../run/names.ts';
import { Runner } from '../run/runner.ts';
import type { AnyScenario } from '../run/scenario/define.ts';
import { checkParams, completeParams } from '../run/scenario/params.ts';
import { requireScenario } from '../run/scenario/plan.ts';
import { runnable } from '../run/scenario/reload.ts';
import { compareWithCheck, confirmSome, reportViolation } from './after-search.ts';
import { namesOf } from './gaps.ts';
import { refusal } from './nodes/stepper.ts';
import { type ProveOptions, proveOptions } from './options.ts';
import { Proof } from './proof.ts';
import { type ProveResult, resultOf } from './result.ts';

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

/**
 * Visits every state that a scenario can reach, in any order of its messages and timers and under its faults, with more
 * and more time-outs. A violation comes with a shortest path to it.
 *
 * @example
 * const { verdict, report } = await prove(scenario, { timeouts: 2 });
 * expect(verdict, report).toBe('holds');
 */
export async function prove(scenario: AnyScenario, options: ProveOptions = {}): Promise<ProveResult> {
  requireScenario(scenario);
  requireShape(proveOptions, options, 'The options of prove');
  checkParams(scenario, options.params ?? {});
  const params = completeParams(scenario, options.params ?? {}, 0);
  forgetClosures();
  const runner = new Runner(await runnable(scenario, params, true));
  const plan = runner.plans.for(params);
  requirePlainNodes(plan);
  return withVirtualGlobals(async () => {
    await runner.watchdog.perform(() => runner.prepare(plan));
    const proof = new Proof(runner, plan, options);
    try {
      await proof.run();
      const { violation, refinements, stoppedBy } = proof;
      const names = namesOf(proof);
      rejectEvidentNames(names, scenario, violation !== undefined);
      if (!violation && !stoppedBy) rejectNames(names, ({ isUnknown }) => isUnknown);
      const notes = refinements.asymmetry
        ? [`The nodes under \`interchangeable\` were searched one by one, because ${refinements.asymmetry}.`]
        : [];
      const found = violation
        ? await reportViolation(runner, proof, params, notes)
        : { runs: await confirmSome(runner, proof, params) };
      if (!violation && stoppedBy !== 'interrupt') await compareWithCheck(runner, proof, params, notes);
      return resultOf(proof, { scenario: scenario.name, params, runs: 1, notes, ...found });
    } finally {
      proof.close();
    }
  });
}
