import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

const SLOW = 'test/**/*.slow.test.ts';
const SYSTEM = 'test/system/**/*.test.ts';

/** For the tests that need nothing but Node and this checkout. */
const local = {
  // Most start the built CLI, and share few cores while they do.
  testTimeout: 60_000,
  hookTimeout: 60_000,
  // A worker keeps its modules, and its process for set-up commands, from one file to the next.
  isolate: false,
  setupFiles: ['test/support/between-files.ts'],
  // Node loads what is built as it stands, which is quicker, and is what users run.
  server: { deps: { external: [/\/dist\//] } },
  env: {
    // The example's handlers keep their data in the state folder, which must not be the checkout's own.
    TOOLC_STATE_DIR: join(tmpdir(), `toolc-test-state-${process.pid}`),
    // Every process would read these certificates as it starts, and none connects beyond this machine.
    NODE_EXTRA_CA_CERTS: '',
  },
};

export default defineConfig({
  test: {
    maxWorkers: 3,
    projects: [
      // `npm test`: every feature.
      {
        test: {
          name: 'default',
          include: ['test/**/*.test.ts', 'generated/contract.test.ts'],
          exclude: [SLOW, SYSTEM],
          // These servers end before optimised code would repay its compiling, which takes a fifth of their time.
          provide: { serverFlags: ['--no-opt'] },
          ...local,
        },
      },
      // `npm run test:system`: the suites that take long, and those that need PostgreSQL, Chromium or an install.
      { test: { name: 'slow', include: [SLOW], ...local } },
      { test: { name: 'system', include: [SYSTEM], testTimeout: 900_000, hookTimeout: 900_000 } },
    ],
  },
});
