import type { Command } from 'commander';

export function addPlanPulls(_program: Command): void {}
