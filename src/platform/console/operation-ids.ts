import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findProjectRoot } from '../../catalog/project-root.js';

/** How an operation's line in an import's record starts. The rest of it is long, and concerns only the importer. */
const ENTRY = /^\{"operation":"((?:[^"\\\n]|\\.)*)","name":"((?:[^"\\\n]|\\.)*)"/gm;

/**
 * What each imported description calls its operations, such as `['GET /repos/{owner}/{repo}', 'repos/get']`. A tool that
 * was renamed no longer says so, and only the import's record does. A build has no record.
 */
export async function operationIds(): Promise<[operation: string, id: string][]> {
  const root = findProjectRoot(process.cwd());
  if (!root) return [];
  const ids: [string, string][] = [];
  for (const api of await readdir(join(root, 'tools')).catch(() => [])) {
    const record = await readFile(join(root, 'tools', api, '_imported.jsonl'), 'utf8').catch(() => '');
    for (const [, operation = '', id = ''] of record.matchAll(ENTRY)) ids.push([operation, id]);
  }
  return ids;
}
