// What one tab can do and see beside its DOM. Each is given to a browser as source.

export const windowBehaviours = {
  'functions of the language that Node 20 lacks': async ({ outcome }) => {
    const [kept, broken] = [Promise.withResolvers(), Promise.withResolvers()];
    kept.resolve(1);
    broken.reject('no');
    const promises = [Object.keys(kept), await broken.promise.catch(String), await kept.promise];
    promises.push(await Promise.try((a, b) => a + b, 1, 2), await Promise.try(JSON.parse, '{').catch(() => 'threw'));
    const named = Object.groupBy([1, '1', 2, '__proto__'], (item) => item);
    const groups = [Object.entries(named), Object.getPrototypeOf(named), [...Map.groupBy('abc', (_, i) => i % 2)]];
    const arrays = [
      await Array.fromAsync([Promise.resolve(1), 2], async (item, index) => item + index),
      await Array.fromAsync({ length: 1, 0: Promise.resolve('a') }),
      await Array.fromAsync(
        (async function* () {
          yield 3;
        })(),
      ),
      await outcome(() => Array.fromAsync([Promise.reject(new RangeError('no'))])),
    ];
    const others = [[], [2, 1], [4, 3, 1], [4, 3, 2, 1], [9]].map((keys) => new Map(keys.map((key) => [key, 0])));
    const sets = 'union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom'
      .split(' ')
      .flatMap((name) => others.map((other) => new Set([1, 2, 3])[name](other)))
      .map((result) => (result instanceof Set ? [...result] : result));
    return [promises, groups, arrays, sets];
  },
  'timers have numbers': async ({ sleep }) => {
    const seen = [];
    const ids = [setTimeout(() => seen.push('wrong'), 5), setInterval(() => seen.push('wrong'), 5)];
    clearInterval(ids[0]);
    clearTimeout(String(ids[1]));
    clearTimeout(undefined);
    const own = function (...args) {
      seen.push([this === window, args]);
    };
    setTimeout(own, '10', 'a', 'b');
    setTimeout(() => seen.push('overflows'), 2 ** 31);
    await sleep(40);
    return [ids.map((id) => typeof id), new Set(ids).size, seen];
  },
  'a frame runs its callbacks together': async () => {
    const seen = [];
    const second = new Promise((resolve) => {
      requestAnimationFrame((first) => {
        cancelAnimationFrame(cancelled);
        requestAnimationFrame((time) => resolve(time > first));
        seen.push(first);
      });
    });
    const cancelled = requestAnimationFrame(() => seen.push('wrong'));
    requestAnimationFrame((time) => seen.push(time));
    const idle = await new Promise(requestIdleCallback).then((deadline) => deadline.timeRemaining() <= 50);
    return [typeof cancelled, await second, seen.length, seen[0] === seen[1], idle];
  },
  'listeners of any target': () =>
    [window, document, new EventTarget(), new (class extends EventTarget {})()].map((target) => {
      const seen = [];
      const [note, controller] = [(text) => () => seen.push(text), new AbortController()];
      const [both, late] = [note('both'), note('removed meanwhile')];
      target.addEventListener('x', both);
      target.addEventListener('x', both);
      target.addEventListener('x', both, true);
      target.removeEventListener('x', both, true);
      target.addEventListener('x', () => target.removeEventListener('x', late));
      target.addEventListener('x', late);
      target.addEventListener('x', note('captures'), { capture: true });
      target.addEventListener('x', note('aborted'), { signal: controller.signal });
      target.addEventListener('x', { handleEvent: (event) => seen.push(event.currentTarget === target) });
      target.addEventListener('x', () => seen.push(target.dispatchEvent(new Event('x'))), { once: true });
      target.addEventListener('x', (event) => (event.preventDefault(), event.stopImmediatePropagation()));
      target.addEventListener('x', note('stopped'));
      controller.abort();
      const event = new CustomEvent('x', { cancelable: true });
      seen.push(target.dispatchEvent(event), event.target === target, event.currentTarget, event.eventPhase);
      return [seen, target instanceof EventTarget];
    }),
  'a listener that was added with true is removed with true': () => {
    const [controller, seen] = [new AbortController(), []];
    const listener = () => seen.push('wrong');
    controller.signal.addEventListener('abort', listener, true);
    controller.signal.removeEventListener('abort', listener, true);
    controller.abort();
    return [seen, controller.signal instanceof EventTarget];
  },
  'uncaught errors reach the window': async ({ sleep }) => {
    const seen = [];
    globalThis.onerror = (message, _file, _line, _column, error) => seen.push([message, error.name]) > 0;
    addEventListener('error', (event) => seen.push([event instanceof ErrorEvent, event.defaultPrevented]));
    const rejected = Promise.reject(new Error('rejected'));
    Promise.reject(new Error('caught')).catch(() => {});
    window.onunhandledrejection = (event) => (seen.push([event.reason.message, event.promise === rejected]), false);
    await sleep(20);
    const fail = (error) => () => {
      throw error;
    };
    addEventListener('x', fail(new RangeError('in a listener')));
    addEventListener('x', () => seen.push('the next listener'));
    dispatchEvent(new Event('x'));
    queueMicrotask(fail(new TypeError('in a microtask')));
    setTimeout(fail(new SyntaxError('in a timer')));
    reportError(new Error('reported'));
    await sleep(20);
    return seen;
  },
  'history and fragments': async ({ outcome, sleep }) => {
    const [seen, first] = [[], history.length];
    const path = (href) => href.slice(origin.length);
    const look = (label) => seen.push([label, path(location.href), history.state, history.length - first]);
    window.onpopstate = ({ state }) => seen.push(['popstate', state, path(location.href)]);
    window.onhashchange = ({ oldURL, newURL }) => seen.push(['hashchange', path(oldURL), path(newURL)]);
    const state = { n: 1 };
    for (const act of [
      () => (history.pushState(state, '', '/a/b?c'), (state.n = 2)),
      () => history.replaceState({ n: 3 }, '', 'd'),
      () => (location.hash = 'one'),
      () => (location.hash = '#one'),
      () => location.replace('#two'),
      () => (location.href = '#two'),
      () => history.pushState(undefined, '', '#three'),
      () => history.back(),
      () => history.go(-2),
      () => history.forward(),
      () => history.go(9),
      () => history.pushState('last', ''),
      () => (location.hash = 'four'),
      () => (location.hash = ''),
    ]) {
      act();
      look('at once');
      await sleep(60);
    }
    look(document.URL === location.href);
    seen.push(await outcome(() => history.pushState(null, '', 'https://other.test/')));
    seen.push(await outcome(() => history.pushState(() => {}, '')), Object.keys(location).includes('pathname'));
    history.pushState(null, '', '/deep/down');
    return [seen, (await (await fetch('../echo')).json()).path];
  },
  'the events of XMLHttpRequest': async () => {
    const types = ['readystatechange', 'loadstart', 'progress', 'abort', 'error', 'timeout', 'load', 'loadend'];
    const follow = (method, url, body, prepare = () => {}) =>
      new Promise((resolve) => {
        const [xhr, seen] = [new XMLHttpRequest(), []];
        for (const type of types) {
          xhr.addEventListener(type, ({ loaded }) => seen.push([type, xhr.readyState, xhr.status, loaded > 0].join()));
          xhr.upload.addEventListener(type, ({ loaded, total }) => seen.push(`upload ${type} ${loaded} of ${total}`));
        }
        xhr.onloadend = () => setTimeout(() => resolve([seen, xhr.readyState, xhr.responseText.slice(0, 20)]));
        xhr.open(method, url);
        xhr.send(body);
        prepare(xhr);
      });
    return [
      await follow('get', '/text', 'ignored'),
      await follow('POST', '/echo', 'héllo'),
      await follow('GET', '/status?is=204'),
      await follow('GET', '/none'),
      await follow('GET', '/loop'),
      await follow('GET', '/hang?id=xhr-late', null, (xhr) => (xhr.timeout = 50)),
      await follow('PUT', '/hang?id=xhr-aborted', 'body', (xhr) => xhr.abort()),
      await follow('GET', '/text', null, (xhr) => (xhr.onreadystatechange = () => xhr.readyState === 2 && xhr.abort())),
      await follow(
        'GET',
        `/parts?id=${Math.random()}&first=${'x'.repeat(2000)}`,
        null,
        (xhr) => (xhr.onprogress = () => xhr.abort()),
      ),
    ];
  },
  'what XMLHttpRequest sends and gives': async ({ outcome }) => {
    const ask = (url, responseType, body, headers = []) =>
      new Promise((resolve) => {
        const xhr = Object.assign(new XMLHttpRequest(), { responseType, onloadend: () => resolve(xhr) });
        xhr.open(body ? 'POST' : 'GET', url);
        for (const [name, value] of headers) xhr.setRequestHeader(name, value);
        xhr.send(body);
      });
    const form = new FormData();
    form.append('name', 'ada');
    form.append('file', new Blob(['text']), 'a.txt');
    document.cookie = 'a=1';
    const headers = [
      ['X-Mine', 'one'],
      ['x-mine', 'two'],
      ['Cookie', 'b=2'],
    ];
    const [text, fresh] = [await ask('/redirect?to=/text', ''), new XMLHttpRequest()];
    return [
      [text.response, text.status, text.responseURL.slice(origin.length), text.responseXML],
      [text.getResponseHeader('X-Kind'), text.getResponseHeader('none')],
      text.getAllResponseHeaders().includes('x-kind: greeting\r\n'),
      (await ask('/echo', 'json', 'text', headers)).response,
      (await ask('/echo', 'json', new URLSearchParams({ a: 'b c' }))).response,
      (await ask('/echo', 'json', new Uint8Array([65]))).response,
      (await ask('/form', 'json', form)).response,
      [(await ask('/text', 'json')).response, (await ask('/bom', 'json')).response],
      [...new Uint8Array((await ask('/bytes', 'arraybuffer')).response)],
      await (await ask('/text', 'blob')).response.text(),
      (await ask('/', 'document')).response.title,
      await outcome(async () => (await ask('/text', 'json')).responseText),
      [await outcome(() => fresh.send()), await outcome(() => fresh.setRequestHeader('a', 'b'))],
      [await outcome(() => fresh.open('TRACE', '/')), await outcome(() => fresh.open('a b', '/'))],
      [fresh.readyState, fresh.response, fresh.withCredentials, fresh.DONE, XMLHttpRequest.LOADING],
    ];
  },
  'a beacon': async ({ outcome }) => {
    const id = Math.random();
    const sent = [
      navigator.sendBeacon(`/mark?id=${id}`, new Blob(['a'])),
      navigator.sendBeacon('/', 'x'.repeat(70_000)),
    ];
    return [sent, await (await fetch(`/await?id=${id}`)).text(), await outcome(() => navigator.sendBeacon('data:,'))];
  },
  'a MessageChannel keeps order, and waits to be started': async ({ outcome, sleep }) => {
    const [{ port1, port2 }, inner, seen] = [new MessageChannel(), new MessageChannel(), []];
    port2.addEventListener('message', ({ data, ports }) => {
      seen.push(ports.length > 0 ? data.port === ports[0] : data);
      if (ports.length > 0) ports[0].onmessage = (event) => seen.push(event.data);
    });
    const list = [1];
    port1.postMessage(list);
    list.push(2);
    await sleep(20);
    seen.push('starts');
    port2.start();
    await sleep(20);
    inner.port1.postMessage('before it was handed on');
    port1.postMessage({ port: inner.port2 }, [inner.port2]);
    await Promise.resolve().then(() => seen.push('a microtask'));
    await sleep(20);
    port1.close();
    port1.postMessage('wrong');
    await sleep(20);
    const tries = [await outcome(() => inner.port1.postMessage(() => {})), await outcome(() => new MessagePort())];
    return [seen, tries, port1 instanceof MessagePort, typeof port1.unref];
  },
  FileReader: async () => {
    const read = (method, abort) =>
      new Promise((resolve) => {
        const [reader, seen] = [new FileReader(), []];
        for (const type of ['loadstart', 'progress', 'load', 'abort'])
          reader.addEventListener(type, () => seen.push([type, reader.readyState]));
        reader.onloadend = () => resolve([seen, reader.result?.byteLength ?? reader.result]);
        reader[method](new Blob(['hé'], { type: 'text/plain' }));
        if (abort) reader.abort();
      });
    const methods = ['readAsText', 'readAsDataURL', 'readAsArrayBuffer', 'readAsBinaryString'];
    return [await Promise.all(methods.map((method) => read(method))), await read('readAsText', true)];
  },
  cookieStore: async () => {
    const pairs = async (...name) => (await cookieStore.getAll(...name)).map(({ name, value }) => [name, value]);
    document.cookie = 'a=1';
    await cookieStore.set('b', 'x=y');
    await cookieStore.set({ name: 'c', value: '3', expires: Date.now() + 60_000 });
    await cookieStore.set({ name: 'd', value: '4', path: '/elsewhere' });
    await cookieStore.delete('a');
    const { value } = await cookieStore.get({ name: 'b' });
    return [await pairs(), await pairs('c'), value, await cookieStore.get('a'), document.cookie];
  },
  'media queries': () => {
    const queries = ['(min-width: 600px)', '(max-width: 600px)', '(prefers-color-scheme: dark)', 'screen', 'print'];
    return [queries.map((query) => matchMedia(query).matches), innerWidth, matchMedia('(min-width: 600px)').media];
  },
  'code that looks for an API finds what Chromium has': () => [
    [typeof Worker, typeof caches, typeof IntersectionObserver, typeof InstallTrigger, typeof window.safari],
    ['serviceWorker', 'share2', 'clipboard', 'standalone'].map((name) => name in navigator),
    ['Notification', 'onpagehide', 'ontouchstart', 'attachEvent'].map((name) => [name in window, name in globalThis]),
    [Object.hasOwn(window, 'indexedDB'), navigator.serviceWorker.controller, navigator.serviceWorker.other],
    [typeof Notification.requestPermission, {} instanceof Worker, 'postMessage' in navigator.serviceWorker],
    [typeof document.body.requestFullscreen, document.fullscreenElement, document.documentMode, document.compatMode],
    [navigator.product, navigator.cookieEnabled, window.event, String(window), window instanceof Window],
  ],
};
