// A moment's line of the story, for the column beside the diagram, and the room that it takes.

import { textWidth } from '../text-width.ts';
import { type Child, h } from './dom.ts';
import type { Moment, Run } from './run.ts';

export const LINE = 15;
const MAX_SENTENCE_LINES = 6;
const MAX_DATA_LINES = 3;
const DATA_FONT_SIZE = 11;
/** What a line loses, on average, by being broken between words. */
const RAG = 36;

/** Picks out the numbers of faults in their colours, and lets a payload recede. */
function marked(text: string, run: Run): Child {
  return text.split(/(\bfault \d+(?=[,;)])|\{.*\})/).map((part, i) => {
    if (i % 2 === 0) return part;
    const kind = part.startsWith('{') ? undefined : run.data.faults[Number(part.slice(6)) - 1]?.fault.kind;
    return h('span', kind ? `phrase ${kind}` : 'payload', part);
  });
}

function sentence({ kind, subject, node, phrases = [] }: Moment, run: Run): Child {
  const tone = kind === 'fault' || kind === 'recovery' ? `phrase ${run.data.faults[subject].fault.kind}` : '';
  return [
    node !== undefined && h('b', '', node),
    phrases.map(([role, text], i) => [
      (i > 0 || node !== undefined) && ' ',
      h('span', role === 'fault' ? tone : `is-${role}`, marked(text, run)),
    ]),
  ];
}

const dataText = ({ data = [], asides = [] }: Moment): string => [...data, ...asides].join('; ');

function linesFor(width: number, room: number, most: number): number {
  return width <= room ? Math.sign(width) : Math.min(most, Math.ceil((width - RAG) / Math.max(room - RAG, RAG)));
}

/** There are too many rows to lay them all out, so their heights are reckoned from the widths of their characters. */
export class Narration {
  /** For each moment: the width of its sentence, and of its data. */
  private readonly widths: Float32Array;

  constructor(private readonly run: Run) {
    const canvas = document.createElement('canvas').getContext('2d')!;
    const measurer = (font: string): ((text: string) => number) => {
      const known: number[] = [];
      const measure = (code: number): number => {
        canvas.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
        return canvas.measureText(String.fromCharCode(code)).width;
      };
      return (text) => {
        let sum = 0;
        for (let i = 0; i < text.length; i++) sum += known[text.charCodeAt(i)] ??= measure(text.charCodeAt(i));
        return sum;
      };
    };
    const [plain, bold] = [measurer('12px'), measurer('600 12px')];
    this.widths = new Float32Array(2 * run.moments.length);
    for (const moment of run.moments) {
      const { index, node = '', phrases = [] } = moment;
      // The margin is for the numbers of faults, which are bold.
      let width = bold(node) + 8;
      for (const [role, text] of phrases) width += plain(' ') + (role === 'fault' ? bold : plain)(text);
      // A long word, such as the path of a state, may leave a whole line nearly empty.
      for (const [, text] of phrases) for (const word of text.match(/[^\s-]{24,}/g) ?? []) width += plain(word) / 3;
      this.widths[2 * index] = width;
      this.widths[2 * index + 1] = textWidth(dataText(moment), DATA_FONT_SIZE);
    }
  }

  /** How many lines the sentence of a moment takes in a column, and how many its data. */
  lines({ index }: Moment, room: number): [number, number] {
    const { widths } = this;
    return [
      linesFor(widths[2 * index], room, MAX_SENTENCE_LINES),
      linesFor(widths[2 * index + 1], room, MAX_DATA_LINES),
    ];
  }

  tell(moment: Moment, room: number): Child {
    const blocks = [h('p', 'sentence', sentence(moment, this.run)), h('code', 'data', dataText(moment))];
    return h(
      'div',
      'told',
      this.lines(moment, room).map((lines, i) => {
        blocks[i].style.setProperty('-webkit-line-clamp', String(lines));
        blocks[i].title = blocks[i].textContent;
        return lines > 0 && blocks[i];
      }),
    );
  }
}
