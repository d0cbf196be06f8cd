const segmenter = new Intl.Segmenter('en');

/** Cuts a text that is longer than `most`, between two of what a reader takes for characters, and marks the cut. */
export function shorten(text: string, most: number): string {
  if (text.length <= most) return text;
  const at = Math.max(1, most - 1);
  if (text.charCodeAt(at - 1) < 128 && text.charCodeAt(at) < 128) return `${text.slice(0, at)}…`;
  const { index, segment } = segmenter.segment(text.slice(0, at + 32)).containing(at) ?? { index: at, segment: '' };
  return `${index > 0 ? text.slice(0, index) : segment}…`;
}
