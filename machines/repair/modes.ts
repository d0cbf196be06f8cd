// The back-off mode of §3.1, and the list of modes of §4, case 3.

/** The paper's `backoff-mode:(W, X, Y, Z)`. The threshold is in percent and the times are in seconds. */
export interface BackOffMode {
  /** W: the highest error rate of the fast class. */
  readonly threshold: number;
  /** X: the fast class starts within this time of the end of delivery. */
  readonly fastWindow: number;
  /** Y: how long the slow class waits. */
  readonly slowOffset: number;
  /** Z: the slow class starts within this time of Y. */
  readonly slowWindow: number;
}

const FORM = 'backoff-mode:(W, X, Y, Z)';
const MODE = /^backoff-mode\s*:\s*\(([^()]*)\)$/i;
const DECIMAL = /^(\d+\.?\d*|\.\d+)$/;

function parseMode(line: string, number: number): BackOffMode {
  const reject = (mistake: string): never => {
    throw new SyntaxError(`Line ${number}, "${line}": ${mistake}`);
  };
  const values = (MODE.exec(line) ?? reject(`write one ${FORM} on each line.`))[1].split(',').map((v) => v.trim());
  if (values.length !== 4)
    reject(`${FORM} has four values, not ${values.length}. Commas separate them, and decimals take a point.`);
  values.forEach((value, index) => {
    if (DECIMAL.test(value) && Number.isFinite(Number(value))) return;
    reject(`${'WXYZ'[index]} must be a number that is not negative and has no unit, not "${value}".`);
  });
  const [threshold, fastWindow, slowOffset, slowWindow] = values.map(Number);
  if (threshold > 100) reject(`W is a percentage, from 0 to 100, not ${threshold}.`);
  return { threshold, fastWindow, slowOffset, slowWindow };
}

/** Reads one mode a line, numbered from 0 in order. `//` starts a comment. A mistake throws a `SyntaxError`. */
export function parseModes(text: string): BackOffMode[] {
  const modes = text.split(/\r\n?|\n/).flatMap((raw, index) => {
    const line = raw.split('//')[0].trim();
    return line === '' ? [] : [parseMode(line, index + 1)];
  });
  if (modes.length === 0) throw new SyntaxError(`There is no mode. Write at least one ${FORM}.`);
  return modes;
}

const decimal = new Intl.NumberFormat('en', { useGrouping: false, maximumFractionDigits: 9 });

export function formatMode({ threshold, fastWindow, slowOffset, slowWindow }: BackOffMode): string {
  return `backoff-mode:(${[threshold, fastWindow, slowOffset, slowWindow].map((v) => decimal.format(v)).join(', ')})`;
}

/** The most blocks of a file that a fast client can have lost. The margin makes 0.29% of 10,000 blocks 29, not 28. */
export function mostFastLosses({ threshold }: BackOffMode, blocks: number): number {
  return Math.floor((threshold * blocks) / 100 + 1e-9);
}
