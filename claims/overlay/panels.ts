import type { Figure, Row } from '../kit/claim.ts';

interface Curves {
  /** The column along the x axis, and its label. */
  readonly x: readonly [column: string, label: string];
  readonly yLabel: string;
  /** The column that tells curves apart. */
  readonly curve: string;
}

const PANEL_HEIGHT = 130;

/** Curves of `mean` in bands from `low` to `high`, with a panel for each choice of capacities and map. */
export function panels({ x: [x, label], yLabel, curve }: Curves): Figure['plot'] {
  const fy = (row: Row): string => `${row.relays},\n${row.map}`;
  return (Plot, rows) => ({
    height: 100 + PANEL_HEIGHT * new Set(rows.map(fy)).size,
    marginTop: 44,
    marginRight: 130,
    x: { label },
    y: { label: yLabel, grid: true },
    fx: { label: null, domain: [...new Set(rows.map(({ root }) => root))] },
    fy: { label: null, domain: [...new Set(rows.map(fy))] },
    color: { legend: true },
    marks: [
      Plot.frame({ strokeOpacity: 0.2 }),
      Plot.areaY(rows, { fx: 'root', fy, x, y1: 'low', y2: 'high', z: curve, fill: curve, fillOpacity: 0.15 }),
      Plot.line(rows, { fx: 'root', fy, x, y: 'mean', z: curve, stroke: curve }),
    ],
  });
}
