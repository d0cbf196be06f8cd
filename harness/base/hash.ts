// Everything random in a run is a hash of what it belongs to (seed, link, count), never the next value of a shared
// stream, so that removing one fault leaves the other draws as they were. Saved schedules depend on these functions.

/** Combines two 32-bit integers into a well-mixed third. */
export function mix(a: number, b: number): number {
  let h = (Math.imul(a, 0x2c1b3c6d) + Math.imul(b ^ (b >>> 16), 0x9e3779b1) + 0x7f4a7c15) | 0;
  h = Math.imul(h ^ (h >>> 16), 0x85ebca6b);
  h = Math.imul(h ^ (h >>> 13), 0xc2b2ae35);
  return h ^ (h >>> 16);
}

/** FNV-1a. */
export function hashText(text: string): number {
  let h = 0x811c9dc5 | 0;
  for (let i = 0; i < text.length; i++) h = Math.imul(h ^ text.charCodeAt(i), 0x01000193);
  return h;
}

export function hashSeed(seed: number): number {
  return mix(Math.floor(seed / 2 ** 32), seed | 0);
}

/** Maps a hash to [0, 1). */
export function unit(hash: number): number {
  return (hash >>> 0) / 2 ** 32;
}
