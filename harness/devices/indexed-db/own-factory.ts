import type { Host } from '../../model/host.ts';
import type { Incarnation } from '../../world/incarnation.ts';

/**
 * A page may be given an `indexedDB` of its own by `globals`. That of fake-indexeddb works by `setImmediate`, and is stuck
 * for good once a crash has taken one from it, so nothing that follows can be held against the page.
 */
export function watchOwnFactory(host: Host): void {
  const { run, node } = host as Incarnation;
  if (!node.planned.spec.globals) return;
  host.atEnd(() => {
    const isAtWork = [...run.queue.entries, ...(run.backlogs.get(node) ?? [])].some(
      (due) => due.kind === 'timer' && due.owner === host && due.alarm.event.type === 'setImmediate',
    );
    if (node.globals?.indexedDB && isAtWork)
      run.unreal ??=
        `page "${host.id}" ended while the \`indexedDB\` from its \`globals\` was at work, which that cannot recover ` +
        'from. Take it out of `globals`: a page has IndexedDB.';
  });
}
