// Adds three items to a store, one after another, and says which it has been told are saved and which it found at its start.

import { readFileSync } from 'node:fs';

const FILE = '/data/store';

const LIBRARIES = {
  async 'write-file-atomic'() {
    const { default: write } = await import('write-file-atomic');
    const items = JSON.parse(readFileSync(FILE, 'utf8'));
    return { items: [...items], add: (item) => (items.push(item), write(FILE, JSON.stringify(items))) };
  },
  async lowdb() {
    const { JSONFilePreset } = await import('lowdb/node');
    const db = await JSONFilePreset(FILE, []);
    return { items: [...db.data], add: (item) => db.update((items) => items.push(item)) };
  },
  async nedb() {
    const { default: Datastore } = await import('@seald-io/nedb');
    const db = new Datastore({ filename: `${FILE}.db`, autoload: true });
    return { items: (await db.findAsync({})).map(({ item }) => item), add: (item) => db.insertAsync({ item }) };
  },
};

export const seen = { found: undefined, saved: [] };

void LIBRARIES[process.argv[2]]().then(async ({ items, add }) => {
  seen.found = items;
  for (const item of ['a', 'b', 'c'].filter((one) => !items.includes(one))) {
    await add(item);
    seen.saved.push(item);
  }
});
