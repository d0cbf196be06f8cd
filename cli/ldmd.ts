import type { Command } from 'commander';

export function addLdmd(_program: Command): void {}
