// What elements have the browser do: follow a link, submit a form, load an image. The library's own browser is cut off.

import { alarm, keep } from '../../../platform/callback.ts';
import { callerOf } from '../../../platform/caller.ts';
import { commonGlobal } from '../../../platform/own-globals.ts';
import type { Native } from '../../../platform/patch.ts';
import { running } from '../../../platform/scope.ts';
import { fetchOnBus } from '../../connections/fetch.ts';
import { nodeNamed } from '../../connections/urls.ts';
import { SOONEST_MS } from '../../device.ts';
import { fire } from '../event-target.ts';
import { membersOf, refuseToSimulate } from '../lacking.ts';
import { tabOf } from '../tab.ts';

type Keys = Readonly<Record<string, symbol>>;
type Submitter = HTMLButtonElement | undefined;

function go(url: URL, target: string, post?: RequestInit): void {
  if (!/^(|_self|_top|_parent)$/.test(target)) refuseToSimulate('a link or a form that opens another window');
  if (url.protocol !== 'javascript:') tabOf(callerOf('A link')).go('push', url, post);
}

function submit(form: HTMLFormElement, submitter: Submitter): void {
  const host = callerOf('A form');
  const attribute = (name: string): string => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  const [method, url] = [attribute('method').toLowerCase(), new URL(attribute('action') || host.page!, host.page)];
  if (!form.isConnected) return;
  if (method === 'dialog') return form.closest('dialog')?.close(submitter?.value);
  const data = new (host.globals!.FormData as typeof FormData)(form, submitter);
  const fields = new URLSearchParams([...data].map(([name, value]) => [name, (value as File).name ?? value]));
  if (method !== 'post') return go(Object.assign(url, { search: String(fields) }), attribute('target'));
  const body = attribute('enctype') === 'multipart/form-data' ? data : fields;
  go(url, attribute('target'), { method: 'POST', body });
}

/** What a click does, unless a listener prevents it. The library sees to inputs. */
function activate(clicked: Element): void {
  const element = clicked.closest('a[href], area[href], button, label, summary, input, select, textarea');
  if (!element || (element as HTMLButtonElement).disabled) return;
  const { href, target } = element as HTMLAnchorElement;
  const { form, type } = element as HTMLButtonElement;
  switch (element.localName) {
    case 'a':
    case 'area':
      return element.hasAttribute('download') || !URL.canParse(href) ? undefined : go(new URL(href), target);
    case 'button':
      return type === 'submit'
        ? form?.requestSubmit(element as HTMLElement)
        : type === 'reset'
          ? form?.reset()
          : undefined;
    case 'label':
      return (element as HTMLLabelElement).control?.click();
    case 'summary':
      element.closest('details')?.toggleAttribute('open');
  }
}

function installActivation(window: typeof globalThis): void {
  const { HTMLAnchorElement, HTMLAreaElement, HTMLButtonElement, HTMLDetailsElement, HTMLLabelElement } = window;
  for (const type of [HTMLAnchorElement, HTMLAreaElement, HTMLButtonElement, HTMLDetailsElement, HTMLLabelElement])
    Reflect.deleteProperty(type.prototype, 'dispatchEvent');
  const { dispatchEvent } = window.Element.prototype;
  window.Element.prototype.dispatchEvent = function (event) {
    const isClick = event instanceof window.MouseEvent && event.type === 'click';
    if (isClick && (this as HTMLButtonElement).disabled && this instanceof HTMLButtonElement) return false;
    const goesOn = dispatchEvent.call(this, event);
    if (isClick && goesOn) activate(this);
    return goesOn;
  };
  Object.assign(window.HTMLFormElement.prototype, {
    submit(this: HTMLFormElement): void {
      submit(this, undefined);
    },
    requestSubmit(this: HTMLFormElement, submitter: Submitter): void {
      if (!submitter?.formNoValidate && !this.noValidate && !this.checkValidity()) return;
      const event = new window.SubmitEvent('submit', { bubbles: true, cancelable: true, submitter });
      if (this.dispatchEvent(event)) submit(this, submitter);
    },
  });
}

/** An image or a style sheet is asked of the node that serves its host. One from elsewhere just loads. */
function request(element: Element, address: string): void {
  const host = running.scope?.host;
  if (!host || !/^https?:/.test(address)) return;
  const isServed = nodeNamed(host, new URL(address).hostname) !== undefined;
  const end = (isLoaded: boolean): void => void fire(element, isLoaded ? 'load' : 'error');
  if (!isServed) return void host.setTimer(SOONEST_MS, alarm('load', keep(host, end.bind(undefined, true))));
  fetchOnBus(host, [address, { credentials: 'include', mode: 'no-cors' }]).then(
    ({ ok }) => end(ok),
    () => end(false),
  );
}

function installResources(window: typeof globalThis, keys: Keys): void {
  /** Calls `act` when an element joins the document, and when it is given one of some attributes. */
  const watch = <T extends Element>(
    { prototype }: { prototype: T },
    names: string[],
    act: (element: T) => void,
  ): void => {
    for (const hook of [keys.connectedToDocument, keys.onSetAttribute]) {
      const inherited = Reflect.get(prototype, hook) as Native;
      Reflect.set(prototype, hook, function (this: T, attribute?: Attr, ...rest: unknown[]) {
        inherited.call(this, attribute, ...rest);
        // These load wherever they are.
        if (
          /^(img|audio|video)$/.test(this.localName)
            ? attribute?.name === 'src'
            : this.isConnected && names.includes(attribute?.name ?? names[0])
        )
          act(this);
      });
    }
  };
  watch(window.HTMLImageElement, ['src'], (image) => request(image, image.src));
  watch(window.HTMLLinkElement, ['href'], (link) => {
    if (/stylesheet|preload/.test(link.rel)) request(link, link.href);
  });
  watch(window.HTMLScriptElement, ['src'], (script) => {
    const isCode = /^(|module|.*(java|ecma)script.*)$/i.test(script.type) && (script.src || script.text);
    if (isCode && !Reflect.get(script, keys.disableEvaluation))
      refuseToSimulate(`a <script> element${script.src && ` for ${script.src}`}`, 'Import its code');
  });
  watch(window.HTMLMediaElement, ['src'], () => refuseToSimulate('the content of an <audio> or a <video>'));
  const frame = (): never =>
    refuseToSimulate('the content of an <iframe>', 'Make that a page of its own and reach it with windowOf()');
  watch(window.HTMLIFrameElement, ['src', 'srcdoc'], (iframe) => {
    if (iframe.hasAttribute('srcdoc') || /^https?:/.test(iframe.getAttribute('src') ? iframe.src : '')) frame();
  });
  // Libraries make an empty one to get at functions that the page has not wrapped, such as `fetch`.
  const get = (_: object, name: string): unknown => (membersOf('window')!.has(name) ? frame() : commonGlobal(name));
  Object.defineProperties(window.HTMLIFrameElement.prototype, {
    contentWindow: { get: () => new Proxy({}, { get }) },
    contentDocument: { get: frame },
  });
}

/** `window` is one of the library's, and gives the classes that all of those share. */
export function installBehaviour(window: typeof globalThis, keys: Keys): void {
  installActivation(window);
  installResources(window, keys);
}
