// Runs tests on the oldest XState in the peer range: npx vitest run --config test/package/oldest.config.ts <files>

import { join } from 'node:path';
import { mergeConfig } from 'vitest/config';
import config from '../../vitest.config.ts';

export default mergeConfig(config, {
  root: join(import.meta.dirname, '../..'),
  resolve: { alias: [{ find: /^xstate(\/.*)?$/, replacement: 'xstate-oldest$1' }] },
});
