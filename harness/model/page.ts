import { isProgramLogic } from './program.ts';
import { isServiceLogic } from './service.ts';
import type { NodeSpec } from './system.ts';

export const isPage = ({ origin, machine }: NodeSpec): boolean =>
  origin !== undefined && !isServiceLogic(machine) && !isProgramLogic(machine);
