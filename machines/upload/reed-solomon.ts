// §3.1 asks for d pieces of which any m suffice, and names no code. Ours is a systematic Reed–Solomon code over
// GF(256). The m stripes of a file are read, byte by byte, as the values at 0 … m−1 of a polynomial of degree below m.
// Piece i holds its values at i, so any m pieces determine it.

/** `d` pieces, of which any `m` give the file back. With `m` = 1 every piece is a copy. */
export interface Code {
  readonly d: number;
  readonly m: number;
}

export interface Piece {
  readonly index: number;
  /** Of the whole file, which tells the decoder how much padding to drop. */
  readonly length: number;
  readonly bytes: Uint8Array;
}

/** Each piece needs its own element of the field. */
export const MAX_PIECES = 256;

const EXP = new Uint8Array(510);
const LOG = new Uint8Array(256);
for (let power = 0, value = 1; power < 255; power++) {
  EXP[power] = EXP[power + 255] = value;
  LOG[value] = power;
  value = (value << 1) ^ (value & 0x80 ? 0x11d : 0);
}

/** The bytes of piece `index`, by Lagrange's formula. Addition and subtraction are both XOR. */
function interpolate(known: readonly Piece[], index: number): Uint8Array {
  const same = known.length === 1 ? known[0] : known.find((piece) => piece.index === index);
  if (same) return same.bytes;
  const result = new Uint8Array(known[0].bytes.length);
  for (const { index: own, bytes } of known) {
    let logWeight = 0;
    for (const other of known) {
      if (other.index !== own) logWeight += 255 + LOG[index ^ other.index] - LOG[own ^ other.index];
    }
    logWeight %= 255;
    for (let i = 0; i < bytes.length; i++) if (bytes[i] !== 0) result[i] ^= EXP[LOG[bytes[i]] + logWeight];
  }
  return result;
}

export function encode(file: Uint8Array, { d, m }: Code): Piece[] {
  if (!(Number.isInteger(d) && Number.isInteger(m) && m >= 1 && m <= d && d <= MAX_PIECES)) {
    throw new RangeError(`A code needs whole numbers with 1 ≤ m ≤ d ≤ ${MAX_PIECES}, not d = ${d} and m = ${m}.`);
  }
  const { length } = file;
  const size = Math.ceil(length / m);
  const pieces: Piece[] = [];
  for (let index = 0; index < m; index++) {
    const bytes = new Uint8Array(size);
    for (let i = 0, from = index * size; i < size && from < length; i++) bytes[i] = file[from++];
    pieces.push({ index, length, bytes });
  }
  const stripes = [...pieces];
  for (let index = m; index < d; index++) pieces.push({ index, length, bytes: interpolate(stripes, index) });
  return pieces;
}

/** The file, or undefined if fewer than `m` of the pieces are distinct. */
export function decode(pieces: readonly Piece[], m: number): Uint8Array | undefined {
  const known = pieces.filter(({ index }, at) => pieces.findIndex((piece) => piece.index === index) === at).slice(0, m);
  if (known.length < m) return undefined;
  const file = new Uint8Array(known[0].length);
  for (let index = 0, to = 0; index < m; index++) {
    const stripe = interpolate(known, index);
    for (let i = 0; i < stripe.length && to < file.length; i++) file[to++] = stripe[i];
  }
  return file;
}
