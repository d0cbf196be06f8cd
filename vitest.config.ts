import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  resolve: {
    alias: [
      { find: /^statequake$/, replacement: fileURLToPath(import.meta.resolve('./harness/index.ts')) },
      { find: /^statequake\/net$/, replacement: fileURLToPath(import.meta.resolve('./net/index.ts')) },
    ],
  },
  test: { include: ['test/**/*.test.ts'], maxWorkers: '100%', testTimeout: 120_000, hookTimeout: 120_000 },
});
