// What two tabs of one origin can do with IndexedDB. The second runs `listen`, and once that has called `ready`, the first
// runs `act`. With `endsSecond`, the second is closed in between. Each is given to a browser as source, with `tools`.

export const tools = () => {
  const result = (request) =>
    new Promise<IDBRequest['result']>((resolve, reject) => {
      request.addEventListener('success', () => resolve(request.result));
      request.addEventListener('error', () => reject(request.error));
    });
  const ended = (tx) =>
    new Promise((resolve) => {
      for (const type of ['complete', 'abort']) tx.addEventListener(type, () => resolve([type, tx.error?.name]));
    });
  /** The database has the stores `a` and `b`, unless `upgrade` does something else. */
  const open = (version = 1, upgrade = (db, _tx?) => ['a', 'b'].forEach((name) => db.createObjectStore(name))) => {
    const request = indexedDB.open('db', version);
    request.onupgradeneeded = () => upgrade(request.result, request.transaction);
    return result(request);
  };
  const attempt = (code) => {
    try {
      return (code(), 'ok');
    } catch (error) {
      return error.name;
    }
  };
  const storeOf = (db, mode = 'readwrite', name = 'a') => db.transaction(name, mode).objectStore(name);
  const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
  const heard = (name) => new Promise((resolve) => (new BroadcastChannel(name).onmessage = resolve));
  const say = (name) => new BroadcastChannel(name).postMessage(null);
  return { result, ended, open, attempt, storeOf, sleep, heard, say };
};

export const behaviours = {
  'keys, indexes and cursors': {
    act: async ({ open, result, storeOf }) => {
      const db = await open(1, (made) => {
        const store = made.createObjectStore('a', { keyPath: 'id', autoIncrement: true });
        store.createIndex('tags', 'tags', { multiEntry: true });
      });
      const store = storeOf(db);
      const keys = await Promise.all([['x'], ['x', 'y'], []].map((tags) => result(store.add({ tags }))));
      const seen = [];
      const request = store.index('tags').openCursor(IDBKeyRange.bound('x', 'y'), 'prev');
      for (let cursor; (cursor = await result(request)); cursor.continue()) {
        seen.push([cursor.key, cursor.primaryKey, cursor.request === request, cursor instanceof IDBCursorWithValue]);
        if (cursor.primaryKey === 1) cursor.delete();
      }
      const classes = [db, store, request, store.transaction, db.objectStoreNames.length, indexedDB].map(String);
      const kinds = [request instanceof IDBRequest, db instanceof IDBDatabase, store instanceof IDBObjectStore];
      return [keys, seen, await result(storeOf(db).getAll()), classes, kinds, indexedDB.cmp([1], 'a')];
    },
  },
  'when a transaction is active': {
    act: async ({ open, result, attempt, storeOf, sleep }) => {
      const db = await open();
      const waits = {
        microtasks: async () => {
          for (let turn = 0; turn < 50; turn++) await Promise.resolve();
        },
        'its own request': (store) => result(store.get(1)),
        'a request of another': () => result(storeOf(db, 'readonly', 'b').get(1)),
        'a timer': () => sleep(0),
        'a blob': () => new Blob(['a']).text(),
        'a file': () => new File(['a'], 'a.txt').arrayBuffer(),
        'a made body': () => new Response('1').json(),
        'a fetched body': (_, response) => response.text(),
        'a lock': () => navigator.locks.request('a', () => {}),
        'the list of databases': () => indexedDB.databases(),
      };
      const seen = [];
      for (const [name, wait] of Object.entries(waits)) {
        const response = await fetch('/text');
        const store = storeOf(db);
        await wait(store, response);
        seen.push([name, attempt(() => store.put(1, 1))]);
      }
      return seen;
    },
  },
  'a transaction that is kept busy is still inactive in a timer': {
    act: async ({ open, attempt, storeOf, sleep, ended }) => {
      const store = storeOf(await open());
      let isOver = false;
      const spin = () => isOver || (store.get(1).onsuccess = spin);
      spin();
      await sleep(20);
      const tx = store.transaction;
      isOver = true;
      const seen = [() => store.put(1, 1), () => tx.objectStore('a'), () => tx.commit()].map(attempt);
      return [seen, await ended(tx), attempt(() => tx.objectStore('a')), attempt(() => tx.abort())];
    },
  },
  'promise callbacks run after each listener, and end what it has begun': {
    act: async ({ open, attempt, storeOf, ended }) => {
      const [db, seen] = [await open(), []];
      const [store, request] = ((one) => [one, one.get(1)])(storeOf(db));
      let other;
      const twice = () => seen.push('added twice');
      request.onsuccess = async () => {
        other = storeOf(db, 'readwrite', 'b');
        await Promise.resolve();
        seen.push(attempt(() => other.get(1)));
      };
      request.addEventListener('success', () => seen.push([other, store].map((one) => attempt(() => one.get(1)))));
      for (const listener of [twice, twice]) request.addEventListener('success', listener);
      request.removeEventListener('success', String);
      return [attempt(() => request.result), await ended(store.transaction), seen, request.error];
    },
  },
  'an error bubbles and aborts, unless it is prevented': {
    act: async ({ open, result, storeOf, ended }) => {
      const [db, seen] = [await open(), []];
      const note = (who) => (event) => seen.push([who, event.type, event.eventPhase, event.target.error?.name]);
      db.addEventListener('error', note('db, capturing'), true);
      db.onerror = db.onabort = note('db');
      for (const isPrevented of [true, false]) {
        const store = storeOf(db);
        store.transaction.onerror = note('transaction');
        store.put('first', Number(isPrevented));
        store.add('second', Number(isPrevented)).onerror = async (event) => {
          await Promise.resolve();
          if (isPrevented) event.preventDefault();
        };
        store.put('third', Number(isPrevented) + 2).onerror = (event) => event.stopPropagation();
        seen.push(await ended(store.transaction));
      }
      return [seen, await result(storeOf(db).getAllKeys())];
    },
  },
  'a listener that throws aborts': {
    act: async ({ open, result, storeOf, ended }) => {
      addEventListener('error', (event) => event.preventDefault());
      const db = await open();
      const store = storeOf(db);
      store.put(1, 1).onsuccess = () => JSON.parse('{');
      return [await ended(store.transaction), await result(storeOf(db).count())];
    },
  },
  'abort() undoes everything, the keys that were used too': {
    act: async ({ open, result, storeOf, ended, attempt }) => {
      const db = await open(1, (made) => made.createObjectStore('a', { autoIncrement: true }).add('kept'));
      const store = storeOf(db);
      for (const request of [store.clear(), store.put('far', 50), store.add('next')]) await result(request);
      storeOf(db).transaction.abort();
      const next = await result(store.add('after an abort of one that waits'));
      const unanswered = result(store.get(1)).catch(({ name }) => name);
      store.transaction.abort();
      const seen = [attempt(() => store.get(1)), await Promise.all([unanswered, ended(store.transaction)])];
      return [next, seen, await result(storeOf(db).add('new')), await result(storeOf(db).getAll())];
    },
  },
  'commit()': {
    act: async ({ open, result, storeOf, ended, attempt }) => {
      const db = await open();
      const store = storeOf(db);
      const tries = () => [() => store.get(1), () => store.transaction.abort()].map(attempt);
      const answered = result(store.put(1, 1)).then(tries);
      store.transaction.commit();
      const seen = [tries(), await Promise.all([answered, ended(store.transaction)])];
      const failing = storeOf(db);
      for (const key of [2, 1]) failing.add(1, key);
      failing.transaction.commit();
      return [seen, (await ended(failing.transaction))[0], await result(storeOf(db).getAllKeys())];
    },
  },
  'transactions take turns in the order in which they were made': {
    act: async ({ open, result, storeOf, ended }) => {
      const [db, seen] = [await open(), []];
      const all = ['readwrite', 'readonly', 'readwrite', 'readonly'].map(async (mode, nth) => {
        const store = storeOf(db, mode);
        const value = await result(store.get(1));
        if (mode === 'readwrite') store.put(nth, 1);
        seen.push([nth, value], (await ended(store.transaction))[0]);
      });
      await Promise.all(all);
      return seen;
    },
  },
  'blobs and files': {
    act: async ({ open, result, storeOf }) => {
      const db = await open();
      const file = new File(['sound'], 'a.wav', { type: 'audio/wav', lastModified: 5 });
      await result(storeOf(db).put({ blob: new Blob(['hi']), files: new Map([[1, file]]) }, 1));
      const { blob, files } = await result(storeOf(db).get(1));
      const { name, type, lastModified } = files.get(1);
      const kinds = [blob, files.get(1)].map((one) => [one instanceof Blob, one instanceof File]);
      return [kinds, name, type, lastModified, await blob.text(), await files.get(1).text()];
    },
  },
  'upgrades that fail': {
    act: async ({ open, result, storeOf, attempt }) => {
      const failure = (opening) => opening.catch(({ name }) => name);
      const seen = [await failure(open(1, (_, tx) => tx.abort())), await indexedDB.databases()];
      const db = await open(2);
      for (const key of [1, 2]) await result(storeOf(db).put({ same: 1 }, key));
      db.close();
      const unique = (made, tx) => {
        seen.push(attempt(() => made.transaction('a')));
        made.deleteObjectStore('b');
        tx.objectStore('a').createIndex('same', 'same', { unique: true });
      };
      seen.push(await failure(open(3, unique)), await failure(open(1)));
      const again = await result(indexedDB.open('db'));
      seen.push(again.version, [...again.objectStoreNames], [...storeOf(again).indexNames]);
      again.close();
      seen.push(await failure(open(4, (made) => made.close())), await indexedDB.databases());
      return [seen, [() => indexedDB.open('db', 0), () => storeOf(db), () => db.createObjectStore('c')].map(attempt)];
    },
  },
  'two tabs lose no update': {
    listen: async ({ open, result, storeOf, ended, ready }) => {
      const db = await open();
      ready();
      for (let i = 0; i < 10; i++) {
        const store = storeOf(db);
        store.put(((await result(store.get(1))) ?? 0) + 1, 1);
        await ended(store.transaction);
      }
    },
    act: async ({ open, result, storeOf }) => {
      const db = await open();
      for (let i = 0; i < 10; i++) {
        const store = storeOf(db);
        store.put(((await result(store.get(1))) ?? 0) + 1, 1);
      }
      while ((await result(storeOf(db).get(1))) < 20);
      return result(storeOf(db).get(1));
    },
  },
  'an upgrade waits for the other tab to close, and opens wait for the upgrade': {
    listen: async ({ open, ready, heard }) => {
      const [db, seen, blocked] = [await open(), [], heard('blocked')];
      db.onversionchange = ({ oldVersion, newVersion }) => seen.push([oldVersion, newVersion]);
      ready();
      await blocked;
      db.close();
      return seen;
    },
    act: async ({ result, say }) => {
      const [request, seen] = [indexedDB.open('db', 2), []];
      for (const type of ['blocked', 'upgradeneeded', 'success'])
        request.addEventListener(type, ({ oldVersion, newVersion }: IDBVersionChangeEvent) =>
          seen.push([type, oldVersion, newVersion, request.transaction?.mode]),
        );
      request.onblocked = () => say('blocked');
      return [(await result(indexedDB.open('db'))).version, seen];
    },
  },
  'a tab that closes when it is asked blocks nothing, and finishes its transaction first': {
    listen: async ({ open, ready, storeOf, ended }) => {
      const db = await open();
      ready();
      await new Promise((resolve) => (db.onversionchange = resolve));
      const store = storeOf(db);
      store.put('last', 1);
      db.close();
      return ended(store.transaction);
    },
    act: async ({ open, result }) => {
      let last;
      const db = await open(2, async (_, tx) => (last = await result(tx.objectStore('a').get(1))));
      db.onversionchange = ({ newVersion }) => ((last = [last, newVersion]), db.close());
      const [deleting, seen] = [indexedDB.deleteDatabase('db'), []];
      deleting.onblocked = deleting.onsuccess = ({ type, oldVersion }: IDBVersionChangeEvent) =>
        seen.push([type, oldVersion]);
      await result(deleting);
      return [last, seen, await indexedDB.databases(), [...(await open(1, () => {})).objectStoreNames]];
    },
  },
  'a tab that ends aborts its transaction, blocks no upgrade, and has its deletion done': {
    listen: async ({ open, ready, storeOf }) => {
      const store = storeOf(await open());
      const spin = () => (store.put('never', 1).onsuccess = spin);
      spin();
      indexedDB.open('other').onsuccess = function () {
        Reflect.set(window, 'kept', this.result);
        indexedDB.deleteDatabase('other').onblocked = ready;
      };
    },
    endsSecond: true,
    act: async ({ open, result, storeOf }) => {
      const db = await open(2, () => {});
      const other = indexedDB.open('other', 5);
      const { oldVersion } = await new Promise<IDBVersionChangeEvent>((resolve) => (other.onupgradeneeded = resolve));
      return [await result(storeOf(db).count()), oldVersion];
    },
  },
};
