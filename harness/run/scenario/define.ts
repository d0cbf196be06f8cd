import { dirname } from 'node:path';
import { z } from 'zod';
import { requireXState5 } from '../../base/packages.ts';
import { requireShape, strict } from '../../base/schema.ts';
import type { Params } from '../../model/schedule.ts';
import type { System } from '../../model/system.ts';
import type { Machines } from '../../model/world.ts';
import { callingFiles } from '../../modules/bench/calling-files.ts';
import { recorded } from '../../modules/bench/recording.ts';
import type { AnyArbitrary } from '../../base/arbitraries.ts';
import { noteOrigin } from './origin.ts';

/**
 * The values that `build` gets for some declared parameters: each default, or what each arbitrary generates.
 *
 * @example
 * const params = { servers: fc.integer({ min: 1, max: 5 }), bug: false };
 * const values: ParamValues<typeof params> = { servers: 3, bug: true };
 */
export type ParamValues<P> = { readonly [K in keyof P]: P[K] extends AnyArbitrary<infer Value> ? Value : P[K] };

interface Named {
  readonly name: string;
  readonly description?: string;
  /** Events, states and children that are spelt as you mean them, though almost like another name. */
  readonly intendedNames?: readonly string[];
}

/**
 * What `defineScenario` returns: a name, parameters, and the system that each choice of them builds.
 *
 * @example const { nodes } = scenario.build({});
 */
export interface Scenario<M = Machines, P = Params> extends Named {
  /** Each is a default value or a fast-check arbitrary. */
  readonly params: Params;
  /** What a saved schedule gets for these parameters, if it is from before they were added. */
  readonly formerParams?: Params;
  build(params: P): System<M>;
  /** The file that called `defineScenario`. */
  readonly definedIn: string | undefined;
}

/**
 * A scenario of any machines and parameters.
 *
 * @example const all: AnyScenario[] = [scenario];
 */
// oxlint-disable-next-line typescript/no-explicit-any -- machines and parameters appear in both variances
export type AnyScenario = Scenario<any, any>;

const named = {
  name: z.string().min(1),
  description: z.string().optional(),
  intendedNames: z.array(z.string()).optional(),
};
const record = z.record(z.string(), z.unknown()).optional();
const fixed = z.looseObject(named);
const generated = strict({ ...named, params: record, formerParams: record, build: z.function() });

/**
 * Defines a scenario: a fixed system, or `params` and a function that builds a system from their values.
 *
 * @example
 * defineScenario({
 *   name: 'mail',
 *   nodes: { a: { machine } },
 *   faults: { crash: { max: 1, downFor: [10, 100] } },
 *   horizon: 1000,
 *   properties: [safety('it never fails', ({ nodes }) => !nodes.a.matches('failed'))],
 * });
 */
export function defineScenario<M, P extends Params>(
  definition: Named & {
    /** Each is a default value or a fast-check arbitrary. Values are saved in schedule files, and so have to be JSON. */
    readonly params?: P;
    /** What a saved schedule gets for these parameters, if it is from before they were added. */
    readonly formerParams?: Partial<ParamValues<P>>;
    /**
     * It has to depend on its parameters alone. Create machines outside it, since one that it creates is analysed again
     * for each set of parameters.
     */
    readonly build: (params: ParamValues<P>) => System<M>;
  },
): Scenario<M, ParamValues<P>>;
export function defineScenario<M>(definition: Named & System<M>): Scenario<M>;
export function defineScenario(
  definition: Named & (System | { params?: Params; build: (params: Params) => System }),
): Scenario {
  const files = callingFiles(defineScenario);
  const [definedIn] = files as (string | undefined)[];
  if (definedIn !== undefined) requireXState5(dirname(definedIn));
  requireShape(fixed, definition, 'The scenario');
  let scenario: Scenario;
  if ('nodes' in definition || !('build' in definition || 'params' in definition)) {
    const { name, description, intendedNames, ...system } = definition as Named & System;
    scenario = { name, description, intendedNames, params: {}, build: () => system, definedIn };
  } else {
    requireShape(generated, definition, `Scenario "${definition.name}"`);
    const build = (params: Params): System => recorded(definition.build)(params);
    scenario = { ...definition, params: definition.params ?? {}, build, definedIn };
  }
  noteOrigin(scenario, files);
  return scenario;
}

/**
 * Wrap what `build` returns in this, and TypeScript infers the nodes for its properties as it does in a fixed scenario.
 * For a cluster with several kinds of node, give `build` a return type such as
 * ``System<{ server: typeof server; [id: `c${number}`]: typeof client }>`` instead.
 *
 * @example
 * const build = ({ horizon }: { horizon: number }) =>
 *   defineSystem({ nodes: { a: { machine } }, horizon, properties: [termination('it ends')] });
 */
export function defineSystem<M>(system: System<M>): System<M> {
  return system;
}

export function isScenario(value: unknown): value is AnyScenario {
  return typeof value === 'object' && value !== null && 'definedIn' in value && 'build' in value;
}
