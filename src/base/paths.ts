import { relative } from 'node:path';

/** A relative path with forward slashes, so that it reads the same on every system. */
export const pathFrom = (from: string, to: string): string => relative(from, to).replaceAll('\\', '/');
