import { TASK_ROUTES } from '../../exports/routes.js';
import type { TaskState } from '../../runtime/tasks/task.js';
import type { Exchange } from '../http/exchange.js';

/** The `task` member of an answer, as JSON text. */
export function taskMember({ id, tool, status, createdAt, updatedAt, expiresAt, progress }: TaskState): string {
  const [created_at, updated_at, expires_at] = [createdAt, updatedAt, expiresAt].map((it) => new Date(it));
  return `"task":${JSON.stringify({ id, name: tool.name, status, created_at, updated_at, expires_at, progress })}`;
}

/** The answer has no `data`, so a client that knows nothing of tasks cannot take it for the result. */
export function answerStarted(exchange: Exchange, task: TaskState): void {
  const { site, base } = exchange;
  const root = site ? new URL(site).pathname.replace(/\/$/, '') : base;
  exchange.setHeader('location', root + TASK_ROUTES.get.path.replace('{id}', task.id));
  exchange.json(202, `{${taskMember(task)}}`);
}
