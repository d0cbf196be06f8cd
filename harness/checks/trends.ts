// A run that repeats its steps may yet be getting somewhere, by counting. That is so if a number falls toward zero, or
// if a guard or the goal would answer otherwise once the numbers that rise had risen much further. A count of attempts
// that nothing asks about leads nowhere.

import { guardsOf } from '../actors/chart/guards.ts';
import { fieldOf, isRecord } from '../base/plain.ts';
import type { Scope } from '../model/host.ts';
import type { Actor } from '../model/process.ts';
import { inScope } from '../platform/in-scope.ts';
import type { SimNode } from '../world/node.ts';
import type { Step } from '../world/step.ts';

/** How far the rising numbers and the clocks are put ahead. It leaves their differences, and most remainders, as they are. */
export const AHEAD = 720_720 * 10_000;
/** Where a count may be meant to end, besides the numbers that the contexts hold. */
const ROUND = [1e3, 1e4, 1e5, 1e6, 1e7].flatMap((unit) =>
  [10, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90].map((n) => n * unit),
);
/** How much of a context is looked at, and at how many children. */
const MAX_DEPTH = 4;
const MAX_ITEMS = 100;
const MAX_CHILDREN = 100;

/** A copy of some data with other numbers in it. `change` is also shown the size of each collection. */
function mapNumbers(value: unknown, change: (n: number, path: string) => number, path = 'context', depth = 0): unknown {
  if (typeof value === 'number') return change(value, path);
  if (depth === MAX_DEPTH) return value;
  const part = (item: unknown, key: unknown): unknown => mapNumbers(item, change, `${path}.${String(key)}`, depth + 1);
  if (isRecord(value)) {
    const keys = Object.keys(value);
    change(keys.length, `${path}.(size)`);
    return keys.length > MAX_ITEMS
      ? value
      : Object.fromEntries(keys.map((key) => [key, part(fieldOf(value, key), key)]));
  }
  if (Array.isArray(value)) return change(value.length, `${path}.length`) > MAX_ITEMS ? value : value.map(part);
  if (!(value instanceof Map || value instanceof Set)) return value;
  if (change(value.size, `${path}.size`) > MAX_ITEMS || value instanceof Set) return value;
  return new Map([...value].map(([key, item], index) => [key, part(item, index)]));
}

/** Of one number: its last value, and which ways it has moved. */
interface Trend {
  value: number;
  hasRisen: boolean;
  hasFallen: boolean;
  /** Whether it has moved between the last two looks. */
  isMoving: boolean;
}

/** What a guard sees of a node's clocks, if they are put `ahead`. */
function clocksOf({ clock, life }: SimNode, ahead: number): Scope {
  return {
    host: undefined,
    wallNow: () => clock.wholeWall + ahead,
    monotonicNow: () => life!.monotonicNow() + ahead,
    timeOrigin: () => life!.timeOrigin(),
    random: () => 0.5,
  };
}

/** A context as it is, with its rising numbers far ahead, and with them at each of some bounds. */
function futuresOf(context: unknown, trends: ReadonlyMap<string, Trend>, bounds: readonly number[]): unknown[] {
  const rising = new Set([...trends].filter(([, t]) => t.isMoving && !t.hasFallen).map(([path]) => path));
  const risen = (to: (value: number) => number): unknown =>
    rising.size === 0 ? context : mapNumbers(context, (value, path) => (rising.has(path) ? to(value) : value));
  return [context, risen((value) => value + AHEAD), ...bounds.map((bound) => risen((value) => Math.max(value, bound)))];
}

/** Whether a question about the future with some index has another answer far ahead, or at just one bound, as `===` has. */
function changes(bounds: readonly number[], ask: (future: number) => unknown): boolean {
  const [present, ahead, ...atBounds] = Array.from({ length: 2 + bounds.length }, (_, future) => {
    try {
      return Boolean(ask(future));
    } catch {
      return undefined;
    }
  });
  return ahead !== present || atBounds.filter((answer) => answer !== present).length === 1;
}

/** Follows the numbers in the contexts of a run, from one look to the next. */
export class Trends {
  looks = 0;
  private readonly actors = new Map<Actor, { readonly node: SimNode; readonly trends: Map<string, Trend> }>();
  /** Those that have moved since the last look. */
  private readonly children = new Map<Actor, SimNode>();

  constructor(private readonly nodes: readonly SimNode[]) {}

  note({ target, childMoved }: Step): void {
    if (!childMoved || this.children.size > MAX_CHILDREN) return;
    for (const { actor } of target.life!.process.activity) this.children.set(actor, target);
  }

  look(): void {
    const { actors, children } = this;
    const before = new Map(actors);
    const roots = this.nodes.filter(({ up }) => up).map((node) => [node.life!.process, node] as const);
    actors.clear();
    for (const [actor, node] of [...roots, ...children]) {
      const [known, trends] = [before.get(actor)?.trends, new Map<string, Trend>()];
      actors.set(actor, { node, trends });
      mapNumbers(actor.context, (value, path) => {
        const { value: last = value, hasRisen = false, hasFallen = false } = known?.get(path) ?? {};
        const [rises, falls] = [value > last, value < last];
        trends.set(path, {
          value,
          hasRisen: hasRisen || rises,
          hasFallen: hasFallen || falls,
          isMoving: rises || falls,
        });
        return value;
      });
    }
    children.clear();
    this.looks++;
  }

  /** Where the run may be getting, in words, if anywhere. `isMet` asks for the goal. */
  hope(isMet: () => boolean): string | undefined {
    const { nodes, actors } = this;
    const numbers = [...actors.values()].flatMap(({ trends }) => [...trends.values()]);
    const held = numbers.filter(({ value, isMoving }) => !isMoving && value > ROUND[0]).map(({ value }) => value);
    const bounds = [...new Set([...ROUND, ...held.slice(0, MAX_ITEMS)])];
    const ofRoots = new Map<SimNode, unknown[]>();
    for (const [actor, { node, trends }] of actors) {
      const isRoot = actor === node.life!.process;
      const who = isRoot ? node.id : `${node.id}/${actor.id}`;
      for (const [path, { value, hasRisen, isMoving }] of trends)
        if (isMoving && !hasRisen && value > 0) return `${path} of ${who} is falling toward 0`;
      const futures = futuresOf(actor.context, trends, bounds);
      const waits = (guard: (context: unknown) => unknown): boolean =>
        changes(bounds, (i) => inScope(clocksOf(node, i === 1 ? AHEAD : 0), () => guard(futures[i])));
      if (guardsOf(actor.outline).some(waits)) return `a guard of ${who} waits for a count or a time that is far off`;
      if (isRoot) ofRoots.set(node, futures);
    }
    const contexts = nodes.map(({ context }) => context);
    const goalWaits = changes(bounds, (i) => {
      for (const [node, futures] of ofRoots) node.context = futures[i];
      return isMet();
    });
    for (const node of nodes) node.context = contexts[node.index];
    return goalWaits ? 'it waits for a count that is far off' : undefined;
  }
}
