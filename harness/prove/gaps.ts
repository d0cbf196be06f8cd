// What a proof that found no violation has not exercised or judged.

import { PROPERTY_KINDS } from '../model/property-kinds.ts';
import {
  addAsked,
  addExisting,
  addNodeOutline,
  addOutline,
  keyOf,
  type NameList,
  namesInSettings,
} from '../run/names.ts';
import type { Proof } from './proof.ts';

/** The names that the scenario relies on, and those that exist. */
export function namesOf({ plan, usage, model }: Proof): NameList {
  const list: NameList = { met: {}, existing: {} };
  const { asked } = model.judge.evaluator;
  const existing = {
    'message type': [...usage.mail].map(({ event }) => event.type),
    'promise actor': [...usage.promises.values()].flatMap((names) => [...names]),
  };
  addAsked(list, asked);
  for (const used of namesInSettings(plan))
    list.met[keyOf(used)] = existing[used.sort as keyof typeof existing].includes(used.name);
  for (const { chart } of plan.nodes) {
    addNodeOutline(list, chart);
    usage.coverage.meet(chart);
  }
  for (const outline of [...asked.outlines, ...[...usage.coverage.charts.values()].map((chart) => chart.outline)])
    addOutline(list, outline);
  addExisting(list, 'message type', existing['message type']);
  addExisting(list, 'promise actor', existing['promise actor']);
  return list;
}

/** By the name of each property that was not judged: why. */
export function unjudgedOf({ plan, refinements, search }: Proof): Record<string, string> {
  const unjudged: Record<string, string> = {};
  for (const { name, kind } of plan.properties) {
    const { inProof } = PROPERTY_KINDS[kind];
    if (inProof === 'needs time') unjudged[name] = `a ${kind} property needs time`;
    else if (refinements.timed.has(name)) unjudged[name] = `it reads ${refinements.timed.get(name)}`;
    else if (inProof === 'end states' && search.ends === 0) unjudged[name] = 'in every state, more can happen';
  }
  return unjudged;
}
