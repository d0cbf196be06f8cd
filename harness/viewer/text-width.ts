// Pictures are set in a fixed-width face, so that they can be laid out without a browser to measure the text.

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}]/gu;

export function textWidth(text: string, fontSize: number): number {
  return Math.ceil((text.length + (text.match(WIDE)?.length ?? 0)) * fontSize * 0.605);
}
