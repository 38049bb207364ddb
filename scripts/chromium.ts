import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium } from 'playwright-core';

const QUIET = ['gpu', 'quic', 'background-networking', 'component-update', 'sync'].map((it) => `--disable-${it}`);

/** The Chromium on the PATH, for tests and benchmarks. */
export function launchChromium(): Promise<Browser> {
  const paths = (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, 'chromium'));
  const executablePath = paths.find((path) => existsSync(path));
  if (!executablePath) throw new Error('This needs chromium on the PATH. On Debian: apt-get install chromium.');
  return chromium.launch({ executablePath, args: QUIET });
}
