import type { BackOffMode, ClientClass, Demand } from '../../machines/repair/index.ts';
import { numberText } from '../kit/format.ts';

/** In seconds from the end of delivery. */
export type Period = readonly [from: number, to: number];

export const periodText = ([from, to]: Period): string => `from ${numberText(from)} to ${numberText(to)} s`;

/** The integral up to `time` of the chance that a client has started, if it starts uniformly in a window from 0. */
function startedArea(time: number, window: number): number {
  if (time <= 0) return 0;
  return time < window ? time ** 2 / (2 * window) : time - window / 2;
}

/** The mean number of repairs in progress over a period, at all servers together, if each takes a fixed time. */
export function expectedLoad({ fast, slow }: Demand, mode: BackOffMode, [from, to]: Period): number {
  const ofClass = ({ clients, seconds }: ClientClass, offset: number, window: number): number => {
    const busyArea = (time: number): number =>
      startedArea(time - offset, window) - startedArea(time - offset - seconds, window);
    return (clients * (busyArea(to) - busyArea(from))) / (to - from);
  };
  return ofClass(fast, 0, mode.fastWindow) + ofClass(slow, mode.slowOffset, mode.slowWindow);
}

/** Where the expected load of a class is level: from one repair time after its window opens until it closes. */
export function plateausOf({ fast, slow }: Demand, mode: BackOffMode): Record<'fast' | 'slow', Period> {
  return {
    fast: [fast.seconds, mode.fastWindow],
    slow: [mode.slowOffset + slow.seconds, mode.slowOffset + mode.slowWindow],
  };
}
