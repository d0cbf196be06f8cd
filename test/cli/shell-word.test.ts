import { expect, test } from 'vitest';
import { shellWord } from '../../harness/search/index.ts';

test.each([
  ['.statequake\\mail-1.json', true, '.statequake/mail-1.json'],
  ["my tests\\ada's.json", true, `"my tests/ada's.json"`],
  ["my tests/ada's.json", false, `'my tests/ada'\\''s.json'`],
  ['back\\slash.json', false, `'back\\slash.json'`],
])('%s, on Windows %s, is typed as %s', (path, isWindows, word) => {
  expect(shellWord(path, isWindows)).toBe(word);
});
