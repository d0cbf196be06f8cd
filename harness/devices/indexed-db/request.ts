import { addHandlers } from '../events.ts';
import { DatabaseEvent, nameClass, Target } from './events.ts';

export class IDBRequest extends Target {
  readyState: IDBRequestReadyState = 'pending';
  #result: unknown;
  #error: DOMException | null = null;

  constructor(
    readonly source: object | null = null,
    public transaction: Target | null = null,
  ) {
    super();
  }

  get result(): unknown {
    this.#requireDone('result');
    return this.#result;
  }

  get error(): DOMException | null {
    this.#requireDone('error');
    return this.#error;
  }

  protected override get _parent(): Target | null {
    return this.source && this.transaction;
  }

  /** Gives it its outcome, and returns the event that tells of that. */
  _settle(result: unknown, error: DOMException | null = null): DatabaseEvent {
    this.readyState = 'done';
    this.#result = result;
    this.#error = error;
    return error ? new DatabaseEvent('error', { bubbles: true, cancelable: true }) : new DatabaseEvent('success');
  }

  #requireDone(member: string): void {
    if (this.readyState === 'done') return;
    const message = `Failed to read the '${member}' property from 'IDBRequest': The request has not finished.`;
    throw new DOMException(message, 'InvalidStateError');
  }
}

export class IDBOpenDBRequest extends IDBRequest {}

addHandlers(IDBRequest.prototype, ['success', 'error']);
addHandlers(IDBOpenDBRequest.prototype, ['blocked', 'upgradeneeded']);
[IDBRequest, IDBOpenDBRequest].forEach(nameClass);
