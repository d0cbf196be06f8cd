import { fill, h, place } from './dom.ts';
import { clamp } from './sorted.ts';

/** Text that is shrunk further cannot be read. */
const LEAST_SCALE = 0.72;
const WORDS = 400;

/** A picture in the side panel. It shrinks to fit while it stays legible, and scrolls after that. */
export class Figure {
  private readonly pane = h('div', 'pane');
  private readonly toggle = h('button', { class: 'button', click: () => this.enlarge(!this.isLarge) }, 'Enlarge');
  readonly element = h('figure', '', this.pane, this.toggle);
  private isLarge = false;
  private focus: readonly string[] = [];

  /** `share` is the most that it takes of the window's height, after what the words of the panel need. */
  constructor(private readonly share: number) {
    document.addEventListener('keydown', ({ key }) => key === 'Escape' && this.enlarge(false));
    new ResizeObserver(() => this.fit()).observe(document.body);
  }

  /** Scrolls to the first thing that one of the selectors in `focus` finds. */
  show(picture: SVGSVGElement, focus: readonly string[]): void {
    this.focus = focus;
    if (picture.parentNode !== this.pane) fill(this.pane, picture);
    this.fit();
  }

  private enlarge(isLarge: boolean): void {
    this.isLarge = isLarge;
    this.element.classList.toggle('large', isLarge);
    this.toggle.textContent = isLarge ? 'Close' : 'Enlarge';
    this.fit();
  }

  fit(): void {
    const { pane, isLarge } = this;
    const picture = pane.querySelector('svg');
    if (!picture?.checkVisibility()) return;
    const { width, height } = picture.viewBox.baseVal;
    const most = isLarge ? window.innerHeight - 48 : Math.max(160, (window.innerHeight - WORDS) * this.share);
    const fitting = Math.min(pane.offsetWidth / width, most / height);
    const scale = isLarge ? Math.min(fitting, 2) : clamp(fitting, LEAST_SCALE, 1);
    place(picture, { width: Math.floor(width * scale), height: Math.floor(height * scale) });
    place(pane, { 'max-height': most });
    pane.classList.toggle('cropped', scale > fitting);
    if (scale <= fitting) return;
    const wanted = this.focus.map((selector) => picture.querySelector(selector)).find(Boolean);
    if (!wanted) return;
    const [inner, outer] = [wanted.getBoundingClientRect(), pane.getBoundingClientRect()];
    if (inner.left < outer.left || inner.right > outer.right) {
      pane.scrollLeft += (inner.left + inner.right - outer.left - outer.right) / 2;
    }
    if (inner.top < outer.top || inner.bottom > outer.bottom) {
      pane.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
    }
  }
}
