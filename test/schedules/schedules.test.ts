import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replay } from 'statequake';
import { expect, test } from 'vitest';
import { catalogue } from '../../properties/index.ts';

const files = readdirSync(import.meta.dirname, { recursive: true, encoding: 'utf8' }).filter((f) => f.endsWith('.json'));

test.each(files)('%s replays step for step to the violation that it names', async (name) => {
  const file = join(import.meta.dirname, name);
  const { violation, departure, skipped } = await replay(file, { catalogue });
  expect({ property: violation?.property, departure, skipped }).toEqual({
    property: JSON.parse(readFileSync(file, 'utf8')).property,
    departure: undefined,
    skipped: [],
  });
});
