import { afterEach, beforeEach, test, vi } from 'vitest';
import { HARSH_READING, harshReading, publishedRelay } from '../../../machines/overlay/index.ts';
import { route, stage, walk } from './stage.ts';

beforeEach(() => void vi.useFakeTimers({ now: 0 }));
afterEach(() => void vi.useRealTimers());

test('find-new-backup-parent: an ancestor that the seeker backs is its neighbour, and passes it up', () => {
  const { send, snapshot, takeSent, expectSent } = stage(publishedRelay, { id: 'P', capacity: 5 });
  const { attempt } = snapshot().context;
  send({ type: 'PARENT', from: 'B', link: 'BP', route: route('RB', 3), attempt });
  send({ type: 'BACKUP', from: 'C', link: 'CP', route: route('RC', 3), attempt });
  takeSent();
  const trail = ['C', 'Q'].map((node) => ({ node, tried: [] }));
  send({ type: 'FIND_BACKUP', walk: walk('C', 5, { role: 'backup', trail }) });
  expectSent('FIND_BACKUP>B');
});

test.each([
  ['kindly', 9, publishedRelay, ['CUT>C', 'PARENT>C']],
  ['kindly', 10, publishedRelay, ['NO_ROOM>C']],
  ['as in D5', 10, publishedRelay.provide(harshReading(['D5'])), ['CUT>C', 'PARENT>C']],
  ['as in D5', 11, publishedRelay.provide(harshReading(['D5'])), ['NO_ROOM>C']],
  ['harshly', 11, publishedRelay.provide(HARSH_READING), ['CUT>C', 'PARENT>C']],
])('read %s, a backup of capacity 10 answers an orphan of %i', (_, capacity, machine, expected) => {
  const { send, takeSent, expectSent } = stage(machine, { id: 'B', capacity: 10 });
  takeSent();
  send({ type: 'PROMOTE', seeker: walk('C', capacity).seeker, replaces: 'BC' });
  expectSent(...expected);
});
