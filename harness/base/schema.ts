import { z } from 'zod';
import { InputError, unknownName } from './errors.ts';

/** An object schema whose unknown keys are reported with the nearest known one. */
export function strict<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? unknownName('key', issue.keys[0], Object.keys(shape)) : undefined,
  });
}

/** Checks `value` against `schema`, and throws an `InputError` that names the place of the first mistake. */
export function requireShape<T>(schema: z.ZodType<T>, value: unknown, subject: string): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // A misspelt key also makes the right one go missing; the misspelling is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const place = issue.path.length > 0 ? `, at ${z.core.toDotPath(issue.path)}` : '';
  throw new InputError(`${subject}${place}: ${issue.message}`);
}
