// What two tabs of one origin can do and see. The second tab runs `listen`, and once that has first waited, the first
// tab runs `act`. `other` is the other tab's window. Each is given to a browser as source.

export const behaviours = {
  'the methods of storage': {
    act: async ({ outcome }) => {
      const seen = [localStorage.getItem('a'), localStorage.key(0), localStorage.length];
      localStorage.setItem('a', 1);
      localStorage.setItem(2, null);
      localStorage.setItem('object', {});
      localStorage.removeItem('none');
      seen.push(
        localStorage.getItem('a'),
        localStorage.getItem('2'),
        localStorage.getItem('object'),
        localStorage.length,
      );
      seen.push([0, 1, 2].map((index) => String(localStorage.key(index))).sort(), localStorage instanceof Storage);
      seen.push(await outcome(() => localStorage.setItem('a', 'x'.repeat(6e6))), localStorage.getItem('a'));
      localStorage.clear();
      return [seen, localStorage.length];
    },
  },
  'items as properties': {
    act: () => {
      localStorage.name = 5;
      const seen = [localStorage.name, localStorage.none, 'name' in localStorage, 'none' in localStorage];
      seen.push(Object.keys(localStorage), JSON.stringify(localStorage), Object.entries(localStorage));
      delete localStorage.name;
      return [seen, localStorage.getItem('name'), window.localStorage === localStorage];
    },
  },
  'storage events go to the other tab, in order, for real changes': {
    listen: () =>
      new Promise((resolve) => {
        const seen = [];
        window.onstorage = ({ key, oldValue, newValue, url, storageArea }) => {
          seen.push([key, oldValue, newValue, url === location.href, storageArea === localStorage]);
          if (key === 'end') resolve([seen, localStorage.getItem('end'), sessionStorage.getItem('own')]);
        };
      }),
    act: async ({ sleep }) => {
      const own = [];
      addEventListener('storage', ({ key }) => own.push(key));
      localStorage.clear();
      for (const value of ['1', '1', '2']) localStorage.setItem('a', value);
      sessionStorage.setItem('own', 'mine');
      localStorage.removeItem('a');
      localStorage.removeItem('a');
      localStorage.b = '3';
      localStorage.clear();
      localStorage.end = 'yes';
      await sleep(50);
      return own;
    },
  },
  'a broadcast reaches the other channels of its name, as a copy': {
    listen: () =>
      new Promise((resolve) => {
        const seen = [];
        const [first, second, closed, other] = ['news', 'news', 'news', 'other'].map(
          (name) => new BroadcastChannel(name),
        );
        closed.onmessage = other.onmessage = () => seen.push('wrong');
        closed.close();
        first.onmessage = ({ data }) => typeof data === 'object' && data.list.push('changed');
        second.onmessage = ({ data, origin, source }) => {
          if (data === 'end') return resolve(seen);
          seen.push(
            typeof data === 'object' ? [data.list, data.when instanceof Date, data.self === data] : String(data),
          );
          seen.push([origin === location.origin, source]);
        };
      }),
    act: async ({ outcome }) => {
      const [channel, twin, seen] = [new BroadcastChannel('news'), new BroadcastChannel('news'), []];
      channel.onmessage = () => seen.push('its own');
      const heard = new Promise(
        (resolve) => (twin.onmessage = ({ data }) => data === 'end' && resolve(seen.push('twin'))),
      );
      const message = { list: [1], when: new Date(0) };
      message.self = message;
      channel.postMessage(message);
      message.list.push('later');
      for (const data of [1, 2, 3, 4, 'end']) channel.postMessage(data);
      seen.push('posted', await outcome(() => channel.postMessage(() => {})));
      await heard;
      channel.close();
      return [seen, channel.name, await outcome(() => channel.postMessage(1))];
    },
  },
  'postMessage, and a reply to its source': {
    listen: ({ other }) =>
      new Promise((resolve) => {
        const seen = [];
        window.addEventListener('message', (event) => {
          const { data, origin, source } = event;
          seen.push([String(data), origin === location.origin, source === other, event instanceof MessageEvent]);
          if (data !== 'end') return;
          source.postMessage('reply', origin);
          resolve(seen);
        });
      }),
    act: async ({ other, outcome }) => {
      const seen = [];
      const replied = new Promise((resolve) => {
        window.onmessage = ({ data, source }) => {
          seen.push([data, source === window, source === other]);
          if (seen.length === 2) resolve();
        };
      });
      const buffer = new ArrayBuffer(4);
      other.postMessage('default');
      other.postMessage('any', '*');
      other.postMessage('elsewhere', 'https://elsewhere.test');
      other.postMessage(buffer, { targetOrigin: `${location.origin}/path`, transfer: [buffer] });
      const tries = [
        await outcome(() => other.postMessage(() => {}, '*')),
        await outcome(() => other.postMessage(1, 'no URL')),
      ];
      postMessage('to itself');
      other.postMessage('end', location.origin);
      await replied;
      return [seen.map(String).sort(), tries, buffer.byteLength];
    },
  },
  'a port that is handed to the other tab': {
    listen: () =>
      new Promise((resolve) => {
        window.onmessage = ({ data, ports: [port] }) => {
          const seen = [data.port === port];
          port.onmessage = (event) =>
            seen.push(event.data) === 4 ? resolve(seen) : port.postMessage(`got ${event.data}`);
        };
      }),
    act: async ({ other }) => {
      const { port1, port2 } = new MessageChannel();
      port1.postMessage('before');
      other.postMessage({ port: port2 }, '*', [port2]);
      port1.postMessage('after');
      const seen = [];
      await new Promise((resolve) => (port1.onmessage = ({ data }) => seen.push(data) === 2 && resolve()));
      port1.postMessage('last');
      return seen;
    },
  },
  'the window': {
    act: () => {
      window.mine = 1;
      const seen = [];
      addEventListener('custom', (event) => seen.push(event.target === window, event.detail), { once: true });
      window.dispatchEvent(new CustomEvent('custom', { detail: 'a' }));
      dispatchEvent(new CustomEvent('custom', { detail: 'b' }));
      return [
        seen,
        [
          self === window,
          window.window === window,
          window.top === window,
          globalThis.mine,
          'mine' in window,
          'none' in window,
        ],
        [
          window.fetch === fetch,
          window.JSON === JSON,
          typeof window.setTimeout,
          typeof window.crypto.randomUUID(),
          'WebSocket' in window,
        ],
        [
          location.pathname,
          String(location) === location.href,
          origin === location.origin,
          document.location === location,
        ],
        [navigator.onLine, document.visibilityState, document.hidden, isSecureContext],
      ];
    },
  },
  'a lock is held until its promise settles': {
    act: async ({ outcome }) => {
      const order = [];
      const hold = (id, options = {}) =>
        navigator.locks.request('a', options, async ({ name, mode }) => {
          order.push(`${id} takes ${name}, ${mode}`);
          await navigator.locks.query();
          await navigator.locks.query();
          order.push(`${id} is done`);
          if (id === 2) throw new RangeError('It has failed.');
          return id;
        });
      const all = [
        hold(1),
        hold(2),
        hold(3, { mode: 'shared' }),
        hold(4, { mode: 'shared' }),
        hold(5),
        hold(6, { mode: 'shared' }),
      ];
      order.push('asked');
      return [await Promise.all(all.map((one) => outcome(() => one))), order];
    },
  },
  'a lock excludes the other tab': {
    listen: () =>
      navigator.locks.request('a', async () => {
        const channel = new BroadcastChannel('turns');
        const asked = new Promise((resolve) => (channel.onmessage = resolve));
        await asked;
        const { held, pending } = await navigator.locks.query();
        return [
          held.map(({ name, mode }) => [name, mode]),
          pending.map(({ mode }) => mode),
          held[0].clientId === pending[0].clientId,
        ];
      }),
    act: async ({ sleep }) => {
      while ((await navigator.locks.query()).held.length === 0) await sleep(5);
      const isFree = (name) => navigator.locks.request(name, { ifAvailable: true }, (lock) => lock !== null);
      const seen = [await isFree('a'), await isFree('b')];
      const mine = navigator.locks.request('a', { mode: 'shared' }, () => 'got it');
      await navigator.locks.query();
      const channel = new BroadcastChannel('turns');
      const reminder = setInterval(() => channel.postMessage('asked'), 20);
      seen.push(await mine);
      clearInterval(reminder);
      return seen;
    },
  },
  'a lock is stolen, and a request is aborted': {
    act: async ({ outcome }) => {
      const { locks } = navigator;
      const controller = new AbortController();
      const { signal } = controller;
      let held = Promise.resolve();
      await new Promise((taken) => (held = outcome(() => locks.request('a', () => (taken(), new Promise(() => {}))))));
      const aborted = outcome(() => locks.request('a', { signal }, () => 'wrong'));
      const next = outcome(() => locks.request('a', () => 'next'));
      await locks.query();
      const kept = await locks.request('b', { signal }, () => (controller.abort(), 'kept'));
      return [kept, await aborted, await locks.request('a', { steal: true }, () => 'stolen'), await held, await next];
    },
  },
  'bad requests for locks': {
    act: async ({ outcome }) => {
      const { signal } = new AbortController();
      const tries = [
        ['-a', {}],
        ['a', { steal: true, ifAvailable: true }],
        ['a', { steal: true, mode: 'shared' }],
        ['a', { signal, ifAvailable: true }],
        ['a', { mode: 'other' }],
        ['a', { signal: AbortSignal.abort('my reason') }],
      ];
      const seen = [await outcome(() => navigator.locks.request('a'))];
      for (const [name, options] of tries)
        seen.push(await outcome(() => navigator.locks.request(name, options, () => 'wrong')));
      return seen;
    },
  },
};
