import { z } from 'zod';
import { strict } from '../base/schema.ts';
import { JITTERS, type Schedule } from '../model/schedule.ts';

const time = z.number().nonnegative();
const id = z.string();
const nth = z.int().positive();
const message = { from: id, to: id.optional(), type: z.string().optional(), nth };
const step = strict({ node: id.optional(), enters: z.string().optional(), handles: z.string().optional(), nth });
const at = z.union([time, step], 'Expected a time, or a step such as { "enters": "leader", "nth": 1 }.');

const fault = z.discriminatedUnion('kind', [
  strict({ kind: z.literal('drop'), ...message }),
  strict({ kind: z.literal('duplicate'), ...message }),
  strict({ kind: z.literal('delay'), ...message, by: time }),
  strict({ kind: z.literal('crash'), node: id, at, sends: z.int().nonnegative().optional(), downFor: time.optional() }),
  strict({ kind: z.literal('pause'), node: id, at, for: time }),
  strict({
    kind: z.literal('partition'),
    nodes: z.array(id).min(1),
    others: z.array(id).optional(),
    oneWay: z.enum(['out', 'in']).optional(),
    at,
    for: time,
  }),
  strict({ kind: z.literal('suspect'), node: id, by: id.optional(), at, for: time }),
  strict({ kind: z.literal('drift'), node: id, rate: z.number().gt(-1).lt(1) }),
]);

export const scheduleSchema: z.ZodType<Schedule> = strict({
  seed: z.int().default(0),
  params: z.record(z.string(), z.unknown()).default({}),
  faults: z.array(fault).default([]),
  jitter: z.enum(JITTERS).optional(),
  latencies: z.array(strict({ ...message, latency: z.enum(['min', 'max']) })).optional(),
});
