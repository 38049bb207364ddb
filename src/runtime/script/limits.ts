// docs/limits.md states each of these.
import { LIMITS } from '../../sandbox/limits.js';

export const MAX_CALLS = 100;
export const MAX_CONCURRENT_CALLS = 16;
/** Of all a script's calls together. They are held outside the sandbox's memory. */
export const MAX_ARGUMENTS_LENGTH = 4 * 2 ** 20;
export const MAX_LOG_LENGTH = 10_000;
/** Waiting for a tool does not count. */
export const COMPUTE_MS = 5000;
/** The last part of the tool's timeout, which is left for the calls under way to end. */
export const SETTLE_MS = 10_000;
export const MAX_JOURNAL_LENGTH = 4 * 2 ** 20;

export const SCRIPT_LIMITS = {
  ...LIMITS,
  calls: `The script makes more than ${MAX_CALLS} calls. Split the work over several runs.`,
  arguments: "The arguments of the script's calls are larger than 4 MB together.",
  compute: `The script computed for more than ${COMPUTE_MS / 1000} s. Look for a loop that never ends.`,
};

export type ScriptLimit = keyof typeof SCRIPT_LIMITS;
