import type { grantor, holder } from '../../machines/lease/index.ts';

export type HolderId = `h${number}`;
export type Cluster = { grantor: typeof grantor; [id: HolderId]: typeof holder };

export function holderIds(count: number): HolderId[] {
  return Array.from({ length: count }, (_, index): HolderId => `h${index + 1}`);
}
