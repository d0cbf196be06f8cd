import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { defineScenario, run, safety, type System } from 'statequake';
import { expect } from 'vitest';
import { fromPromise } from 'xstate';

/** A scenario with nothing to prove, except where `rest` says otherwise. */
export const scenarioOf = (nodes: object, rest: Partial<System> = {}) =>
  defineScenario({
    name: 'disk',
    nodes: nodes as System['nodes'],
    horizon: 1000,
    properties: [safety('anything goes', () => true)],
    ...rest,
  });

/** A node that runs a function at each start. */
export const running = (body: () => unknown, rest: object = {}) => ({
  machine: fromPromise(async () => body()),
  ...rest,
});

/** What a function returns when a node runs it. */
export async function inNode(body: () => unknown, seed = 0): Promise<unknown> {
  const { world, verdict, violation } = await run(scenarioOf({ a: running(body) }, { horizon: 100_000 }), { seed });
  expect(verdict, violation?.story).toBe('holds');
  expect(world.nodes.a.status).toBe('done');
  return world.nodes.a.output;
}

/** All that is below a directory. */
export function treeOf(directory: string): unknown {
  return readdirSync(directory).map((name) => {
    const path = join(directory, name);
    const stats = lstatSync(path);
    const held = stats.isDirectory()
      ? treeOf(path)
      : stats.isFile()
        ? readFileSync(path, 'latin1')
        : readlinkSync(path);
    return [name, stats.mode.toString(8), held];
  });
}
