import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { Chart } from '../actors/chart/chart.ts';
import { fieldOf, isPlainData, plain } from '../base/plain.ts';
import type { Outline } from '../model/outline.ts';
import { layOutChart } from './chart-layout.ts';
import type { PageMachine } from './data.ts';

/** The name of a guard or an action, however it was given. */
function nameOf(given: unknown): string {
  if (typeof given === 'string') return given;
  const { type, name } = given as { type?: string; name?: string };
  return type?.replace(/^xstate\./, '') ?? (name && !/^(guard|actions)$/.test(name) ? name : '(inline)');
}

/** A config may hold any data, as a context, an input or params, and that may be linked densely or nested deeply. */
const MAX_REPEATS = 5000;
const MAX_DEPTH = 100;
const MAX_TEXT_OF_INSTANCES = 200_000;

function configData(config: object): unknown {
  const seen = new Set<object>();
  let repeats = MAX_REPEATS;
  let room = MAX_TEXT_OF_INSTANCES;
  function convert(value: unknown, ancestors: readonly object[]): unknown {
    if (typeof value === 'function') return { type: value.name };
    if (typeof value !== 'object' || value === null) return plain(value);
    if (ancestors.includes(value)) return '(circular)';
    if (ancestors.length > MAX_DEPTH) return '(nested too deeply)';
    if (seen.size === seen.add(value).size && repeats-- <= 0) return '(shown elsewhere)';
    if ('getInitialSnapshot' in value) return 'id' in value ? value.id : '(inline)';
    if (!isPlainData(value)) {
      const data = room > 0 ? plain(value) : '(left out)';
      room -= JSON.stringify(data)?.length ?? 0;
      return data;
    }
    const inner = (part: unknown): unknown => convert(part, [...ancestors, value]);
    if (Array.isArray(value)) return value.map(inner);
    const field = (key: string): unknown => {
      const part = fieldOf(value, key);
      return value === config && key === 'context' && typeof part === 'object' ? plain(part) : inner(part);
    };
    return Object.fromEntries(Object.keys(value).map((key) => [key, field(key)]));
  }
  return convert(config, []);
}

/** An actor's definition as the Stately Inspector wants it: its config as JSON, at any depth, with functions by name. */
export function definitionOf(logic: AnyActorLogic, name: string): string {
  const { config } = logic as AnyStateMachine;
  return JSON.stringify(typeof config === 'object' ? configData(config) : { id: name });
}

function describeMachine(chart: Outline, definition: string): PageMachine {
  if (!(chart instanceof Chart)) return { name: chart.name, definition, transitions: [] };
  return {
    name: chart.name,
    picture: layOutChart(chart),
    definition,
    transitions: [...chart.transitions].map(([{ guard, actions }, { name, source, event, targets }]) => ({
      name,
      source,
      event,
      targets,
      guard: guard === undefined ? undefined : nameOf(guard),
      actions: actions.map(nameOf),
    })),
  };
}

/** The machines of a run. Those with one definition are laid out once. */
export class Machines {
  readonly all: PageMachine[] = [];
  private readonly byOutline = new Map<Outline, number>();
  private readonly byDefinition = new Map<string, number>();

  indexOf(outline: Outline): number {
    if (this.byOutline.has(outline)) return this.byOutline.get(outline)!;
    const { name } = outline;
    const definition = outline instanceof Chart ? definitionOf(outline.original, name) : JSON.stringify({ id: name });
    if (!this.byDefinition.has(definition))
      this.byDefinition.set(definition, this.all.push(describeMachine(outline, definition)) - 1);
    return this.byOutline.set(outline, this.byDefinition.get(definition)!).get(outline)!;
  }
}
