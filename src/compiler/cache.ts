// Files under node_modules/.cache, which no project commits. Each starts with a digest of the rest, so damage shows.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { digestOf } from './digest.js';

const FOLDER = 'node_modules/.cache/toolc';

/** Gives nothing if the file is missing or damaged, or if it does not have the digest that is expected. */
export function readCache<Data>(root: string, name: string, expected?: string): Data | undefined {
  try {
    const bytes = readFileSync(join(root, FOLDER, name));
    const end = bytes.indexOf('\n');
    const [digest, json] = [bytes.toString('utf8', 0, end), bytes.subarray(end + 1)];
    return digest === (expected ?? digest) && digest === digestOf(json) ? JSON.parse(json.toString()) : undefined;
  } catch {
    return undefined;
  }
}

/** Gives the digest. Without a cache the next run is only slower, so a folder that cannot be written is no fault. */
export function writeCache(root: string, name: string, data: object): string {
  const json = Buffer.from(JSON.stringify(data));
  try {
    mkdirSync(join(root, FOLDER), { recursive: true });
    writeFileSync(join(root, FOLDER, name), Buffer.concat([Buffer.from(`${digestOf(json)}\n`), json]));
  } catch {}
  return digestOf(json);
}
