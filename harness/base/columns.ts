// Text as a terminal lays it out, where a character may take no column, one or two.

import { eastAsianWidth } from 'get-east-asian-width';

const ASCII = /^[ -~]*$/;
const INVISIBLE = /^[\p{Mn}\p{Me}\p{Cf}]+$/u;
const EMOJI = /\p{Emoji_Presentation}|\p{Emoji}\uFE0F/u;
/** A word that names a file, perhaps with a line and a column. */
const PATH = /^[ -~]*[\\/][^\\/]+\.[a-z]\w{0,4}(:\d+)*\W*$/;

const segmenter = new Intl.Segmenter('en');
/** The segmenter's time grows with the square of a text's length, so it is given pieces. */
const PIECE = 512;

/** What a reader takes for single characters. */
function* charactersOf(text: string): Generator<string> {
  for (let start = 0; start < text.length;) {
    const piece = text.slice(start, start + PIECE);
    const found = ASCII.test(piece) ? piece.split('') : Array.from(segmenter.segment(piece), ({ segment }) => segment);
    // The end of the piece may have cut a character in two, and half of a surrogate pair stands as one of its own.
    if (start + PIECE < text.length && found.length > 2) found.length -= 2;
    for (const character of found) {
      start += character.length;
      yield character;
    }
  }
}

function widthOf(character: string): number {
  return INVISIBLE.test(character) ? 0 : EMOJI.test(character) ? 2 : eastAsianWidth(character.codePointAt(0)!);
}

export function columns(text: string): number {
  if (!/[^ -~→…]/.test(text)) return text.length;
  let sum = 0;
  for (const character of charactersOf(text)) sum += widthOf(character);
  return sum;
}

/** As much of the start of a text as fits, and at least one character. */
function head(text: string, width: number): string {
  let [taken, used] = ['', 0];
  for (const character of charactersOf(text)) {
    used += widthOf(character);
    if (used > width && taken) break;
    taken += character;
  }
  return taken;
}

/** Cuts a text that is wider than `width`, and marks the cut. */
export function clip(text: string, width: number): string {
  return width === Infinity || head(text, width) === text ? text : `${head(text, width - 1)}…`;
}

export function pad(text: string, width: number): string {
  return text + ' '.repeat(Math.max(0, width - columns(text)));
}

interface Layout {
  readonly width: number;
  /** What stands before the first line. */
  readonly lead: string;
  /** How far the other lines are indented. */
  readonly indent: number;
  /** Lets a file's path run over the width, so that it can be copied. */
  readonly keepsPaths?: boolean;
}

/** Joins phrases with spaces. It breaks lines between phrases if it can, or else between words, or else in a word. */
export function wrap(phrases: readonly string[], { width, lead, indent, keepsPaths }: Layout): string[] {
  const lines: string[] = [];
  let [line, used, isFresh] = [lead, columns(lead), true];
  const fits = (text: string): boolean => used + (isFresh ? 0 : 1) + columns(text) <= width;
  const add = (text: string): void => {
    line += isFresh ? text : ` ${text}`;
    used += (isFresh ? 0 : 1) + columns(text);
    isFresh = false;
  };
  const breakLine = (): void => {
    lines.push(line.trimEnd());
    [line, used, isFresh] = [' '.repeat(indent), indent, true];
  };
  const addWord = (word: string): void => {
    if (!fits(word) && used > indent && !(isFresh && indent + columns(word) > width)) breakLine();
    if (fits(word) || (keepsPaths && PATH.test(word))) return add(word);
    if (!isFresh) add('');
    for (const character of charactersOf(word)) {
      if (used + widthOf(character) > width) breakLine();
      [line, used, isFresh] = [line + character, used + widthOf(character), false];
    }
  };
  for (const phrase of phrases) {
    if (!isFresh && !fits(phrase) && indent + columns(phrase) <= width) breakLine();
    if (fits(phrase)) add(phrase);
    else for (const word of phrase.split(' ')) addWord(word);
  }
  return [...lines, line.trimEnd()];
}

/** Wraps a line of prose. What runs over is indented further than its start, or past its number in a list. */
export function wrapLine(line: string, width: number): string[] {
  if (columns(line) <= width) return [line];
  const [lead, number] = /^ *(\d+\. )?/.exec(line)!;
  const indent = Math.min(lead.length + (number ? 0 : 2), width >> 1);
  return wrap([line.slice(lead.length)], { width, lead: lead.slice(-(width >> 1)), indent, keepsPaths: true });
}
