import { availableParallelism } from 'node:os';
import { setFlagsFromString } from 'node:v8';

/** These are over in seconds, and run none of a project's code, which would have to share toolc's modules with them. */
export const SHORT_COMMANDS = [
  ...['init', 'import', 'generate', 'check', 'breaking', 'export', 'search', 'budget'],
  ...['keys', 'users', 'grants', 'audit', 'backup', 'restore', 'secret'],
];

/**
 * For a command that is over in seconds. V8 would spend a third of the processor's time optimising code that has
 * finished its work by then. Newer releases have a cheaper tier for that, and not the second flag.
 */
export function tuneForShortRun(): void {
  setFlagsFromString('--no-turbo-inlining');
  // A second core optimises in the background, so there it pays to begin sooner.
  const budget = availableParallelism() > 1 ? 200_000 : 600_000;
  if (process.versions.node.startsWith('20.')) setFlagsFromString(`--interrupt-budget=${budget}`);
}
