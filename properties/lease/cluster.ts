import type { grantor, holder } from '../../machines/lease/index.ts';

export type HolderId = `h${number}`;
export type Cluster = { grantor: typeof grantor; [id: HolderId]: typeof holder };
