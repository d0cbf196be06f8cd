// What a proof that found no violation has not exercised or judged.

import { mayStrikePromise } from '../faults/scope.ts';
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
import { mayStrike } from './space/strikes.ts';

/** The names that the scenario relies on, and those that exist. */
export function namesOf({ plan, usage, model }: Proof): NameList {
  const list: NameList = { met: {}, existing: {} };
  const { asked } = model.judge.view;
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
    if (kind === 'progress' || kind === 'tolerance') unjudged[name] = `a ${kind} property needs time`;
    else if (refinements.timed.has(name)) unjudged[name] = `it reads ${refinements.timed.get(name)}`;
    else if (kind === 'termination' && search.ends === 0) unjudged[name] = 'in every state, more can happen';
  }
  return unjudged;
}

/** The kinds of fault that are declared and were never tried, in words. */
export function untriedFaults({ plan, usage }: Proof): string[] {
  const { kinds, faults, nodes } = plan;
  const mail = [...usage.mail];
  const hasPromise = (kind: 'reject' | 'stall'): boolean =>
    [...usage.promises].some(([node, names]) => mayStrikePromise(faults[kind]!, nodes[node].id, [...names]));
  return kinds.flatMap((kind) => {
    const never = (why: string): string => `faults.${kind} is declared, but never struck: ${why}.`;
    switch (kind) {
      case 'suspect':
        return 'faults.suspect is declared, and prove does not try false suspicions. Use check for those.';
      case 'disconnect':
        return never('no node opened a socket');
      case 'crash':
        return usage.crashes ? [] : never('faults.crash.when was never true');
      case 'reject':
      case 'stall':
        return hasPromise(kind) ? [] : never('no node started a promise actor that it covers');
      case 'delay':
      case 'drop':
      case 'duplicate':
        return mail.some((one) => mayStrike(plan, kind, one))
          ? []
          : never('no message that it covers crossed the network');
      default:
        return [];
    }
  });
}
