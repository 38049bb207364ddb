import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// Most tests start the built CLI, and share few cores while they do.
const patient = { testTimeout: 60_000, hookTimeout: 60_000 };

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'default',
          include: ['test/**/*.test.ts', 'generated/contract.test.ts'],
          exclude: ['test/system/**'],
          // The example's handlers keep their data in the state folder, which must not be the checkout's own.
          env: { TOOLC_STATE_DIR: join(tmpdir(), `toolc-test-state-${process.pid}`) },
          ...patient,
        },
      },
      { test: { name: 'system', include: ['test/system/**/*.test.ts'], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
