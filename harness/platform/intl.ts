// `Intl.DateTimeFormat` and `Temporal.Now` go by the scope's wall clock, in UTC.

import type { Scope } from '../model/host.ts';
import { type Native, patch, patchClass, replaceAccessor } from './patch.ts';
import { running } from './scope.ts';
import { namesZone, withUtcZone } from './time-zone.ts';

/** For a formatter that other code made in the process's own zone, the same one in UTC. */
const twins = new WeakMap<object, () => object>();

const twinOf = (formatter: object): object => twins.get(formatter)?.() ?? formatter;

function installFormatters(): void {
  const NativeFormat = Intl.DateTimeFormat as new (...args: unknown[]) => object;
  const construct = ([locales, options]: unknown[], create: (args: unknown[]) => object): object => {
    if (running.scope) return create([locales, withUtcZone(options)]);
    const formatter = create([locales, options]);
    if (!namesZone(options)) {
      const inUtc = withUtcZone({ ...(options as object) });
      let twin: object | undefined;
      twins.set(formatter, () => (twin ??= new NativeFormat(locales, inUtc)));
    }
    return formatter;
  };
  patchClass(Intl, 'DateTimeFormat', construct, true);

  const { prototype } = Intl.DateTimeFormat;
  for (const name of ['formatRange', 'formatRangeToParts', 'resolvedOptions'])
    patch<object>(prototype, name, (_, args, native, formatter) => native.apply(twinOf(formatter), args));
  patch<object>(prototype, 'formatToParts', (scope, [date = scope.wallNow()], native, formatter) =>
    native.call(twinOf(formatter), date),
  );

  // `format` is a getter of a bound function, which may be kept and called from any scope.
  const formats = new WeakMap<object, Native>();
  replaceAccessor(prototype, 'format', 'get', (native) => {
    return function (this: unknown) {
      const format = native.call(this) as Native;
      if (!formats.has(format)) {
        formats.set(format, (date) => {
          const { scope } = running;
          if (!scope) return format(date);
          return (native.call(twinOf(this as object)) as Native)(date === undefined ? scope.wallNow() : date);
        });
      }
      return formats.get(format);
    };
  });
}

interface Instant {
  toZonedDateTimeISO(zone: unknown): Record<'toPlainDateTime' | 'toPlainDate' | 'toPlainTime', () => unknown>;
}

interface TemporalApi {
  Now: object;
  Instant: { prototype: object; fromEpochMilliseconds(ms: number): Instant };
}

function installTemporal({ Now, Instant }: TemporalApi): void {
  const instant = (scope: Scope): Instant => Instant.fromEpochMilliseconds(scope.wallNow());
  patch(Now, 'instant', instant);
  patch(Now, 'timeZoneId', () => 'UTC');
  patch(Now, 'zonedDateTimeISO', (scope, [zone = 'UTC']) => instant(scope).toZonedDateTimeISO(zone));
  for (const part of ['DateTime', 'Date', 'Time'] as const)
    patch(Now, `plain${part}ISO`, (scope, [zone = 'UTC']) => instant(scope).toZonedDateTimeISO(zone)[`toPlain${part}`]());
  patch(Instant.prototype, 'toLocaleString', (_, [locales, options], native, self) =>
    native.call(self, locales, withUtcZone(options)),
  );
}

export function installIntl(): void {
  installFormatters();
  const { Temporal } = globalThis as { Temporal?: TemporalApi };
  if (Temporal) installTemporal(Temporal);
}
