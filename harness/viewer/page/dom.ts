// The only way in which the page makes elements. A string becomes a text node, never markup.

export type Child = Node | string | false | undefined | readonly Child[];
type Attributes = Readonly<Record<string, string | number | boolean | undefined | ((event: Event) => void)>>;

export function fill<E extends Element>(element: E, ...children: Child[]): E {
  const parts = document.createDocumentFragment();
  const add = (child: Child): void => {
    if (typeof child === 'string' || child instanceof Node) parts.append(child);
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

export function classes(...names: (string | false | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}

/** Sets lengths in pixels. The page's policy forbids `style` attributes. */
export function place<E extends HTMLElement | SVGElement>(element: E, lengths: Record<string, number>): E {
  for (const [name, length] of Object.entries(lengths)) element.style.setProperty(name, `${length}px`);
  return element;
}
