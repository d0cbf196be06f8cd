// What IndexedDB needs of `Blob`, `File`, `Request` and `Response`.

import { inspect } from 'node:util';
import type { Host } from '../../model/host.ts';
import { type Native, patchForNodes } from '../../platform/patch.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { Fetched } from '../connections/fetched.ts';
import { IndexedDb } from './indexed-db.ts';

const READERS = ['arrayBuffer', 'blob', 'bytes', 'formData', 'json', 'text'];

/** Some readers call others. */
let isReading = false;

/** A browser reads a body in a later task, when a transaction is no longer active. Only IndexedDB can tell. */
function readLater(host: Host, args: unknown[], native: Native, body: Blob | Body): unknown {
  const { run, step } = host as Incarnation;
  const device = run.devices.has(IndexedDb.id) ? IndexedDb.of(host) : undefined;
  if (isReading || !device?.tabs.has(host)) return native.apply(body, args);
  const later = (): Promise<void> | undefined =>
    run.step === step ? new Promise((resolve) => device.notify(host, 'has read a body', resolve)) : undefined;
  isReading = true;
  try {
    return (native.apply(body, args) as Promise<unknown>).finally(later);
  } finally {
    isReading = false;
  }
}

/** Node 20 makes a plain `Blob` of a `File` that it clones. These are the two methods by which it clones one. */
function keepFiles(): void {
  const symbolOf = (name: string): symbol | undefined =>
    Object.getOwnPropertySymbols(Blob.prototype).find(({ description }) => description === `messaging_${name}_symbol`);
  const [clone, revive] = [symbolOf('clone'), symbolOf('deserialize')];
  if (!clone || !revive || Object.hasOwn(File.prototype, clone)) return;
  const { [clone]: cloneBlob, [revive]: reviveBlob } = Blob.prototype as unknown as Record<symbol, Native>;
  Reflect.set(File.prototype, clone, function (this: File) {
    const { data, ...rest } = cloneBlob.call(this) as { data: object };
    return { ...rest, data: { ...data, file: { name: this.name, lastModified: this.lastModified } } };
  });
  Reflect.set(Blob.prototype, revive, function (this: Blob, data: { file?: Pick<File, 'name' | 'lastModified'> }) {
    reviveBlob.call(this, data);
    const { file } = data;
    if (!file) return;
    Object.defineProperties(Object.setPrototypeOf(this, File.prototype), {
      name: { value: file.name },
      lastModified: { value: file.lastModified },
      [inspect.custom]: { value: () => `File ${inspect({ size: this.size, type: this.type, ...file })}` },
    });
  });
}

keepFiles();

let isInstalled = false;

/** Call it before a page first uses IndexedDB. Other code is not slowed until then. */
export function installReaders(): void {
  if (isInstalled) return;
  isInstalled = true;
  for (const { prototype } of [Blob, Request, Response, Fetched])
    for (const name of READERS) patchForNodes(prototype, name, readLater);
}
