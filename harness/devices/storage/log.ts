import type { TraceStep, TraceStorage } from '../../model/trace.ts';
import type { Step } from '../../world/step.ts';
import { type Write, writtenSince } from './items.ts';
import { type StorageArea, StorageAreas } from './storage.ts';

/** Follows the storage of a run's pages, for its trace. */
export class StorageLog {
  /** For each page that has taken a step: how far each of its areas has been told. */
  private readonly told = new Map<string, Partial<Record<StorageArea, Write>>>();

  /** Call it after each step. Pages share storage, so what one writes changes what others have. */
  after({ node, target }: Step, mayHaveWritten: boolean): TraceStep['storage'] {
    const isNew = !this.told.has(node);
    if (target.planned.site?.kind !== 'page' || !(isNew || mayHaveWritten)) return undefined;
    const areas = StorageAreas.of(target.life!.host!);
    if (isNew) this.told.set(node, {});
    const changed: [string, TraceStorage][] = [];
    for (const [page, told] of this.told) {
      const [local, session] = (['localStorage', 'sessionStorage'] as const).map((area) => {
        const items = areas.itemsOf(page, area);
        const before = told[area] ? writtenSince(told[area]) : items.keys().map((key) => [key, undefined] as const);
        told[area] = items.lastWrite;
        return [...before].flatMap(([key, old]) =>
          items.get(key) === old ? [] : [[key, items.get(key) ?? null] as const],
        );
      });
      if (local.length + session.length > 0 || (isNew && page === node))
        changed.push([page, { localStorage: Object.fromEntries(local), sessionStorage: Object.fromEntries(session) }]);
    }
    return changed.length > 0 ? Object.fromEntries(changed) : undefined;
  }
}
