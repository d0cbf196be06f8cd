// A step takes no time, but the steps that two processes take at one instant really run side by side. So the second may
// make its calls before the first has made some of its changes: those are undone for each call, and made again after it.
// The first has run already, so the second changes nothing that the first went on to use. It falls in behind instead.

import { mix, unit } from '../../base/hash.ts';
import { count } from '../../base/text.ts';
import { hasWaited } from '../../world/clock.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { SimNode } from '../../world/node.ts';
import type { Step } from '../../world/step.ts';
import { SOONEST_MS } from '../device.ts';
import type { Change } from './changes.ts';
import type { Gaps } from './gaps.ts';
import type { Inode } from './inodes.ts';

/** The chance that two such steps overlap, and that the second catches up a little before each further call. */
const OVERLAPS = 0.6;
const CATCHES_UP = 0.15;
/** One that has to catch up tries no more places than so many. */
const MOST_TRIES = 32;

/** The parts of an inode, beside the names in a directory. No name has a slash. */
export const CONTENTS = '/contents';
export const STATUS = '/status';

const keyOf = ({ ino }: Inode, part: string): string => `${ino} ${part}`;

/** Thrown by a call that cannot be made yet, before it has done anything. */
const TOO_EARLY = Symbol('too early');

/** What one step has done with the disk. */
interface Visit {
  readonly life: Incarnation;
  readonly step: Step;
  /** Those that it made when it was not behind. */
  readonly changes: Change[];
  /** For each part that it has used: how many of those it had made by the end of the last such call. */
  readonly used: Map<string, number>;
}

/** The steps of the nodes that share one disk. */
export class Overlap {
  private current: Visit | undefined = undefined;
  /** The last that has changed the disk. */
  private writer: Visit | undefined = undefined;
  /** The step that each node would have to be taking, to have learnt nothing since. */
  private readonly nextSteps = new Map<SimNode, number>();
  /** The one that the current step is behind, and its changes that are yet to be made. */
  private leader: Visit | undefined = undefined;
  private unseen: readonly Change[] = [];
  /** How many of those the story has told of. */
  private told = 0;
  /** While they are undone: those that had not been synced. */
  private lifted: Change[] | undefined = undefined;
  /** What the call in progress has used. */
  private using: string[] | undefined = undefined;
  private hash = 0;

  constructor(
    private readonly disk: { unsynced: Change[] },
    readonly nodes: readonly SimNode[],
    readonly gaps: Gaps | undefined,
  ) {}

  get lastChange(): Change | undefined {
    return this.writer?.changes.at(-1);
  }

  get isBehind(): boolean {
    return this.unseen.length > 0;
  }

  /** Makes a call, which may be made of others. */
  call<T>(life: Incarnation, step: Step, make: () => T): T {
    if (this.using) return make();
    if (step !== this.current?.step) this.begin(life, step, undefined);
    else if (this.isBehind && this.next() < CATCHES_UP) this.catchUp(Math.floor(this.next() * this.unseen.length));
    if (step.isUpToDate || hasWaited(step)) this.catchUp(0);
    this.nextSteps.delete(step.target);
    const using = (this.using = []);
    this.gaps?.begin(step);
    try {
      return this.attempt(make);
    } finally {
      const { used, changes } = this.current!;
      for (const key of using) used.set(key, changes.length);
      this.tell();
      this.using = undefined;
    }
  }

  /** The outcome of the call in progress depends on a part of an inode. */
  uses(inode: Inode, part: string): void {
    if (!this.using) return;
    const key = keyOf(inode, part);
    this.using.push(key);
    this.gaps?.note('uses', key);
  }

  /** To look at a file and then remove it, as `rm` does, leaves room for a write in between. */
  removes(inode: Inode): void {
    if (this.using) this.current!.used.delete(keyOf(inode, STATUS));
  }

  /** The call in progress is about to change some parts of an inode. */
  claims(inode: Inode, ...parts: string[]): void {
    for (const part of this.gaps && this.using ? parts : []) {
      this.gaps!.note('changes', keyOf(inode, part));
      // The order of two writes to a file matters, though not that of two new names in a directory.
      if (inode.kind !== 'directory') this.gaps!.note('uses', keyOf(inode, part));
    }
    if (!this.lifted) return;
    const { used, changes } = this.leader!;
    const seen = changes.length - this.unseen.length;
    if (parts.some((part) => (used.get(keyOf(inode, part)) ?? 0) > seen)) throw TOO_EARLY;
  }

  changed(change: Change): void {
    const { current, nodes, nextSteps } = this;
    if (!this.using) return this.forget();
    if (this.writer !== current)
      for (const node of nodes) if (node !== current!.step.target) nextSteps.set(node, node.steps + 1);
    this.writer = current;
    if (!this.lifted) current!.changes.push(change);
  }

  /** A fault that strikes in the middle of a call finds the other step over. */
  pause(): void {
    this.tell();
    this.redo();
  }

  resume(): void {
    if (this.using) this.undo();
  }

  /** A watcher wakes as soon as a change is made. Returns whether the changes that follow that one are yet to come. */
  hears(life: Incarnation, step: Step, change: Change | undefined): boolean {
    if (!change) return false;
    this.begin(life, step, change);
    if (this.nextSteps.get(step.target) === step.target.steps) this.nextSteps.set(step.target, step.target.steps + 1);
    return this.isBehind;
  }

  /** After a loss of power or a change that is no step's, none can be undone. */
  forget(): void {
    this.writer = undefined;
    this.unseen = [];
    this.told = 0;
  }

  private attempt<T>(make: () => T): T {
    for (; ; this.catchUp(Math.min(this.unseen.length - 1, MOST_TRIES))) {
      this.undo();
      try {
        return make();
      } catch (thrown) {
        if (thrown !== TOO_EARLY) throw thrown;
      } finally {
        this.redo();
      }
    }
  }

  private undo(): void {
    const { disk, unseen } = this;
    if (unseen.length === 0) return;
    for (const change of unseen.toReversed()) change.undo();
    const undone = new Set(unseen);
    this.lifted = disk.unsynced.filter((change) => undone.has(change));
    disk.unsynced = disk.unsynced.filter((change) => !undone.has(change));
  }

  private redo(): void {
    const { disk, unseen, lifted } = this;
    if (!lifted) return;
    for (const change of unseen) {
      if (change.kind === 'write' && change.isAppend) change.at = change.file.bytes.length;
      change.apply();
    }
    disk.unsynced = [...disk.unsynced, ...lifted];
    this.lifted = undefined;
  }

  private catchUp(left: number): void {
    this.unseen = this.unseen.slice(this.unseen.length - left);
  }

  private tell(): void {
    const { current, leader, told, using } = this;
    if (!using) return;
    const left = (this.told = this.unseen.length);
    if (left === told) return;
    const { step, changes } = leader!;
    const which = left < changes.length ? `the last ${left} of ` : '';
    current!.life.note(
      left > told
        ? `uses the disk before ${step.node} has made ${which}its ${count(changes.length, 'change')}`
        : `sees ${step.node} make ${count(told - left, 'change')}`,
    );
  }

  private next(): number {
    return unit((this.hash = mix(this.hash, 1)));
  }

  private begin(life: Incarnation, step: Step, heard: Change | undefined): void {
    const { writer, current } = this;
    // What a step in between has seen has to stay true.
    if (writer && current !== writer) for (const key of current!.used.keys()) writer.used.set(key, Infinity);
    this.current = { life, step, changes: [], used: new Map() };
    [this.leader, this.unseen, this.told] = [writer, [], 0];
    if (!writer || this.nextSteps.get(step.target) !== step.target.steps) return;
    const { changes } = writer;
    const isWoken = heard && changes.includes(heard) && step.at <= writer.step.at + SOONEST_MS;
    if (!(heard ? isWoken : couldBeginBefore(life, step, writer.step))) return;
    const most = changes.length - (heard ? changes.indexOf(heard) + 1 : 0);
    if (most === 0) return;
    this.hash = Math.floor(life.random() * 2 ** 31);
    if (this.next() < OVERLAPS)
      this.unseen = changes.slice(this.next() < 0.5 ? -most : -1 - Math.floor(this.next() * most));
  }
}

function couldBeginBefore({ run }: Incarnation, step: Step, other: Step): boolean {
  if (step.at !== other.at || step.due.cause >= other.index || step.kind === 'restart') return false;
  // A history would have this step's call of an operation come after the other's return.
  return step.kind === 'message' || step.isPacket || !run.plan.properties.some(({ history }) => history);
}
