import type { Plan } from '../../model/plan.ts';
import type { Local } from '../nodes/local.ts';
import type { Mail } from '../nodes/trigger.ts';
import type { IgnoredMail } from '../reduce/ignored.ts';
import type { Symmetry } from '../reduce/symmetry.ts';
import { Part } from './part.ts';

/** Mail of one lane keeps its order, and the rest has none. */
const byLane = (a: Mail, b: Mail): number => a.lane - b.lane || (a.lane < 0 ? a.index - b.index : 0);

export class Parts {
  /** By node and id. */
  readonly all: Part[][];
  private readonly byKey: Map<string, Part>[];

  constructor(
    nodes: number,
    private readonly ignored: IgnoredMail | undefined,
    private readonly symmetry: Symmetry,
  ) {
    this.all = Array.from({ length: nodes }, () => []);
    this.byKey = this.all.map(() => new Map<string, Part>());
  }

  of(local: Local, mail: readonly Mail[]): Part {
    const { ignored } = this;
    const inbox = mail.filter((one) => !ignored?.has(local, one)).sort(byLane);
    let key = `${local.id}`;
    for (const { index } of inbox) key += ` ${index}`;
    let part = this.byKey[local.node].get(key);
    if (part) return part;
    part = new Part(this.all[local.node].length, local, inbox);
    this.byKey[local.node].set(key, part);
    this.all[local.node].push(part);
    return part;
  }

  /** The nodes that start at once and have yet to. */
  unstarted(row: Int32Array, { nodes }: Plan): number[] {
    return nodes
      .filter(({ spec, index }) => !spec.startAt && this.all[index][row[index]].local.phase === 'unstarted')
      .map(({ index }) => index);
  }

  /** The id of a part of the receiver of some mail, with that mail added. */
  plus(id: number, mail: Mail): number {
    const part = this.all[mail.to][id];
    return (part.plus[mail.index] ??= this.of(part.local, [...part.inbox, mail]).id);
  }

  /** By swap: the id of its image, among the parts of the node that takes its place. */
  imagesOf(part: Part): readonly number[] {
    const { symmetry } = this;
    const mail = part.inbox.map((one) => symmetry.imagesOf(one));
    return (part.images = symmetry.imagesOf(part.local).map(
      (local, swap) =>
        this.of(
          local,
          mail.map((images) => images[swap]),
        ).id,
    ));
  }
}
