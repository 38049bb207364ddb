#!/usr/bin/env node
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { runCached } from './code-cache.js';
import { SHORT_COMMANDS, tuneForShortRun } from './short-run.js';

/** The path of `start.js` as one script with its libraries. `scripts/build-cli.ts` defines it, and `tsc` alone does not. */
declare const TOOLC_CLI_BUNDLE: string | undefined;

const { values, positionals } = parseArgs({ options: { cwd: { type: 'string' } }, strict: false });
const [command = '', kind = ''] = positionals;
const isShort = SHORT_COMMANDS.includes(command);
if (isShort) tuneForShortRun();
if (isShort && typeof TOOLC_CLI_BUNDLE === 'string') {
  // Runs that call different code have caches of their own.
  const purpose =
    (values.help ?? values.h ?? values.version) ? 'help' : command === 'import' ? `import-${kind}` : command;
  runCached(fileURLToPath(new URL(TOOLC_CLI_BUNDLE, import.meta.url)), encodeURIComponent(purpose));
} else await import('./start.js');
