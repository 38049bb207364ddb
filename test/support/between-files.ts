// Test files share a worker, so each leaves it as it was found.
import { afterAll, vi } from 'vitest';

afterAll(() => {
  vi.unstubAllEnvs().useRealTimers();
});
