import type { AnyNode } from 'acorn';
import { decode, encode } from '@jridgewell/sourcemap-codec';

/** At one place, what closes comes first, and what is replaced comes last. */
const [CLOSE, OPEN, REPLACE] = [0, 1, 2];

/** Changes to some code that keep everything on its line, so that stack traces and breakpoints stay right. */
export class Edits {
  private readonly edits: { start: number; end: number; text: string; order: number }[] = [];

  constructor(private readonly code: string) {}

  replace({ start, end }: Pick<AnyNode, 'start' | 'end'>, text: string): void {
    const lineEnds = this.code.slice(start, end).replace(/[^\n]/g, '');
    this.edits.push({ start, end, text: text + lineEnds, order: REPLACE });
  }

  /** Wrap the outer of two nodes first. */
  wrap({ start, end }: Pick<AnyNode, 'start' | 'end'>, before: string, after: string): void {
    const space = /\w/.test(this.code.charAt(start - 1)) ? ' ' : '';
    this.edits.push({ start, end: start, text: space + before, order: OPEN });
    this.edits.push({ start: end, end, text: after, order: CLOSE });
  }

  private sorted(): Edits['edits'] {
    return this.edits.sort((a, b) => a.start - b.start || a.order - b.order);
  }

  toString(): string {
    let [result, done] = ['', 0];
    for (const { start, end, text } of this.sorted()) {
      result += this.code.slice(done, start) + text;
      done = end;
    }
    return result + this.code.slice(done);
  }

  /** The mappings of a source map of the code, with their columns moved to suit the result. */
  moved(mappings: string): string {
    const lines = decode(mappings);
    const edits = this.sorted().toReversed();
    let lineStart = 0;
    for (const segments of lines) {
      let shift = 0;
      for (const segment of segments) {
        while (edits.length > 0 && edits.at(-1)!.start < lineStart + segment[0]) {
          const { start, end, text } = edits.pop()!;
          if (start >= lineStart) shift += text.length - (end - start);
        }
        segment[0] = Math.max(0, segment[0] + shift);
      }
      lineStart = this.code.indexOf('\n', lineStart) + 1;
    }
    return encode(lines);
  }
}
