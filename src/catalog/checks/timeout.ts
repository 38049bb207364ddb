import { parseDuration } from '../../base/words.js';
import { type Place, within } from '../diagnostics.js';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS, needsTask } from '../model.js';
import type { ToolContext } from './context.js';

const MAX_TASK_TIMEOUT_MS = 24 * 3_600_000;

/** These are answered within a request, whatever the client can do. */
const IN_REQUEST = ['propose', 'resource'] as const;

type Written = { timeout?: string } & Partial<Record<'task' | (typeof IN_REQUEST)[number], unknown>>;

export function compileTimeout(tool: Written, place: Place, { findings }: ToolContext): number {
  const timeoutMs = parseDuration(tool.timeout ?? '') ?? DEFAULT_TIMEOUT_MS;
  if (timeoutMs < 1 || timeoutMs > (tool.task ? MAX_TASK_TIMEOUT_MS : MAX_TIMEOUT_MS)) {
    const message = `timeout must be between 1ms and ${tool.task ? '24h' : '5m'}.`;
    const hint = tool.task ? 'Split a longer job into several calls.' : 'With "task: true", it may be up to 24h.';
    findings.report('invalid-value', within(place, 'timeout'), message, hint);
  } else if (needsTask({ timeoutMs })) {
    for (const key of IN_REQUEST)
      if (tool[key]) findings.report('misplaced-key', within(place, key), key, 'tools with a timeout of at most 5m');
  }
  return timeoutMs;
}
