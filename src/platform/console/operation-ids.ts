import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { findProjectRoot } from '../../catalog/project-root.js';
import { parseRecord, RECORD_FILE } from '../../importers/merge/record.js';

/**
 * What each imported description calls its operations, such as `['GET /repos/{owner}/{repo}', 'repos/get']`. A tool that
 * was renamed no longer says so, and only the import's record does. A build has no record.
 */
export async function operationIds(): Promise<[operation: string, id: string][]> {
  const root = findProjectRoot(process.cwd());
  if (!root) return [];
  const ids: [string, string][] = [];
  for (const file of await glob(`tools/*/${RECORD_FILE}`, { cwd: root })) {
    const record = parseRecord(await readFile(join(root, file), 'utf8'), file);
    for (const [operation, { name }] of record.operation) if (typeof name === 'string') ids.push([operation, name]);
  }
  return ids;
}
