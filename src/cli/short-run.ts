import { setFlagsFromString } from 'node:v8';

/**
 * For a command that is over in seconds. V8 would spend a third of the processor's time optimising code that has
 * finished its work by then. Newer releases have a cheaper tier for that, and not the second flag.
 */
export function tuneForShortRun(): void {
  setFlagsFromString('--no-turbo-inlining');
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=600000');
}
