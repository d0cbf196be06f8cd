// An order that ends in a cycle stands for a run without end. That holds only if its last round could follow itself, and
// would be fair. The machines may have changed since the order was saved, so its run has to show this.

import { copyInput } from '../base/copy.ts';
import { hashData } from '../base/hash-data.ts';
import type { Actor } from '../model/process.ts';
import { deterministically } from '../platform/deterministic.ts';
import type { Due } from '../world/due.ts';
import type { SimNode } from '../world/node.ts';
import type { Scheduled } from './scheduler.ts';

const VALUES_COMPARED = 1_000_000;

/** A child that was given no id goes by its session id, which is another in each round. */
const lastingId = (node: string, id: string): string => (id.startsWith(`${node}:`) ? '' : id);

function printOf(node: string, { state, context }: Pick<Actor, 'state' | 'context'>): string {
  const data = (): unknown => copyInput(context, ({ id }) => `@${lastingId(node, id)}`);
  return `${state?.label} ${deterministically(() => hashData(data(), VALUES_COMPARED))}`;
}

export class Rounds {
  /** The index of the first step of each round so far. */
  private readonly firstSteps: number[] = [];
  /** What was waiting when the first round began, and the obligations that have been open ever since. */
  private old: readonly Due[] = [];
  private owed: readonly number[] = [];
  /** By their paths: the children that have moved in the rounds. */
  private readonly children = new Map<string, string>();
  /** By node and number of options: those that `choose` has not picked in the rounds. */
  private readonly unpicked = new Map<string, Set<number>>();
  /** The children that are not machines, and have moved before the last round. They may count in a closure. */
  private readonly unseen = new Set<Actor>();
  private beforeLast: string | undefined = undefined;

  constructor(
    private readonly run: Scheduled,
    /** The positions in the order at which the rounds begin. */
    private readonly starts: readonly number[],
  ) {}

  /** The order has come to a position, by way of `last`. */
  note(position: number, last: Due | undefined, waiting: readonly Due[]): void {
    const { run, starts } = this;
    if (position < starts[0]) return;
    const owed = run.judge.owed(position > starts[0]);
    if (position === starts[0]) {
      [this.old, this.owed] = [waiting, owed];
      run.onChoice = (node, options) => this.noteChoice(node, options);
    }
    this.owed = this.owed.filter((key) => owed.includes(key));
    for (const { path, actor } of last?.target?.life?.process.activity ?? []) {
      const { id } = last!.target!;
      if (!actor.outline.isMachine && position <= starts.at(-1)!) this.unseen.add(actor);
      this.children.set([id, ...path.split('/').map((part) => lastingId(id, part))].join('/'), printOf(id, actor));
    }
    if (starts.includes(position)) this.firstSteps.push(run.steps);
    if (position === starts.at(-1)) this.beforeLast = this.print(waiting);
  }

  private noteChoice({ id, pinnedDraws, randomDraws }: SimNode, options: number): void {
    const key = `${options} ${id}`;
    if (!this.unpicked.has(key)) this.unpicked.set(key, new Set(Array.from({ length: options }).keys()));
    this.unpicked.get(key)!.delete(Math.floor(options * (pinnedDraws?.get(randomDraws) ?? NaN)));
  }

  /** The order is over, and each of its steps was taken. Ends the run with a violation if the cycle is one. */
  close(waiting: readonly Due[]): void {
    const isFair =
      !this.old.some((due) => waiting.includes(due)) && [...this.unpicked.values()].every(({ size }) => size === 0);
    const isSame =
      this.print(waiting) === this.beforeLast && [...this.unseen].every(({ status }) => status !== 'active');
    if (isFair && isSame && this.owed.length > 0) this.run.judge.goesRound(this.owed[0], this.firstSteps);
  }

  /** It differs if a node has read a clock, or drawn a number that the schedule does not fix, since either might lead out. */
  private print(waiting: readonly Due[]): string {
    const nodes = this.run.nodes.map((node) => {
      const pinned = [...(node.pinnedDraws?.keys() ?? [])].filter((nth) => nth <= node.randomDraws);
      return [node.incarnation, node.up, node.clock.readings, node.randomDraws - pinned.length, printOf(node.id, node)];
    });
    const timers = waiting.flatMap((due) => (due.kind === 'timer' ? `${due.target.id} ${due.alarm.event.type}` : []));
    return JSON.stringify([nodes, [...this.children], timers.sort()]);
  }
}
