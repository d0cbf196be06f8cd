import { z } from 'zod';
import { is, strict } from '../base/schema.ts';
import type { Fault } from '../model/fault.ts';
import { FAULT_KINDS, kindNamed } from './kinds.ts';

const common = { nodes: is.names.optional(), when: is.callback.optional(), max: z.int().nonnegative() };

/** The schema of each kind's entry under a scenario's `faults`. */
export const settingSchemas = Object.fromEntries(
  FAULT_KINDS.map((name) => [name, strict({ ...common, ...kindNamed(name).setting }).optional()]),
);

export const cueSchema = z.tuple([is.time, z.int().nonnegative()]);

const script = strict({ start: cueSchema.optional(), end: z.union([cueSchema, z.literal('never')]).optional() });

const [first, ...others] = FAULT_KINDS.map((name) =>
  strict({ kind: z.literal(name), ...kindNamed(name).fields, script: script.optional() }),
);

export const faultSchema = z.discriminatedUnion('kind', [first, ...others]) as unknown as z.ZodType<Fault>;
