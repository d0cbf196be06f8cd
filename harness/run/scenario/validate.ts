import { types } from 'node:util';
import { z } from 'zod';
import { InputError, unknownName } from '../../base/errors.ts';
import { high, low, rangeMistake } from '../../base/range.ts';
import { is, rangeOr, requireShape, strict, synchronous } from '../../base/schema.ts';
import { filesMistake } from '../../devices/disk/disks.ts';
import { FAULT_KINDS, kindNamed } from '../../faults/kinds.ts';
import { settingSchemas } from '../../faults/schema.ts';
import { DETECTOR_ID } from '../../model/plan.ts';
import type { PropertyData } from '../../model/properties.ts';
import { PROPERTY_KINDS, type PropertyOption } from '../../model/property-kinds.ts';
import type { System } from '../../model/system.ts';
import { siteMistake } from './sites.ts';

const MAX_NODES = 1_000_000;
const MAX_EVENTS = 10_000;

const { time, range, names: ids, callback } = is;

const contents = z.custom(
  (value) => typeof value === 'string' || types.isUint8Array(value),
  'Expected the text or the bytes of the file. For JSON, use JSON.stringify.',
);

const node = strict({
  machine: z.custom((value) => value !== undefined, 'Expected an XState machine, or other actor logic.'),
  input: z.unknown().optional(),
  restart: z
    .custom(
      (value) => value === 'snapshot' || typeof value === 'function',
      "Expected 'snapshot' or a function from the last snapshot to a new input.",
    )
    .optional(),
  rearmTimers: z.boolean().optional(),
  sendsBeforePersisting: z.boolean().optional(),
  origin: z.string().optional(),
  localStorage: z.record(z.string(), z.string()).optional(),
  sessionStorage: z.record(z.string(), z.string()).optional(),
  browser: z.string().min(1).optional(),
  files: z.record(z.string().min(1), contents).optional(),
  disk: z.string().min(1).optional(),
  globals: callback.optional(),
  mayExit: z.boolean().optional(),
  startAt: time.optional(),
  clockOffset: z.number().optional(),
});

const common = {
  name: z.string().min(1),
  goal: synchronous('The property has no predicate: progress needs `eventually`, and tolerance needs `recovers`.'),
};
const options: Record<PropertyOption, z.ZodType> = {
  when: callback,
  within: time,
  despiteFaults: z.boolean(),
  each: ids,
  explain: callback,
  // These are not for a user to write.
  observers: z.unknown(),
  premise: z.unknown(),
  history: z.unknown(),
  suspects: z.unknown(),
};
const [firstKind, ...otherKinds] = Object.entries(PROPERTY_KINDS).map(([kind, rules]) =>
  strict({
    kind: z.literal(kind),
    ...common,
    ...Object.fromEntries(rules.options.map((option) => [option, options[option].optional()])),
  }),
);
const property = z.discriminatedUnion('kind', [firstKind, ...otherKinds]);

const isProperty = (value: unknown): boolean => typeof value === 'object' && value !== null && 'kind' in value;
const constructors = Object.keys(PROPERTY_KINDS).map((kind) => `${kind}()`);
const notAProperty = `Expected the result of ${constructors.slice(0, -1).join(', ')} or ${constructors.at(-1)}.`;

const single = strict({ at: range, to: z.string(), event: z.looseObject({ type: z.string() }) });
const generated = strict({
  to: z.string(),
  at: range,
  max: z.int('Expected the most events that it may send.').nonnegative().max(MAX_EVENTS),
  events: z
    .record(z.string(), z.unknown(), 'Expected the rest of each event by its type, as in { SAVE: {} }.')
    .refine(
      (events) => Object.keys(events).length > 0,
      'There are none to choose from. List some, as in { SAVE: {} }.',
    ),
});

const system = strict({
  nodes: z.record(z.string().min(1), node),
  mocks: z.record(z.string().min(1), z.string('Expected the path of a module.').min(1)).optional(),
  workload: z.array(z.looseObject({})).optional(),
  network: strict({
    latency: rangeOr((value) => typeof value === 'function').optional(),
    fifo: z.boolean().optional(),
    bandwidth: z.union([z.number().positive(), callback]).optional(),
    size: callback.optional(),
  }).optional(),
  promiseLatency: z.unknown().optional(),
  faults: strict({
    from: time.optional(),
    until: time.optional(),
    ...settingSchemas,
  }).optional(),
  detector: strict({ delay: range }).optional(),
  clockOffset: z.number().optional(),
  horizon: z.number().positive(),
  properties: z
    .array(
      z.custom((value) => isProperty(value), notAProperty).pipe(property),
      'Expected a list, as in [neverStuck()].',
    )
    .optional(),
  observers: z.array(strict({ start: callback, update: callback })).optional(),
  milestones: z.record(z.string(), callback).optional(),
  interchangeable: z.array(z.array(z.string(), 'Expected lists of nodes, as in [["a1", "a2"]].')).optional(),
  metrics: z.record(z.string(), callback).optional(),
  remark: callback.optional(),
  graph: callback.optional(),
  limits: strict({
    steps: z.int().positive().optional(),
    stepsPerInstant: z.int().positive().optional(),
    stepMs: z.int().positive().optional(),
    pending: z.int().positive().optional(),
  }).optional(),
});

/** Throws an `InputError` for the first mistake in what a scenario built. */
export function validateSystem(name: string, built: System): void {
  const subject = `Scenario "${name}"`;
  const reject = (place: string, message: string): never => {
    throw new InputError(`${subject}, at ${place}: ${message}`);
  };
  const nodeIds = Object.keys(built?.nodes ?? {});
  if (nodeIds.length > MAX_NODES) reject('nodes', `${nodeIds.length} nodes is over the limit of ${MAX_NODES}.`);
  const { nodes, network, faults, detector, horizon, properties = [] } = requireShape(system, built, subject);
  const requireNode = (place: string, id: string): void => {
    if (!Object.hasOwn(nodes, id)) reject(place, unknownName('node', id, nodeIds));
  };
  const requireInHorizon = (place: string, at = 0): void => {
    if (at > horizon) reject(place, `${at} is past the horizon, ${horizon}. Lower it or raise the horizon.`);
  };

  if (nodeIds.length === 0) reject('nodes', 'There are no nodes. Add one, such as { a: { machine } }.');
  if (detector && DETECTOR_ID in nodes) reject('nodes', `"${DETECTOR_ID}" is the detector's address. Rename the node.`);
  for (const id of nodeIds) {
    const { startAt, rearmTimers, restart } = nodes[id];
    requireInHorizon(`nodes.${id}.startAt`, startAt);
    if (rearmTimers && restart !== 'snapshot') reject(`nodes.${id}`, "`rearmTimers` needs `restart: 'snapshot'`.");
  }
  const misplaced = siteMistake(built.nodes) ?? filesMistake(built.nodes);
  if (misplaced) reject(...misplaced);
  const { promiseLatency = {} } = built;
  const byName = typeof promiseLatency === 'object' && promiseLatency !== null && !Array.isArray(promiseLatency);
  for (const [key, latency] of byName ? Object.entries(promiseLatency) : [['', promiseLatency]]) {
    const mistake = rangeMistake(latency);
    if (mistake) reject(`promiseLatency${key && `.${key as string}`}`, mistake);
  }
  built.workload?.forEach((entry, index) => {
    const { at, to } = entry;
    const shape: z.ZodType = 'events' in entry || ('max' in entry && !('event' in entry)) ? generated : single;
    requireShape(shape, entry, subject, ['workload', index]);
    requireNode(`workload[${index}].to`, to);
    requireInHorizon(`workload[${index}].at`, high(at));
    if (low(at) < (nodes[to].startAt ?? 0))
      reject(`workload[${index}].at`, `${to} starts only at ${nodes[to].startAt}.`);
  });
  if (network?.bandwidth !== undefined && !network.size) reject('network', '`bandwidth` needs `size(event)`.');
  const { from = 0, until = horizon } = faults ?? {};
  requireInHorizon('faults.until', until);
  if (from > until) reject('faults.from', `${from} is after faults.until, ${until}, so no fault could happen.`);
  for (const name of FAULT_KINDS) {
    const [kind, setting] = [kindNamed(name), built.faults?.[name]];
    if (!setting) continue;
    for (const key of ['nodes', ...(kind.nodeLists ?? [])]) {
      const listed: unknown = Reflect.get(setting, key);
      if (Array.isArray(listed)) for (const id of listed as string[]) requireNode(`faults.${name}.${key}`, id);
    }
    const mistake = kind.mistakeIn?.(built);
    if (mistake) reject(`faults.${name}`, mistake);
  }
  built.interchangeable?.flat().forEach((id, index, all) => {
    requireNode('interchangeable', id);
    if (all.indexOf(id) < index) reject('interchangeable', `"${id}" is listed twice.`);
  });
  const names = new Set<string>();
  (properties as PropertyData[]).forEach(({ name: propertyName, each: judged, history }, index) => {
    if (names.has(propertyName)) reject(`properties[${index}]`, `Two properties are named "${propertyName}".`);
    names.add(propertyName);
    for (const id of judged ?? []) requireNode(`properties[${index}].each`, id);
    for (const id of history?.clients ?? []) requireNode(`properties[${index}].clients`, id);
  });
}
