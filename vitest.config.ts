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
          ...patient,
        },
      },
      { test: { name: 'system', include: ['test/system/**/*.test.ts'], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
