#!/usr/bin/env node
import { SetupError } from '../base/setup-error.js';
import { commandLine } from './command-line.js';

// A reader such as `head` may stop early, which is no failure of ours.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? process.exitCode : 2),
);

try {
  await commandLine.parseAsync(process.argv.slice(2));
} catch (error) {
  const isExpected =
    error instanceof SetupError ||
    (error instanceof Error && ('syscall' in error || error.name === 'StoreUnavailable'));
  console.error(isExpected ? `toolc: ${error.message}` : error);
  process.exit(2);
}
