// What an object store holds, without the changes of a transaction that is under way.

import { brief } from '../../base/text.ts';
import { outside } from '../../platform/in-scope.ts';
import { WIDTH } from '../words.ts';
import type { RawStore, Records, StoredRecord } from './library.ts';

/** What a transaction has done to one key. Without a record, it has deleted it. */
export interface Change {
  readonly store: string;
  readonly key: IDBValidKey;
  readonly record: StoredRecord | undefined;
}

export class Committed {
  /** The keys that have been written since the last commit or roll-back, each as often as it was. */
  readonly written: IDBValidKey[] = [];
  private readonly records: Records;
  private lastGenerated = 0;
  private shown: Map<IDBValidKey, unknown> | undefined = undefined;

  /** `store` is new and empty. Its writes are followed from now on. */
  constructor(private readonly store: RawStore) {
    const { records } = store;
    const plain = Object.getPrototypeOf(records) as Records;
    const note = (all: StoredRecord[]): StoredRecord[] => (all.forEach(({ key }) => this.written.push(key)), all);
    this.records = new (records.constructor as new (areKeysUnique: boolean) => Records)(true);
    records.put = (record, noOverwrite) => plain.put.call(records, note([record])[0], noOverwrite);
    records.delete = (keys) => note(plain.delete.call(records, keys));
    records.clear = () => note(plain.clear.call(records));
  }

  commit(): Change[] {
    const { store, records } = this;
    this.lastGenerated = store.keyGenerator?.num ?? 0;
    return this.written.splice(0).flatMap((key) => {
      const record = store.records.get(key);
      if (record === records.get(key)) return [];
      this.shown = undefined;
      if (record) records.put(record);
      else records.delete(key);
      return { store: store.name, key, record };
    });
  }

  /** The library has undone a transaction, but for what its explicit keys did to the key generator. */
  rolledBack(): void {
    this.written.length = 0;
    if (this.store.keyGenerator) this.store.keyGenerator.num = this.lastGenerated;
  }

  /** A copy, in the order of the keys. It is the same one until the next change. */
  show(): ReadonlyMap<IDBValidKey, unknown> {
    const copy = (): [IDBValidKey, unknown][] =>
      structuredClone([...this.records.values()].map(({ key, value }) => [key, value]));
    return (this.shown ??= new Map(outside(copy)));
  }
}

const MOST_TOLD = 2;

export function changeTexts(changes: readonly Change[]): string[] {
  const texts = changes.slice(0, MOST_TOLD).map(({ store, key, record }) => {
    const place = `${store}[${brief(key, 40)}]`;
    return record ? `sets ${place} = ${brief(record.value, WIDTH)}` : `deletes ${place}`;
  });
  return changes.length > MOST_TOLD ? [...texts, `changes ${changes.length - MOST_TOLD} more`] : texts;
}
