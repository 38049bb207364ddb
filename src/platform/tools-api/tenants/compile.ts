import type { Catalog } from '../../../catalog/model.js';
import { WorkerPool } from '../../../workers/pool.js';
import type { CheckTask, Verdict } from './compile.worker.js';
import { catalogFor, checkFingerprintOf, connectionOf } from './connection.js';
import { connectionProblem, definitionOf } from './definition.js';
import type { Records, ToolRecord } from './records.js';

const TIMEOUT_MS = 20_000;
const TIMEOUT_PER_TOOL_MS = 100;
/** Each is copied to the worker with its API's proto, and back, on the server's own thread. */
const TOOLS_AT_ONCE = 50;

// What a tenant wrote may take any time or memory to check, so that is done where it can be ended.
const pool = new WorkerPool<CheckTask[], Verdict[]>('platform/tools-api/tenants/compile.worker.js', {
  resourceLimits: { maxOldGenerationSizeMb: 512 },
});

/** Puts `tools` through the definition checks, as their connections now stand. Gives them with the outcome. */
export async function compileTools(
  tools: ToolRecord[],
  records: Records,
  project: Catalog,
  org: string,
): Promise<ToolRecord[]> {
  const compiled: ToolRecord[] = [];
  for (let start = 0; start < tools.length; start += TOOLS_AT_ONCE)
    compiled.push(...(await compileSome(tools.slice(start, start + TOOLS_AT_ONCE), records, project, org)));
  return compiled;
}

async function compileSome(
  tools: ToolRecord[],
  records: Records,
  project: Catalog,
  org: string,
): Promise<ToolRecord[]> {
  const connected = tools.map((tool) => {
    const connection = connectionOf(tool, records, project);
    return { tool, connection, problem: connectionProblem(tool, connection) };
  });
  const tasks = connected
    .filter(({ problem }) => !problem)
    .map(({ tool, connection }) => ({
      definition: definitionOf(tool, connection),
      catalog: catalogFor(tool, connection, project),
      isNew: tool.compiled === undefined,
    }));
  const verdicts =
    tasks.length > 0
      ? await pool.run(tasks, { org, signal: AbortSignal.timeout(TIMEOUT_MS + TIMEOUT_PER_TOOL_MS * tasks.length) })
      : [];
  return connected.map(({ tool, connection, problem }) => ({
    ...tool,
    compiled: { basis: checkFingerprintOf(tool, connection, project), ...(problem ? { problem } : verdicts.shift()) },
  }));
}
