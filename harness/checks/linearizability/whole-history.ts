// The whole history of a recorded run, for its story.

import { brief } from '../../base/text.ts';
import type { HistoryRecorder, Model, Operation, ToldOperation } from '../../model/history.ts';
import type { World } from '../../model/world.ts';
import { linearize } from './linearize.ts';
import { historyEventsIn, type ClientMemories, type Source } from './sources.ts';
import { canRefuse } from './states.ts';

const WIDTH = 60;
/** So many of the last operations that failed are tried as the cause of a violation. */
const FAILURES = 8;

type RecordedOperation = { -readonly [K in keyof Operation]: Operation[K] } & {
  readonly client: string;
  readonly calledIn: number;
  endedIn?: number;
  failedAt?: number;
};

/** `write('a')` for `['write', 'a']`. */
export function inputText(input: unknown): string {
  if (!Array.isArray(input) || typeof input[0] !== 'string') return brief(input, WIDTH);
  const [name, ...rest] = input as [string, ...unknown[]];
  return `${name}(${rest.map((part) => brief(part, WIDTH)).join(', ')})`;
}

export function operationText(model: Model, input: unknown, output: unknown): string {
  const isTold = output !== undefined || canRefuse(model, model.init, input);
  return `${inputText(input)}${isTold ? ` → ${brief(output, WIDTH)}` : ''}`;
}

export class WholeHistory implements HistoryRecorder {
  private readonly remembered: ClientMemories = { memories: [] };
  private readonly operations: RecordedOperation[] = [];
  private readonly open = new Map<string, RecordedOperation>();
  private places = 0;

  constructor(
    private readonly name: string,
    private readonly model: Model,
    private readonly source: Source,
  ) {}

  get length(): number {
    return this.operations.length;
  }

  note({ step }: World, index: number): void {
    for (const { kind, client, id, data } of historyEventsIn(step!, this.name, this.source, this.remembered)) {
      const key = JSON.stringify([client, id]);
      if (kind === 'call') {
        this.operations.push({ client, input: data, call: this.places++, calledIn: index });
        this.open.set(key, this.operations.at(-1)!);
      } else if (kind !== 'unknown') {
        const end = kind === 'return' ? { return: this.places++, output: data } : { failedAt: this.places++ };
        Object.assign(this.open.get(key)!, { endedIn: index, ...end });
      }
    }
  }

  tell(): ToldOperation[] {
    const { model, operations } = this;
    const counted = operations.filter(({ failedAt }) => failedAt === undefined);
    const witness = new Set(linearize(model, counted).witness);
    const failed = witness.size > 0 ? operations.filter(({ failedAt }) => failedAt !== undefined) : [];
    const cause = failed.slice(-FAILURES).findLast((one) => linearize(model, [...counted, one]).verdict === 'holds');
    if (cause) witness.add(cause);
    return operations.map((operation) => {
      const { client, input, output, calledIn, endedIn, call: from, failedAt } = operation;
      const returned = operation.return ?? undefined;
      return {
        client,
        text: returned === undefined ? inputText(input) : operationText(model, input, output),
        calledIn,
        from,
        ...(endedIn !== undefined && { endedIn, to: returned ?? failedAt }),
        ...(failedAt !== undefined && { isFailed: true as const }),
        ...(witness.has(operation) && { isWitness: true as const }),
      };
    });
  }
}
