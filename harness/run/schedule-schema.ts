import { z } from 'zod';
import { is, strict } from '../base/schema.ts';
import { messageFields } from '../faults/on-message.ts';
import { cueSchema, faultSchema } from '../faults/schema.ts';
import { JITTERS, ORDERED_KINDS, type Schedule } from '../model/schedule.ts';

const event = z.looseObject({ type: z.string() });

const chosenEvent = strict({
  at: is.time,
  to: is.name,
  entry: z.int().nonnegative().optional(),
  event: event.optional(),
  serialized: z.base64().optional(),
  isDrawn: z.boolean().optional(),
  draw: z.tuple([z.int()], z.int().nonnegative()).optional(),
});

export const scheduleSchema: z.ZodType<Schedule> = strict({
  seed: z.int().default(0),
  params: z.record(z.string(), z.unknown()).default({}),
  faults: z.array(faultSchema).default([]),
  jitter: z.enum(JITTERS).optional(),
  latencies: z.array(strict({ ...messageFields, latency: z.enum(['min', 'max']) })).optional(),
  ties: z.int().optional(),
  tiesAt: z.array(strict({ at: is.time, seed: z.int() })).optional(),
  draws: z.array(strict({ node: is.name, nth: is.nth, value: z.number().nonnegative().lt(1) })).optional(),
  splits: z.boolean().optional(),
  workloadTimes: z.array(is.time).optional(),
  workloadEvents: z.array(chosenEvent).optional(),
  events: z.array(strict({ cue: cueSchema, to: is.name, event })).optional(),
  follow: z.int().positive().optional(),
  order: z
    .array(
      strict({
        at: is.time,
        kind: z.enum(ORDERED_KINDS),
        node: is.name,
        type: is.name.optional(),
        from: is.name.optional(),
        nth: is.nth.optional(),
      }),
    )
    .optional(),
  onTime: z.boolean().optional(),
  cycle: z.array(z.int().nonnegative()).min(2).optional(),
  unjudged: is.names.optional(),
});
