import { types } from 'node:util';
import { z } from 'zod';
import { InputError, unknownName } from './errors.ts';
import { rangeMistake } from './range.ts';

/** An object schema whose unknown keys are reported with the nearest known one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? unknownName('key', issue.keys[0], Object.keys(shape)) : undefined,
  });
}

/** Checks `value` against `schema`, and throws an `InputError` that names the place of the first mistake. */
export function requireShape<T>(schema: z.ZodType<T>, value: unknown, subject: string, above: PropertyKey[] = []): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // A misspelt key also makes the right one go missing; the misspelling is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const path = [...above, ...issue.path];
  const place = path.length > 0 ? `, at ${z.core.toDotPath(path)}` : '';
  throw new InputError(`${subject}${place}: ${issue.message}`);
}

/** A promise is truthy whatever it resolves to, so an async predicate could never fail. */
export const synchronous = (missing: string): z.ZodType =>
  z
    .custom((value) => typeof value === 'function', missing)
    .refine((value) => !types.isAsyncFunction(value), 'This function must give its answer at once. Remove `async`.');

/** A range of times, or something for which `orElse` is true. */
export const rangeOr = (orElse: (value: unknown) => boolean): z.ZodType =>
  z.custom((value) => orElse(value) || !rangeMistake(value), { error: ({ input }) => rangeMistake(input) });

/** The schemas of values that many fields take. */
export const is = {
  time: z.number().nonnegative(),
  range: rangeOr(() => false),
  name: z.string(),
  names: z.array(z.string()),
  nth: z.int().positive(),
  callback: synchronous('Expected a function.'),
};
