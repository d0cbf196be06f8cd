// A transaction is active in the task that makes it and while one of its requests is answered, with the promise callbacks
// that follow. Its requests are carried out in its page's steps, so a page that is paused holds it up.

import { brief, some } from '../../base/text.ts';
import { addHandlers } from '../events.ts';
import { WIDTH } from '../words.ts';
import { type Change, changeTexts } from './committed.ts';
import type { Connection, Transaction } from './database.ts';
import { DatabaseEvent, nameClass, Target } from './events.ts';
import { library, listOf, type StoreHandle } from './library.ts';
import { IDBRequest } from './request.ts';
import type { Tab, Wait } from './tab.ts';

/** The first answers come in a step each. After those, so many come in one step on average. */
const FIRST_ANSWERS = 4;
const ANSWERS_IN_A_STEP = 12;
/** A story tells so many of its reads. */
const READS_TOLD = 2;

/** Without a `request`, it is the filling of a new index. */
interface Operation {
  readonly perform: () => unknown;
  readonly request: IDBRequest | undefined;
}

const invalid = (message: string): DOMException => new DOMException(message, 'InvalidStateError');

const abortError = (): DOMException =>
  new DOMException('The transaction was aborted, so the request cannot be fulfilled.', 'AbortError');

export class IDBTransaction extends Target implements Transaction {
  objectStoreNames: DOMStringList;
  error: DOMException | null = null;
  _scope: Set<string>;
  readonly _rollbackLog: (() => void)[] = [];
  readonly _objectStoresCache = new Map<string, StoreHandle>();
  readonly _createdIndexes = new Set<object>();
  readonly _createdObjectStores = new Set<object>();
  /** Is called when it has committed or been undone. */
  _onFinished: ((isCommitted: boolean) => void) | undefined;
  readonly #tab: Tab;
  readonly #madeIn: string;
  readonly #operations: Operation[] = [];
  #phase: 'open' | 'committing' | 'finished' = 'open';
  #isStarted = false;
  #isAnswering = false;
  #answers = 0;
  #reads = 0;
  /** The step in which it has begun to commit by itself. */
  #committingIn: object | undefined;

  constructor(
    readonly db: Connection,
    names: readonly string[],
    readonly mode: IDBTransactionMode,
    readonly durability: IDBTransactionDurability,
  ) {
    super();
    this._scope = new Set(names);
    this.objectStoreNames = listOf(names);
    this.#tab = db._tab;
    this.#madeIn = db._tab.task;
  }

  objectStore(givenName: string): StoreHandle {
    const name = String(givenName);
    if (this.#phase === 'finished') throw invalid('The transaction has finished.');
    const store = this._scope.has(name) && this.db._rawDatabase.rawObjectStores.get(name);
    if (!store) throw new DOMException(`The object store "${name}" was not found.`, 'NotFoundError');
    const handles = this._objectStoresCache;
    if (!handles.has(name)) handles.set(name, new (library().IDBObjectStore)(this, store));
    return handles.get(name)!;
  }

  abort(): void {
    if (this.#phase !== 'open') throw invalid('The transaction has finished.');
    this.#abort(null);
  }

  commit(): void {
    if (this._state !== 'active') throw invalid('The transaction is not active.');
    this.#phase = 'committing';
  }

  protected override get _parent(): Target {
    return this.db;
  }

  get _state(): string {
    if (this.#phase !== 'open') return this.#phase;
    return this.#isAnswering || this.#madeIn === this.#tab.task ? 'active' : 'inactive';
  }

  /** The library sets it around the cloning of a value. */
  set _state(_: string) {}

  /** A cursor gives the request that it has used before, or at first one of the library's own. */
  _execRequestAsync(asked: { operation: () => unknown; source: object | null; request?: object }): object | undefined {
    const { operation, source, request: used } = asked;
    if (this._state !== 'active') throw new DOMException('The transaction is not active.', 'TransactionInactiveError');
    const request = used instanceof IDBRequest ? used : source ? new IDBRequest(source, this) : undefined;
    this.#operations.push({ perform: operation, request });
    return request;
  }

  _abort(name: string): void {
    this.#abort(new DOMException('A new index cannot be filled with what its store holds.', name));
  }

  _mayStart(): void {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.#goOn(this.#madeIn === this.#tab.task ? 'start' : 'next');
  }

  /** Fires an event during which it is active. */
  _answer(request: IDBRequest, event: DatabaseEvent): void {
    this.#isAnswering = true;
    const hasThrown = request._fire(event, this.#tab);
    this.#isAnswering = false;
    if (hasThrown && this.#phase === 'open')
      this.#abort(new DOMException('Uncaught exception in event handler.', 'AbortError'));
  }

  /**
   * What the page has told the browser to commit may be committed all the same. The browser may have been told by
   * `commit()` or in the step of the last answer, and has been once that step is over.
   */
  _pageEnded(): void {
    const tab = this.#tab;
    const isTold = (this.#committingIn !== undefined && this.#committingIn !== tab.step) || tab.draw() < 0.5;
    const isKept = this.#phase === 'committing' && this.#isStarted && isTold && this.#performAll();
    const texts = changeTexts(this.#finish(isKept));
    if (this.mode === 'readonly') return;
    const fate = isKept ? ['was committed', ...texts].join(' and ') : 'was aborted';
    tab.untold.push(`(as the page ended, its ${this.#name} ${fate})`);
  }

  get #name(): string {
    const { name } = this.db._rawDatabase;
    return this.mode === 'versionchange' ? `upgrade of "${name}"` : `transaction on ${some([...this._scope], 3)}`;
  }

  /** Returns whether all that is left to do has succeeded. */
  #performAll(): boolean {
    try {
      for (const { perform } of this.#operations.splice(0)) perform();
    } catch {
      return false;
    }
    return this.#phase !== 'finished';
  }

  #goOn(wait: Wait): void {
    const answer = (): void => {
      do this.#answerNext();
      while (this.#hasMoreAtOnce());
      if (this.#phase === 'finished') return;
      if (this.#operations.length > 0) this.#goOn(this.#answers < FIRST_ANSWERS ? 'next' : 'soon');
      else this.#commit();
    };
    this.#tab.tell(wait, `goes on with its ${this.#name}`, answer, {
      isWanted: () => this.#phase !== 'finished',
      isMinor: true,
    });
  }

  #hasMoreAtOnce(): boolean {
    const tab = this.#tab;
    const mayGoOn = this.#operations.length > 0 && this.#answers > FIRST_ANSWERS && tab.isRunning;
    return mayGoOn && tab.draw() > 1 / ANSWERS_IN_A_STEP;
  }

  #answerNext(): void {
    const { perform, request } = this.#operations.shift() ?? {};
    if (!perform || !request) return void perform?.();
    this.#answers++;
    const undoable = this._rollbackLog.length;
    let event: DatabaseEvent;
    try {
      const result = perform();
      const cursor = result instanceof library().IDBCursor ? result : undefined;
      if (cursor) cursor._request = request;
      if (this._rollbackLog.length === undoable && this.#reads++ < READS_TOLD && result !== null)
        this.#tab.life.note(
          result === undefined
            ? 'finds nothing'
            : `reads ${brief(cursor ? (cursor.value ?? cursor.key) : result, WIDTH)}`,
        );
      event = request._settle(result);
    } catch (error) {
      if (!(error instanceof DOMException)) throw error;
      event = request._settle(undefined, error);
    }
    const { error } = request;
    const mayBeHandled = this.#phase === 'open';
    this._answer(request, event);
    if (error && this.#phase !== 'finished' && !(mayBeHandled && event.defaultPrevented)) this.#abort(error);
  }

  #commit(): void {
    const tab = this.#tab;
    this.#phase = 'committing';
    this.#committingIn = tab.step;
    let changes: Change[] | undefined;
    const commit = (): Change[] => {
      changes ??= this.#finish(true);
      this.db._rawDatabase.proceed();
      return changes;
    };
    const complete = (): void => {
      for (const text of changeTexts(commit())) tab.life.note(text);
      this._fire(new DatabaseEvent('complete'), tab);
    };
    // The browser needs nothing more of a page that is paused.
    const isWanted = (): boolean => (tab.life.node.suspendedBy && commit(), true);
    const reads = this.mode === 'readonly';
    tab.tell(reads ? 'none' : 'commit', `${reads ? 'ends' : 'commits'} its ${this.#name}`, complete, {
      isWanted,
      isMinor: true,
    });
  }

  #abort(error: DOMException | null): void {
    const tab = this.#tab;
    const unanswered = this.#operations.splice(0).flatMap(({ request }) => request ?? []);
    this.error = error;
    tab.tell('next', `has its ${this.#name} aborted${error ? ` by ${error.name}` : ''}`, () => {
      for (const request of unanswered) request._fire(request._settle(undefined, abortError()), tab);
      this._fire(new DatabaseEvent('abort', { bubbles: true }), tab);
    });
    this.#finish(false);
    if (tab.life.alive) this.db._rawDatabase.proceed();
  }

  #finish(isCommitted: boolean): Change[] {
    if (this.#phase === 'finished') return [];
    this.#phase = 'finished';
    for (const undo of isCommitted ? [] : this._rollbackLog.toReversed()) undo();
    const changes = this.db._rawDatabase.finish(this, isCommitted, this.#isStarted);
    this._onFinished?.(isCommitted);
    return changes;
  }
}

addHandlers(IDBTransaction.prototype, ['complete', 'abort', 'error']);
nameClass(IDBTransaction);
