import type { TraceFiles } from '../../model/trace.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import type { RunState } from '../../world/state.ts';
import type { Step } from '../../world/step.ts';
import { Disks } from './disks.ts';
import { shown } from './files.ts';
import type { Directory, File } from './inodes.ts';

/** A trace has so many bytes from each end of a file. */
const END_BYTES = 1000;

function textOf(file: File): string {
  const { bytes } = file;
  if (bytes.length <= 2 * END_BYTES) return file.text;
  const left = `… ${bytes.length - 2 * END_BYTES} more bytes …`;
  return bytes.toString('utf8', 0, END_BYTES) + left + bytes.toString('utf8', bytes.length - END_BYTES);
}

function* ownFiles(directory: Directory): Generator<[path: string, text: string]> {
  for (const [name, inode] of directory.known()) {
    if (inode.kind === 'directory') yield* ownFiles(inode);
    else if (inode.kind === 'file' && inode.isOwn) yield [shown(directory.pathOf(name)), textOf(inode)];
  }
}

/** Follows the files that a run's nodes have been given or have changed, for its trace. */
export class DiskLog {
  private readonly told = new Map<string, Map<string, string>>();
  private run: RunState | undefined = undefined;

  /** What a step has changed. The first shows all that there is. */
  after(step: Step): TraceFiles | undefined {
    const mayDiffer = !this.run || step.effects.length > 0 || step.kind === 'start';
    this.run = (step.target.life as Incarnation).run;
    return mayDiffer ? this.changes() : undefined;
  }

  /** What has changed since it last looked. */
  changes(): TraceFiles | undefined {
    const { run } = this;
    if (!run) return undefined;
    const given = run.plan.nodes.filter(({ spec }) => spec.files);
    if (given.length === 0 && !run.devices.has(Disks.id)) return undefined;
    const disks = run.device(Disks);
    for (const { id } of given) disks.recordOf(id);
    const changed = [...disks.records].flatMap(([node, { disk }]) => {
      const [before = new Map<string, string>(), now] = [this.told.get(node), new Map(ownFiles(disk.root))];
      this.told.set(node, now);
      const paths = [...new Set([...before.keys(), ...now.keys()])].filter(
        (path) => before.get(path) !== now.get(path),
      );
      return paths.length > 0 ? [[node, Object.fromEntries(paths.map((path) => [path, now.get(path) ?? null]))]] : [];
    });
    return changed.length > 0 ? (Object.fromEntries(changed) as TraceFiles) : undefined;
  }
}
