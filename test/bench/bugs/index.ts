import { alternatingBitBugs } from './alternating-bit.ts';
import type { Bug } from './bug.ts';
import { lockBugs } from './fenced-lock.ts';
import { paxosBugs } from './paxos.ts';
import { commitBugs } from './two-phase-commit.ts';

export type { Bug } from './bug.ts';
export { twoPhaseCommit } from './two-phase-commit.ts';

export const bugs: readonly Bug[] = [...alternatingBitBugs, ...commitBugs, ...lockBugs, ...paxosBugs];
