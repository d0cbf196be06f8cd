// Gives node code its disk, and closes its other ways to the real one.

import childProcess from 'node:child_process';
import { syncBuiltinESMExports } from 'node:module';
import v8 from 'node:v8';
import workerThreads from 'node:worker_threads';
import { isInPackage } from '../../base/packages.ts';
import type { Host } from '../../model/host.ts';
import { ownFiles } from '../../modules/loader/realm.ts';
import { refuseRealWorld } from '../../platform/caller.ts';
import { patchClass, patchForNodes } from '../../platform/patch.ts';
import { running } from '../../platform/scope.ts';
import type { Incarnation } from '../../world/incarnation.ts';
import { installBinding } from './binding.ts';
import { Disks } from './disks.ts';
import { shown } from './files.ts';
import { installPastBinding, MOVED } from './past-binding.ts';
import { installSleeping } from './polling.ts';
import { installWatching } from './watch.ts';

export function installDisks(): void {
  installBinding(MOVED);
  installPastBinding();
  installWatching();
  installSleeping();
  ownFiles.read = (host, file) =>
    !isInPackage(file) && Disks.of(host).isOwn(host.id, file) ? Disks.of(host).read(host.id, file) : undefined;
  ownFiles.requireReal = (host, file) => {
    if (!(host as Incarnation).run.devices.has(Disks.id) || isInPackage(file)) return;
    const disks = Disks.of(host);
    if (disks.isOwn(host.id, file)) disks.filesOf(host).refuse(`loads ${shown(file)} from its own disk`);
  };
  const blockProcess = (host: Host): never => refuseRealWorld(host, 'a process or thread');
  patchForNodes(childProcess.ChildProcess.prototype, 'spawn', blockProcess);
  for (const name of ['spawnSync', 'execSync', 'execFileSync']) patchForNodes(childProcess, name, blockProcess);
  patchClass(workerThreads, 'Worker', (args, create) =>
    running.scope?.host ? blockProcess(running.scope.host) : create(args),
  );
  patchForNodes(v8, 'writeHeapSnapshot', (host) => refuseRealWorld(host, 'file I/O'));
  patchForNodes(process.report, 'writeReport', (host) => refuseRealWorld(host, 'file I/O'));
  syncBuiltinESMExports();
}
