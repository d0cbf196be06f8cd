// A client's copy of the file, with the missed blocks of §2. Storing a block twice changes nothing. The table of blocks
// is as long as the file, so it is filled in place.

import type { Data, RepairResponse } from './messages.ts';

export interface Copy {
  readonly blocks: (string | null)[];
  /** How many of them are null. */
  readonly missing: number;
}

export function emptyCopy(size: number): Copy {
  // oxlint-disable-next-line unicorn/no-new-array -- Array.from takes many times as long
  return { blocks: new Array<null>(size).fill(null), missing: size };
}

export function withBurst(copy: Copy, { first, blocks: burst }: Data): Copy {
  const { blocks } = copy;
  let { missing } = copy;
  for (let i = 0; i < burst.length; i++) {
    if (burst[i] === null || blocks[first + i] !== null) continue;
    blocks[first + i] = burst[i];
    missing--;
  }
  return { blocks, missing };
}

export function withRepair(copy: Copy, response: RepairResponse): Copy {
  const { blocks } = copy;
  let { missing } = copy;
  for (const { index, data } of response.blocks) {
    if (blocks[index] !== null) continue;
    blocks[index] = data;
    missing--;
  }
  return { blocks, missing };
}

/** The indexes of the missing blocks. */
export function gapsOf({ blocks }: Copy): number[] {
  const gaps: number[] = [];
  for (let index = blocks.indexOf(null); index >= 0; index = blocks.indexOf(null, index + 1)) gaps.push(index);
  return gaps;
}
