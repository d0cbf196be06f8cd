// The disks of a run. Each node has one, which others share if they give it the same name.

import { resolve } from 'node:path';
import { mayStrikeNode } from '../../faults/scope.ts';
import type { Host } from '../../model/host.ts';
import type { PlannedNode } from '../../model/plan.ts';
import type { System } from '../../model/system.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { BaseDevice } from '../device.ts';
import { Disk } from './disk.ts';
import { Gaps } from './gaps.ts';
import { NodeFiles, type NodeRecord } from './node-files.ts';
import { Overlap } from './overlap.ts';

/** The nodes that have the same disk as one, itself included. */
export function sharersOf(nodes: readonly PlannedNode[], node: PlannedNode): readonly PlannedNode[] {
  return node.spec.disk === undefined ? [node] : nodes.filter(({ spec }) => spec.disk === node.spec.disk);
}

/** What is wrong with the files that nodes are given, as a place in the scenario and a message. */
export function filesMistake(nodes: System['nodes']): [place: string, message: string] | undefined {
  const given = new Map<string, { id: string; contents: string | Uint8Array }>();
  for (const [id, { files, disk }] of Object.entries(nodes)) {
    const keyOf = (path: string): string => `${disk === undefined ? `node ${id}` : `disk ${disk}`} ${resolve(path)}`;
    for (const [path, contents] of files ? Object.entries(files) : []) {
      const other = given.get(keyOf(path));
      if (other && !Buffer.from(other.contents).equals(Buffer.from(contents)))
        return [`nodes.${id}.files`, `Node "${other.id}" has the same disk, and other contents for ${path}.`];
      if (path.endsWith('/') && contents.length > 0)
        return [`nodes.${id}.files`, `${path} ends in a slash, and so is a directory. Its value has to be ''.`];
      given.set(keyOf(path), { id, contents });
    }
  }
  return undefined;
}

export class Disks extends BaseDevice {
  static readonly id = 'a disk';

  /** By node: those that have been asked for. */
  readonly records = new Map<string, NodeRecord>();
  private readonly lives = new Map<Host, NodeFiles>();

  /** Until something is changed, awaited or left open, a disk is a constant. */
  get isUnused(): boolean {
    return [...this.lives.values()].every((files) => files.isUnused);
  }

  /** A watcher does. */
  override keepsRunning(life: Host): boolean {
    return (this.lives.get(life)?.watchers.size ?? 0) > 0;
  }

  /** The nodes whose synchronous calls a real pause could have come between, to some effect. */
  unpaused(): string[] {
    const disks = new Set([...this.records.values()].map(({ disk }) => disk));
    return [...disks].flatMap(({ overlap }) => [...(overlap?.gaps?.untried() ?? [])]);
  }

  recordOf(id: string): NodeRecord {
    const { records, run } = this;
    if (records.has(id)) return records.get(id)!;
    const disk = new Disk();
    const sharers = sharersOf(run.plan.nodes, run.plan.byId.get(id)!);
    const nodes = sharers.map(({ index }) => run.nodes[index]);
    if (nodes.length > 1) {
      const { pause } = run.plan.faults;
      const pausable = pause?.max ? nodes.map((node) => node.id).filter((one) => mayStrikeNode(pause, one)) : [];
      disk.overlap = new Overlap(disk, nodes, pausable.length > 0 ? new Gaps(pausable) : undefined);
    }
    for (const node of sharers) {
      for (const [path, contents] of Object.entries(node.spec.files ?? {}))
        disk.install(path, contents, node.clockOffset);
      records.set(node.id, { disk, counts: new Map(), asyncCalls: 0, lasting: new Map(), isSettingUp: false });
    }
    return records.get(id)!;
  }

  filesOf(host: Host): NodeFiles {
    if (!this.lives.has(host)) this.lives.set(host, new NodeFiles(host as Incarnation, this.recordOf(host.id), this));
    return this.lives.get(host)!;
  }

  /** Makes something that outlives a node's crashes. What that writes is there for good, and what it opens stays open. */
  setUp<T>(host: Host, make: () => T): T {
    const record = this.recordOf(host.id);
    record.isSettingUp = true;
    try {
      return make();
    } finally {
      record.isSettingUp = false;
    }
  }

  /** Whether a node has something at a path that the real disk does not. */
  isOwn(id: string, path: string): boolean {
    return this.recordOf(id).disk.peek(path)?.isOwn === true;
  }

  /** A file's text, as a node would read it now. */
  read(id: string, path: string): string | undefined {
    const inode = this.recordOf(id).disk.peek(path);
    return inode?.kind === 'file' ? inode.text : undefined;
  }
}
