// The only way in which the page makes elements. A string becomes a text node, never markup.

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined | ((event: Event) => void)>>;

const RTL = '[\\u0590-\\u08ff\\ufb1d-\\ufdff\\ufe70-\\ufefc\\u{10800}-\\u{10fff}\\u{1e800}-\\u{1efff}]';
/** The text of a string, which may have been cut short. */
const QUOTED = `(?<=(?:^|[\\s([{])(?<quote>['"\`]))(?:\\\\.|(?!\\k<quote>)[^\\\\…])*`;
/** Words that run from right to left, with any number or full stop that ends them. */
const RTL_NAME = `${RTL}(?:[^'"→|;:{}[\\]A-Za-z]{0,8}${RTL})*(?:[ _#-]?\\d+(?:[.:/-]\\d+)*)?(?:[.!?…]+$)?`;
const OWN_TEXT = new RegExp(`${QUOTED}|${RTL_NAME}`, 'gu');
const HAS_RTL = new RegExp(RTL, 'u');
const DIRECTION_MARKS = /[\u200f\u202a-\u202e\u2066-\u2069]/g;

/** Lets each of a user's strings and names run its own way, without turning round what stands beside it, such as `old → new`. */
function isolate(text: string, parent: Element): (Node | string)[] {
  if (!/[\u0590-\u08ff\u200f-\u2069\ud802\ud803\ud83a\ud83b\ufb1d-\ufefc]/.test(text)) return [text];
  const visible = text.replace(DIRECTION_MARKS, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);
  if (parent.localName === 'bdi') return [visible];
  const parts: (Node | string)[] = [];
  let end = 0;
  for (const { 0: own, index } of visible.matchAll(OWN_TEXT)) {
    if (!HAS_RTL.test(own)) continue;
    parts.push(visible.slice(end, index), parent instanceof SVGElement ? `\u2068${own}\u2069` : h('bdi', {}, own));
    end = index + own.length;
  }
  return [...parts, visible.slice(end)];
}

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  const parts = document.createDocumentFragment();
  const add = (child: Child): void => {
    if (typeof child === 'string') parts.append(...isolate(child, element));
    else if (child instanceof Node) parts.append(child);
    else if (child) child.forEach(add);
  };
  add(children);
  element.replaceChildren(parts);
  return element;
}

function make<E extends Element>(element: E, attributes: Attributes | string, children: Child[]): E {
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  return children.length > 0 ? fill(element, children) : element;
}

/** An HTML element. `attributes` may be just its class; a function among them listens to the event of that name. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  return make(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): SVGElementTagNameMap[Tag] {
  return make(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

/** Gives an element these children, and leaves in place those that it has, so that text in them stays selected. */
export function arrange(element: Element, children: readonly Element[]): void {
  const wanted = new Set(children);
  for (const child of Array.from(element.children)) if (!wanted.has(child)) child.remove();
  children.forEach((child, index) => {
    if (element.children[index] !== child) element.insertBefore(child, element.children[index] ?? null);
  });
}

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}

/** Sets lengths in pixels. The page's policy forbids `style` attributes. */
export function place<E extends HTMLElement | SVGElement>(element: E, lengths: Record<string, number>): E {
  for (const [name, length] of Object.entries(lengths)) element.style.setProperty(name, `${length}px`);
  return element;
}
