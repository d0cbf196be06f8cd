// What a client can do and see. Each is given to a browser as source, so it uses only its arguments and globals.
// `base` is the server, `other` is the same at another origin, and nothing listens at `down`. No outcome depends on timing.

export const ofFetch = {
  'an answer, its status and its headers': async ({ base }) => {
    const response = await fetch(`${base}/text#part`);
    const { ok, status, statusText, redirected, type, url, headers, bodyUsed } = response;
    const seen = [ok, status, statusText, redirected, type, url.replace(base, ''), bodyUsed];
    return [seen, headers.get('x-kind'), response instanceof Response, await response.text(), response.bodyUsed];
  },
  'an error status is no failure': async ({ base }) => {
    const answers = [await fetch(`${base}/none`), await fetch(`${base}/throw`)];
    return answers.map(({ ok, status, statusText }) => [ok, status, statusText]);
  },
  'no body, where there can be none': async ({ base }) => {
    const answers = [await fetch(`${base}/status?is=204`), await fetch(`${base}/text`, { method: 'HEAD' })];
    return [answers[0].status, await answers[0].text(), answers[1].headers.get('x-kind'), await answers[1].text()];
  },
  'an empty body': async ({ base, outcome }) => {
    const get = () => fetch(`${base}/status?is=200`);
    return [await (await get()).text(), await outcome(async () => (await get()).json())];
  },
  'what the server is sent': async ({ base }) => {
    const echo = async (init, path = '/echo') => (await fetch(base + path, init)).json();
    return [
      await echo(undefined, '/echo?q=é#part'),
      await echo({ method: 'POST' }),
      await echo({ method: 'POST', body: 'héllo', headers: { 'X-Mine': 'yes' } }),
      await echo({ method: 'put', body: new URLSearchParams({ a: 'b c' }) }),
      await echo({ method: 'PATCH', body: new Uint8Array([104, 105]) }),
      await echo({ method: 'POST', body: new Blob(['{}'], { type: 'application/json' }) }),
      await (
        await fetch(new Request(`${base}/echo`, { method: 'POST', body: 'a' }), { method: 'PUT', body: 'b' })
      ).json(),
      await (await fetch(new URL('/echo', base), { method: 'DELETE', headers: [['accept', 'text/html']] })).json(),
    ];
  },
  'a form with a file': async ({ base }) => {
    const body = new FormData();
    body.set('name', 'Ada');
    body.set('file', new Blob(['notes']), 'notes.txt');
    return (await fetch(`${base}/form`, { method: 'POST', body })).json();
  },
  'bytes, and a byte-order mark': async ({ base }) => [
    [...new Uint8Array(await (await fetch(`${base}/bytes`)).arrayBuffer())],
    await (await fetch(`${base}/bytes`)).text(),
    await (await fetch(`${base}/bom`)).json(),
    (await (await fetch(`${base}/bom`)).arrayBuffer()).byteLength,
    (await (await fetch(`${base}/text`)).blob()).size,
  ],
  'content codings': async ({ base, outcome }) => {
    const seen = [];
    for (const as of 'gzip capitals deflate raw brotli twice long unknown short empty wrong'.split(' ')) {
      const response = await fetch(`${base}/packed?as=${as}`);
      seen.push(await outcome(() => response.text().then((text) => [text.slice(-6), text.length])));
    }
    await (await fetch(`${base}/packed?as=long`)).body.cancel();
    return seen;
  },
  'headers that only the platform may set': async ({ base, outcome }) => {
    const seen = [];
    const names = `accept-charset accept-encoding cookie date dnt expect host keep-alive origin proxy-a referer
      sec-a sec-fetch-mode te transfer-encoding upgrade user-agent via x-http-method-override x-mine`;
    for (const name of names.split(/\s+/)) {
      const sent = async () =>
        (await fetch(`${base}/headers`, { method: 'POST', headers: { [name]: 'trace' } })).json();
      seen.push([name, await outcome(async () => (await sent())[name] === 'trace')]);
    }
    return seen;
  },
  'headers that the platform adds': async ({ base, other }) => {
    const names = 'accept-language cache-control origin pragma referer sec-fetch-dest sec-fetch-mode sec-fetch-site';
    const sent = async (url, init) => {
      const headers = await (await fetch(url, init)).json();
      const codings = headers['accept-encoding'].replace(', zstd', '');
      return [names.split(' ').map((name) => headers[name]), codings, headers['user-agent'].slice(0, 11)];
    };
    const seen = [];
    for (const init of [
      {},
      { method: 'POST' },
      { cache: 'no-store' },
      { cache: 'no-cache' },
      { referrer: '' },
      { referrer: `${base}/page?query#part`, referrerPolicy: 'unsafe-url' },
      // Node strays from the standard in two of these.
      ...(typeof document === 'undefined' ? [] : ['no-referrer', 'origin', 'same-origin', 'unsafe-url']).map(
        (referrerPolicy) => ({
          referrer: `${base}/page`,
          referrerPolicy,
        }),
      ),
      { headers: { range: 'bytes=0-' } },
    ])
      seen.push(await sent(`${base}/headers`, init), await sent(`${other}/headers`, init));
    return [
      ...seen,
      await sent(`${other}/redirect?to=${base}/headers`),
      await sent(`${base}/redirect?to=${other}/headers`),
    ];
  },
  'the modes of a request to another origin': async ({ other, outcome }) => {
    const seen = [];
    for (const mode of ['cors', 'no-cors', 'same-origin'])
      seen.push(await outcome(() => fetch(`${other}/headers`, { mode }).then(({ type, status }) => [type, status])));
    return seen;
  },
  'bad arguments': async ({ base, outcome }) => [
    await outcome(() => fetch('http://')),
    // oxlint-disable-next-line unicorn/no-invalid-fetch-options
    await outcome(() => fetch(base, { body: 'a GET has none' })),
    await outcome(() => fetch(base, { method: 'TRACE' })),
    await outcome(() => fetch(base, { headers: { 'no spaces': 'a' } })),
    await outcome(() => fetch(base.replace('//', '//user:word@'))),
    await outcome(() => fetch('ftp://127.0.0.1/')),
    await outcome(() => fetch(base, { signal: 'no signal' })),
    typeof document !== 'undefined' && (await fetch('/text')).status,
    await outcome(async () => (await fetch(new Request('text'))).status),
    await (await fetch('data:,local')).text(),
  ],
  'a body read twice': async ({ base, outcome }) => {
    const [first, second, third] = [
      await fetch(`${base}/text`),
      await fetch(`${base}/text`),
      await fetch(`${base}/text`),
    ];
    const copy = second.clone();
    third.body.getReader();
    return [
      [await first.text(), await outcome(() => first.text()), await outcome(() => first.arrayBuffer())],
      [await outcome(() => first.clone()), first.body.locked, first.bodyUsed],
      [await second.text(), await copy.text(), copy.url === second.url, copy.status],
      [third.bodyUsed, await outcome(() => third.text())],
    ];
  },
  'a request sent twice': async ({ base, outcome }) => {
    const request = new Request(`${base}/echo`, { method: 'POST', body: 'once' });
    return [(await (await fetch(request)).json()).body, request.bodyUsed, await outcome(() => fetch(request))];
  },
  'the headers of an answer cannot be changed': async ({ base, outcome }) => {
    const response = await fetch(`${base}/text`);
    const own = new Response(response.body, response);
    own.headers.set('x-kind', 'mine');
    return [await outcome(() => response.headers.set('a', 'b')), own.headers.get('x-kind'), await own.text()];
  },
  'abort before': async ({ base, outcome }) => [
    await outcome(() => fetch(`${base}/text`, { signal: AbortSignal.abort() })),
    await outcome(() => fetch(`${base}/text`, { signal: AbortSignal.abort('my reason') })),
    await outcome(() => {
      const controller = new AbortController();
      const answer = fetch(`${base}/text`, { signal: controller.signal });
      controller.abort();
      return answer;
    }),
  ],
  'abort while waiting, which the server learns of': async ({ base, id, outcome }) => {
    const controller = new AbortController();
    const answer = outcome(() => fetch(new Request(`${base}/hang?id=${id}`, { signal: controller.signal })));
    await fetch(`${base}/await?id=${id}`);
    controller.abort(new RangeError('my reason'));
    return [await answer, await (await fetch(`${base}/await?id=gone-${id}`)).text()];
  },
  'abort while the body of the request is being read': ({ base, outcome }) => {
    // Chromium streams a request only over HTTP/2.
    if (typeof document !== 'undefined') return 'no such thing';
    const init = { method: 'POST', duplex: 'half', body: new ReadableStream(), signal: AbortSignal.timeout(50) };
    return outcome(() => fetch(`${base}/hang`, init));
  },
  'a request whose body is a stream': async ({ base, id, outcome }) => {
    if (typeof document !== 'undefined') return 'no such thing';
    const post = (path, source) =>
      fetch(base + path, { method: 'POST', duplex: 'half', body: new ReadableStream(source) });
    const bytes = (text) => new TextEncoder().encode(text);
    // Its end waits until the server has read its beginning.
    const inTwoParts = {
      start: (controller) => controller.enqueue(bytes('one')),
      async pull(controller) {
        controller.enqueue(bytes(await (await fetch(`${base}/await?id=${id}`)).text()));
        controller.close();
      },
    };
    return [
      await (await post(`/upload?id=${id}`, inTwoParts)).text(),
      await outcome(() => post('/echo', { pull: (controller) => controller.error(new Error('It has failed.')) })),
    ];
  },
  'a time-out': ({ base, id, outcome }) =>
    outcome(() => fetch(`${base}/hang?id=${id}`, { signal: AbortSignal.timeout(50) })),
  'abort during the body, which cancels it at the server': async ({ base, id, outcome }) => {
    const controller = new AbortController();
    const reader = (await fetch(`${base}/parts?id=${id}`, { signal: controller.signal })).body.getReader();
    const { value } = await reader.read();
    const next = outcome(() => reader.read());
    controller.abort();
    return [value.length, await next, await (await fetch(`${base}/await?id=cancelled-${id}`)).text()];
  },
  'abort after the answer, before and after it is read': async ({ base, outcome }) => {
    const controller = new AbortController();
    const { signal } = controller;
    const [read, unread] = [await fetch(`${base}/text`, { signal }), await fetch(`${base}/text`, { signal })];
    const text = await read.text();
    controller.abort();
    return [text, unread.status, await outcome(() => unread.text())];
  },
  'a reader that cancels': async ({ base, id }) => {
    await (await fetch(`${base}/parts?id=${id}`)).body.cancel();
    return (await fetch(`${base}/await?id=cancelled-${id}`)).text();
  },
  'a refusal': ({ down }) => fetch(down).catch(({ name, message, cause }) => [name, message, cause?.code]),
  'a reset': ({ base }) =>
    fetch(`${base}/reset`, { method: 'POST' }).catch(({ name, message, cause }) => [name, message, cause?.code]),
  'a body in chunks': async ({ base, id }) => {
    const reader = (await fetch(`${base}/parts?id=${id}`)).body.pipeThrough(new TextDecoderStream()).getReader();
    const first = await reader.read();
    await fetch(`${base}/mark?id=${id}`);
    return [first.value, (await reader.read()).value, (await reader.read()).done];
  },
  'a body that breaks off': async ({ base, id }) => {
    const reader = (await fetch(`${base}/breaks?id=${id}`)).body.getReader();
    const first = await reader.read();
    await fetch(`${base}/mark?id=${id}`);
    return [first.value.length, await reader.read().catch(({ name, message }) => [name, message])];
  },
  redirects: async ({ base }) => {
    const seen = [];
    for (const status of [301, 302, 303, 307, 308]) {
      for (const method of ['POST', 'PUT']) {
        const response = await fetch(`${base}/redirect?with=${status}&to=/echo`, {
          method,
          body: 'kept',
          headers: { authorization: 'mine' },
        });
        const { headers, ...rest } = await response.json();
        seen.push([status, response.redirected, response.url.replace(base, ''), rest, headers[0], headers[4]]);
      }
    }
    return seen;
  },
  'redirects that are not followed': async ({ base, outcome }) => {
    const { status, type, headers } = await fetch(`${base}/redirect?to=/text`, { redirect: 'manual' });
    return [
      [status, type, headers.get('location')],
      await outcome(() => fetch(`${base}/redirect?to=/text`, { redirect: 'error' })),
      await outcome(() => fetch(`${base}/loop`)),
      await outcome(() => fetch(`${base}/redirect?to=data:,a`)),
      (await fetch(`${base}/redirect`)).status,
    ];
  },
  cookies: async ({ base }) => {
    const set = (...cookies) => fetch(`${base}/cookies?${new URLSearchParams(cookies.map((text) => ['set', text]))}`);
    const sent = async (init) => (await (await fetch(`${base}/echo`, init)).json()).headers.at(-1);
    const { headers } = await set('a=1; HttpOnly', 'b=2; Path=/', 'c=3; Path=/elsewhere', 'd=4; Max-Age=0');
    const seen = [headers.getSetCookie().length, await sent(), await sent({ credentials: 'omit' })];
    if (typeof document !== 'undefined') {
      document.cookie = 'e=5';
      document.cookie = 'a=mine';
      seen.push(document.cookie);
    }
    await set('b=6');
    seen.push(await sent());
    await set(
      'a=; Max-Age=0',
      'b=; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
      'c=; Path=/elsewhere; Max-Age=0',
      'e=; Max-Age=0',
    );
    return [...seen, await sent()];
  },
};

/** Node 20 has no `WebSocket`, so only a browser can vouch for these. */
export const ofSockets = {
  'opening, and frames in order': async ({ base, watch }) => {
    const ws = new WebSocket(`${base.replace('http', 'ws')}/room?greet`, ['chat', 'other']);
    const { until, seen } = watch(ws);
    const before = [ws.readyState, ws.protocol, ws.binaryType, ws.url.replace(/.*\d/, ''), WebSocket.OPEN, ws.CLOSED];
    await until('open');
    for (const data of ['a', 7, '']) ws.send(data);
    await until('message', 4);
    ws.close();
    await until('close');
    return [before, ws.protocol, seen];
  },
  'binary frames': async ({ base, watch }) => {
    const ws = new WebSocket(base);
    const { until } = watch(ws);
    await until('open');
    ws.send(new Uint8Array([9, 1, 2, 9]).subarray(1, 3));
    const { data: blob } = await until('message');
    ws.binaryType = 'arraybuffer';
    const kinds = [];
    ws.addEventListener('message', ({ data }) =>
      kinds.push(typeof data === 'string' ? data : [...new Uint8Array(data)]),
    );
    ws.send(new Blob(['hi']));
    ws.send('after the blob');
    ws.send(new Uint8Array([3]).buffer);
    await until('message', 4);
    ws.close();
    return [blob instanceof Blob, [...new Uint8Array(await blob.arrayBuffer())], kinds];
  },
  'a send before it is open, and after it is closed': async ({ base, id, watch, outcome }) => {
    const ws = new WebSocket(`${base}/?id=${id}`);
    const { until, seen } = watch(ws);
    const early = await outcome(() => ws.send('early'));
    await until('open');
    ws.send('last');
    ws.close(4000, 'bye');
    const closing = [ws.readyState, await outcome(() => ws.send('closing'))];
    await until('close');
    const before = ws.bufferedAmount;
    ws.send('closed');
    return [early, closing, ws.bufferedAmount - before, seen, await (await fetch(`${base}/await?id=${id}`)).text()];
  },
  'close codes from the server': async ({ base, watch }) => {
    const all = [];
    for (const order of ['close', 'close 1000', 'close 1001 away', 'close 1011', 'close 4999 mine']) {
      const ws = new WebSocket(base);
      const { until, seen } = watch(ws);
      await until('open');
      ws.send(order);
      await until('close');
      all.push(seen);
    }
    return all;
  },
  'close codes that a client may not use': async ({ base, watch, outcome }) => {
    const ws = new WebSocket(base);
    const { until, seen } = watch(ws);
    await until('open');
    const tries = [];
    for (const args of [[1001], [1006], [2999], [5000], [1000, 'é'.repeat(62)]])
      tries.push(await outcome(() => ws.close(...args)));
    ws.close(1000);
    ws.close(4000);
    await until('close');
    return [tries, seen];
  },
  'a close while it is opening': async ({ base, watch }) => {
    const ws = new WebSocket(base);
    const { until, seen } = watch(ws);
    ws.close();
    const state = ws.readyState;
    await until('close');
    return [state, seen];
  },
  'a refusal': async ({ down, watch }) => {
    const { until, seen } = watch(new WebSocket(down));
    await until('close');
    return seen;
  },
  'a connection that breaks': async ({ base, watch }) => {
    const ws = new WebSocket(base);
    const { until, seen } = watch(ws);
    await until('open');
    ws.send('cut');
    await until('close');
    return seen;
  },
  'bad arguments': async ({ base, outcome }) => [
    await outcome(() => new WebSocket('ftp://127.0.0.1/')),
    await outcome(() => new WebSocket(`${base}/#part`)),
    await outcome(() => new WebSocket(base, ['a', 'a'])),
    await outcome(() => new WebSocket(base, 'no spaces')),
  ],
  'a handler keeps the place of the first': async ({ base, watch }) => {
    const [ws, order] = [new WebSocket(base), []];
    ws.onopen = () => order.push('replaced');
    ws.addEventListener('open', () => order.push('listener'));
    ws.onopen = function ({ target }) {
      order.push(['handler', this === ws, target === ws]);
    };
    await watch(ws).until('open');
    ws.close();
    return [order, ws.onclose];
  },
};

/** Notes a socket's events. `until` waits for the nth of a type. */
export const watch = (ws) => {
  const [events, seen, waiting] = [[], [], []];
  for (const type of ['open', 'message', 'error', 'close']) {
    ws.addEventListener(type, (event) => {
      events.push(event);
      const { data, code, reason, wasClean } = event;
      seen.push([
        type,
        ws.readyState,
        ...(type === 'close' ? [code, reason, wasClean] : typeof data === 'string' ? [data] : []),
      ]);
      for (const wake of waiting.splice(0)) wake();
    });
  }
  const until = async (type, nth = 1) =>
    events.filter((event) => event.type === type)[nth - 1] ??
    new Promise((wake) => waiting.push(wake)).then(() => until(type, nth));
  return { until, seen };
};
