/** 0 is clean and 1 is findings. A command that could not run throws, which is 2. */
export type ExitCode = 0 | 1;
