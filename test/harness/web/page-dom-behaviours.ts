// What one tab can do with its DOM. Each is given to a browser as source.

export const domBehaviours = {
  'the document stays the same object': () => {
    const [early, seen] = [document, []];
    document.addEventListener('x', ({ type }) => seen.push(type));
    document.onvisibilitychange = ({ type }) => seen.push(type);
    document.cookie = 'a=1';
    const child = document.body.appendChild(document.createElement('p'));
    child.dispatchEvent(new Event('x', { bubbles: true }));
    document.dispatchEvent(new Event('visibilitychange'));
    return [
      [seen, document.cookie, document.visibilityState, document.location === location],
      [child.ownerDocument === early, child.getRootNode() === early, document.defaultView === window],
      [document instanceof Document, document instanceof Node, child instanceof HTMLParagraphElement],
      [child instanceof EventTarget, new MouseEvent('click') instanceof Event, document.querySelector('p') === child],
    ];
  },
  'events are captured, and bubble to the window': () => {
    document.body.innerHTML = '<form><button type="button"><b>go</b></button></form>';
    const [form, b] = [document.querySelector('form'), document.querySelector('b')];
    const places = { window, document, form, b };
    const follow = (event, stopsAt) => {
      const [seen, { signal }] = [[], (follow.controller = new AbortController())];
      for (const [name, place] of Object.entries(places))
        for (const capture of [false, true]) {
          const listener = function ({ eventPhase, target, currentTarget }) {
            seen.push([name, eventPhase, target === b, currentTarget === place && this === place].join());
            if (name === stopsAt && !capture) event.stopPropagation();
          };
          place.addEventListener(event.type, listener, { capture, signal });
        }
      b.dispatchEvent(event);
      follow.controller.abort();
      return seen;
    };
    return [
      follow(new CustomEvent('x', { bubbles: true })),
      follow(new Event('x')),
      follow(new Event('load')),
      follow(new KeyboardEvent('keydown', { bubbles: true }), 'form'),
    ];
  },
  'an event leaves a shadow tree as its host': () => {
    const seen = [];
    customElements.define(
      'my-box',
      class extends HTMLElement {
        connectedCallback() {
          this.attachShadow({ mode: 'open' }).innerHTML = '<i></i>';
        }
      },
    );
    const box = document.body.appendChild(document.createElement('my-box'));
    addEventListener('x', (event) => seen.push([event.target.localName, event.composedPath()[0].localName]));
    for (const composed of [true, false])
      box.shadowRoot.firstChild.dispatchEvent(new Event('x', { bubbles: true, composed }));
    return seen;
  },
  'what a click does': async ({ sleep }) => {
    const seen = [];
    document.body.innerHTML = `<a href="#link"><b></b></a><a href="/away"><i></i></a>
      <details><summary><u></u></summary></details>
      <form><label><s></s><input type="checkbox" name="agrees"></label><input name="name" required>
      <button name="by" value="button"><em></em></button><button disabled id="off"></button></form>`;
    const $ = (selector) => document.querySelector(selector);
    document.addEventListener('click', (event) => event.target === $('i') && event.preventDefault());
    document.onchange = ({ target }) => seen.push(['change', target.checked]);
    $('#off').onclick = () => seen.push('wrong');
    $('form').onsubmit = function ({ submitter }) {
      seen.push([...new FormData(this, submitter)], this === $('form'));
      return false;
    };
    for (const selector of ['b', 'i', 'u', 's', '#off', 'em']) $(selector).click();
    $('[name=name]').value = 'ada';
    $('em').click();
    await sleep(80);
    return [seen, location.pathname + location.hash, $('details').open];
  },
  'a file in an input': async () => {
    document.body.innerHTML = '<form><input type="file" name="a"><input type="file" name="b"></form>';
    const transfer = new DataTransfer();
    transfer.items.add(new File(['text'], 'a.txt'));
    document.querySelector('input').files = transfer.files;
    const files = [...new FormData(document.forms[0]).values()];
    return Promise.all(files.map(async (file) => [file instanceof File, file.name, await file.text()]));
  },
  'members that stand for attributes': () => {
    document.body.innerHTML = '<textarea wrap="hard" spellcheck="false"></textarea>';
    const area = Object.assign(document.querySelector('textarea'), { draggable: true, inputMode: 'url' });
    return [area.wrap, area.spellcheck, area.autofocus, area.getAttribute('draggable'), area.getAttribute('inputmode')];
  },
  'the fields of events': () => {
    const dataTransfer = new DataTransfer();
    const drop = new DragEvent('drop', { dataTransfer, clientX: 3 });
    return [
      [drop.dataTransfer === dataTransfer, drop.clientX, drop.which, new DragEvent('drop').dataTransfer],
      [new TransitionEvent('a', { propertyName: 'top' }).propertyName, drop instanceof TransitionEvent],
      [new KeyboardEvent('keydown', { keyCode: 13 }).which, new CompositionEvent('a', { data: 'b' }).data],
    ];
  },
  'a MutationObserver is told in a microtask': async () => {
    const seen = [];
    new MutationObserver((records) => seen.push(records.map(({ type }) => type))).observe(document.body, {
      childList: true,
      attributes: true,
    });
    document.body.append('text');
    document.body.id = 'a';
    seen.push('changed');
    await Promise.resolve();
    return seen;
  },
  'an image is asked of its server': async () => {
    const id = Math.random();
    const load = (src) =>
      new Promise((resolve) => {
        const end = ({ type }) => resolve(type);
        Object.assign(new Image(), { onload: end, onerror: end, src });
      });
    void load(`/mark?id=${id}`);
    return [await (await fetch(`/await?id=${id}`)).text(), await load('/none.png')];
  },
  'markup runs no scripts': () => {
    document.body.innerHTML = '<script>window.ran = true</script>';
    document.head.append(Object.assign(document.createElement('script'), { type: 'application/json', text: '1' }));
    const parsed = new DOMParser().parseFromString('<script src="/a.js"></script><p onclick="a()">b</p>', 'text/html');
    return [window.ran, parsed.querySelector('p').textContent];
  },
};

/**
 * Programs that a tab runs each time it loads. `note` adds to a list that outlives it, `starts` counts from 1, and `done`
 * ends the list.
 */
export const loadingBehaviours = {
  'the stages of loading': ({ note, done }) => {
    note(document.readyState);
    for (const type of ['readystatechange', 'DOMContentLoaded', 'load', 'pageshow'])
      for (const [name, target] of Object.entries({ window, document }))
        target.addEventListener(type, () => note([type, name, document.readyState]));
    window.onpageshow = ({ persisted }) => (note(persisted), done());
  },
  'a page that reloads is told, and keeps its place': ({ note, done, starts }) => {
    const [{ type }] = performance.getEntriesByType('navigation');
    note([location.pathname + location.hash, history.state, type, performance.navigation.type]);
    if (starts > 1) return done();
    for (const name of ['beforeunload', 'pagehide', 'visibilitychange', 'unload'])
      addEventListener(name, () => note([name, document.visibilityState]));
    window.onload = () =>
      setTimeout(() => {
        history.replaceState({ kept: true }, '', '/app/other#part');
        location.reload();
        note('runs on');
      });
  },
  'a page goes to another path, and back': ({ note, done, starts }) => {
    const [{ type }] = performance.getEntriesByType('navigation');
    note([
      location.pathname + location.search,
      history.state,
      type,
      starts === 2 && new URL(document.referrer).pathname,
    ]);
    const moves = [
      () => (history.replaceState('first', ''), location.assign('/app/wrong'), (location.pathname = '/app/second')),
      () => location.replace('?third'),
      () => history.back(),
      () => {
        document.body.innerHTML = '<form action="/app/form"><input name="a" value="b c"></form>';
        document.forms[0].submit();
      },
      done,
    ];
    window.onload = () => setTimeout(() => moves[starts - 1]());
  },
  'a beacon outlives its page': async ({ note, done, starts }) => {
    sessionStorage.id ??= Math.random();
    window.onpagehide = () => {
      navigator.sendBeacon(`/mark?id=beacon${sessionStorage.id}`, new Blob(['a']));
      void fetch(`/mark?id=fetch${sessionStorage.id}`, { keepalive: true });
    };
    if (starts === 1) return location.reload();
    for (const id of ['beacon', 'fetch']) note(await (await fetch(`/await?id=${id}${sessionStorage.id}`)).text());
    return done();
  },
};
