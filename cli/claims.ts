import type { Command } from 'commander';

export function addClaims(_program: Command): void {}
