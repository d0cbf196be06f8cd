// Checks a protocol that holds, and then shows a defect in a published one.

import { spawnSync } from 'node:child_process';

const EXPECTED_EXITS = { lease: 0, 'upload-df:published': 1 };

for (const [scenario, expected] of Object.entries(EXPECTED_EXITS)) {
  const { status } = spawnSync(process.execPath, ['dist/cli/main.js', 'check', scenario], { stdio: 'inherit' });
  if (status !== expected) process.exit(status || 1);
}
