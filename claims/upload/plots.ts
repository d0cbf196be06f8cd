// Plots of a cost against the number of clients. `y` names the column of the cost.

import type { Figure, Row } from '../kit/claim.ts';
import { NAMES } from './settings.ts';

/** Bars side by side, since two algorithms often cost the same. */
export function bars(id: string, title: string, rows: readonly Row[], y: string, label: string): Figure {
  return {
    id,
    title,
    rows,
    plot: (Plot, data) => ({
      fx: { label: 'n (clients)' },
      x: { axis: null, domain: Object.values(NAMES) },
      y: { label, grid: true },
      color: { legend: true, domain: Object.values(NAMES) },
      marks: [Plot.barY(data, { fx: 'n', x: 'series', y, fill: 'series' }), Plot.ruleY([0])],
    }),
  };
}

export function lines(id: string, title: string, rows: readonly Row[], y: string, label: string): Figure {
  return {
    id,
    title,
    rows,
    plot: (Plot, data) => ({
      x: { type: 'log', label: 'n (clients)' },
      y: { type: 'log', label, grid: true },
      color: { legend: true },
      marks: [Plot.line(data, { x: 'n', y, stroke: 'series', marker: true })],
    }),
  };
}
