// What holds for all code in the sandbox. The main thread reads this, and loads nothing else of the folder.

export const MEMORY_MB = 128;
export const MAX_RETURNED_BYTES = 10 * 2 ** 20;

export const LIMITS = {
  memory: `The code needs more than ${MEMORY_MB} MB of memory.`,
  stack: 'The code recurses too deeply.',
  size: 'The result is larger than 10 MB. Ask for less.',
  stalled: 'The code waits for a promise that nothing can settle.',
};

export type Limit = keyof typeof LIMITS;

/** The host's stack is the larger, so that QuickJS meets its own limit first. */
export const WORKER_OPTIONS = { resourceLimits: { stackSizeMb: 16 } };
