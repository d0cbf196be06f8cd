import type { Command } from 'commander';

export function addSizeRepair(_program: Command): void {}
