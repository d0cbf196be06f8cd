import type { AnyActorLogic, AnyStateMachine } from 'xstate';
import { Chart } from '../actors/chart/chart.ts';
import { isPlainData, plain } from '../base/plain.ts';
import type { Outline } from '../model/outline.ts';
import { layOutChart, pictureOfPlainLogic } from './chart-layout.ts';
import type { PageMachine } from './data.ts';

/** The name of a guard or an action, however it was given. */
function nameOf(given: unknown): string {
  if (typeof given === 'string') return given;
  const { type, name } = given as { type?: string; name?: string };
  return type?.replace(/^xstate\./, '') ?? (name && !/^(guard|actions)$/.test(name) ? name : '(inline)');
}

function configData(value: unknown, ancestors: readonly object[]): unknown {
  if (typeof value === 'function') return { type: value.name };
  if (typeof value !== 'object' || value === null) return plain(value);
  if (ancestors.includes(value)) return '(circular)';
  if ('getInitialSnapshot' in value) return 'id' in value ? value.id : '(inline)';
  if (!isPlainData(value)) return plain(value);
  const inner = (part: unknown): unknown => configData(part, [...ancestors, value]);
  if (Array.isArray(value)) return value.map(inner);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

/** An actor's definition as the Stately Inspector wants it: its config as JSON, at any depth, with functions by name. */
export function definitionOf(logic: AnyActorLogic, name: string): string {
  const { config } = logic as AnyStateMachine;
  return JSON.stringify(typeof config === 'object' ? configData(config, []) : { id: name });
}

export function describeMachine(chart: Outline, definition: string): Omit<PageMachine, 'context'> {
  if (!(chart instanceof Chart))
    return { name: chart.name, picture: pictureOfPlainLogic(chart.name), definition, transitions: [] };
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
