// `navigator.locks`. It follows the Web Locks standard. A page that crashes lets go of its locks.

import { some } from '../../base/text.ts';
import type { Host } from '../../model/host.ts';
import { keep } from '../../platform/callback.ts';
import { BaseDevice } from '../device.ts';
import { storageKeyOf } from '../page-links/browsers.ts';

/** A request for a lock, and then the lock. */
interface Claim {
  readonly host: Host;
  readonly name: string;
  readonly mode: LockMode;
  /** These are called from any node's step, or from none. */
  granted(): void;
  stolen(): void;
}

/** The locks of one origin in one browser. */
class LockTable {
  readonly held = new Set<Claim>();
  /** In the order of asking. */
  waiting: Claim[] = [];

  /** Whether a claim could be granted if the claims `ahead` of it were all that waited. */
  isFree({ name, mode }: Claim, ahead: readonly Claim[]): boolean {
    const excludes = (holder: Claim): boolean =>
      holder.name === name && (mode === 'exclusive' || holder.mode === 'exclusive');
    return !ahead.some((other) => other.name === name) && ![...this.held].some(excludes);
  }

  /** Takes some claims away, and grants all that can then be granted. */
  settle(isGone: (claim: Claim) => boolean = () => false): void {
    for (const claim of this.held) if (isGone(claim)) this.held.delete(claim);
    const asked = this.waiting.filter((claim) => !isGone(claim));
    this.waiting = [];
    for (const claim of asked) {
      if (this.isFree(claim, this.waiting)) {
        this.held.add(claim);
        claim.granted();
      } else this.waiting.push(claim);
    }
  }
}

class Locks extends BaseDevice {
  static readonly id = 'locks';

  private readonly tables = new Map<string, LockTable>();

  tableOf(host: Host): LockTable {
    const key = storageKeyOf(host.siteOf(host.id))!;
    if (!this.tables.has(key)) this.tables.set(key, new LockTable());
    return this.tables.get(key)!;
  }

  override crashed(host: Host): void {
    if (host.page) this.tableOf(host).settle((claim) => claim.host === host);
  }

  override keepsRunning(host: Host): boolean {
    return [...this.tables.values()].some(({ held, waiting }) =>
      [...held, ...waiting].some((one) => one.host === host),
    );
  }
}

type Callback = (lock: Lock | null) => unknown;

function mistakeIn(name: string, { mode, steal, ifAvailable, signal }: LockOptions): string | undefined {
  if (name.startsWith('-')) return "Names cannot start with '-'.";
  if (steal && ifAvailable) return "The 'steal' and 'ifAvailable' options cannot be used together.";
  if (steal && mode === 'shared') return "The 'steal' option may only be used with 'exclusive' locks.";
  if (signal && (steal || ifAvailable)) return "The 'signal' option cannot be used with 'steal' or 'ifAvailable'.";
  return undefined;
}

export class LockManager {
  readonly #host: Host;
  readonly #table: LockTable;

  constructor(host: Host) {
    this.#host = host;
    this.#table = Locks.of(host).tableOf(host);
  }

  request(givenName: string, ...rest: [Callback] | [LockOptions | undefined, Callback]): Promise<unknown> {
    const [host, table, name] = [this.#host, this.#table, String(givenName)];
    const locks = Locks.of(host);
    const [options = {}, callback] = rest.length === 1 ? [{}, ...rest] : rest;
    const { mode = 'exclusive', steal, ifAvailable, signal } = options;
    return new Promise((resolve, reject) => {
      if (typeof callback !== 'function') throw new TypeError('A request for a lock needs a callback.');
      if (mode !== 'exclusive' && mode !== 'shared') throw new TypeError(`'${String(mode)}' is not a mode of a lock.`);
      const mistake = mistakeIn(name, options);
      if (mistake) throw new DOMException(mistake, 'NotSupportedError');
      signal?.throwIfAborted();
      const run = (lock: Lock | null): Promise<unknown> => new Promise((done) => done(callback(lock)));
      const drop = (): void => table.settle((other) => other === claim);
      const abort = (): void => (drop(), reject(signal!.reason as Error));
      const release = (): void => {
        if (table.held.has(claim)) host.note(`releases the lock "${name}"`);
        drop();
      };
      const use = keep(host, () => {
        if (signal?.aborted) return;
        signal?.removeEventListener('abort', abort);
        run({ name, mode }).finally(release).then(resolve, reject);
      });
      const lose = (): void =>
        reject(new DOMException("Lock broken by another request with the 'steal' option.", 'AbortError'));
      const claim: Claim = {
        host,
        name,
        mode,
        granted: () => locks.notify(host, `gets the lock "${name}"`, use),
        stolen: () => locks.notify(host, `has the lock "${name}" stolen`, lose),
      };
      if (ifAvailable && !table.isFree(claim, table.waiting))
        return locks.notify(
          host,
          `finds the lock "${name}" taken`,
          keep(host, () => resolve(run(null))),
        );
      const holders = [...table.held].filter((holder) => holder.name === name);
      const ids = [...new Set(holders.map((holder) => holder.host.id))];
      host.note(`asks for the lock "${name}"${ids.length > 0 ? ` (held by ${some(ids, 4)})` : ''}`);
      signal?.addEventListener('abort', abort);
      const victims = steal ? holders : [];
      for (const victim of victims) victim.stolen();
      table.waiting[steal ? 'unshift' : 'push'](claim);
      table.settle((other) => victims.includes(other));
    });
  }

  query(): Promise<LockManagerSnapshot> {
    const { held, waiting } = this.#table;
    const infoOf = ({ name, mode, host }: Claim): LockInfo => ({ name, mode, clientId: host.id });
    const snapshot = { held: [...held].map(infoOf), pending: waiting.map(infoOf) };
    return new Promise((resolve) =>
      Locks.of(this.#host).notify(this.#host, 'learns who has locks', () => resolve(snapshot)),
    );
  }
}
