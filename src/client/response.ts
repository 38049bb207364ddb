import { ClientError, UNEXPECTED_RESPONSE } from './error.js';

/** The members of the JSON object in `text`. Any other text has none. */
export function membersOf(text: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
  } catch {
    return {};
  }
}

/** A call that goes on after its request has been answered. */
export interface Task {
  id: string;
  /** The tool's. */
  name: string;
  status: 'working' | 'input_required' | 'completed' | 'failed' | 'cancelled';
  created_at: string;
  updated_at: string;
  /** When the server forgets the task, and its result. */
  expires_at: string;
  progress?: { done: number; total?: number; message?: string };
}

/** A result, a task, or a task that has ended with its result or its failure. */
export interface Body {
  data?: unknown;
  task?: Task;
  failure?: ClientError;
}

/** A response's body, or the failure that it reports. */
export function outcomeOf({ ok, status, headers }: Response, text: string): Body | ClientError {
  const body = membersOf(text);
  const task = typeof (body.task as Task | undefined)?.id === 'string' ? (body.task as Task) : undefined;
  if (ok && 'data' in body) return { data: body.data, task };
  if (ok && task) {
    if (task.status === 'working' || task.status === 'input_required') return { task };
    const error = Object(body.error);
    const retryAfterMs = typeof error.retry_after === 'number' ? error.retry_after * 1000 : undefined;
    const failure = failureOf(error, { status: error.status, retryAfterMs, taskId: task.id });
    if (failure) return { task, failure };
  }

  const retryAfterMs = delayOf(headers.get('retry-after'));
  return (
    (ok ? undefined : failureOf(body, { status, retryAfterMs })) ??
    // The body is left out: it is a stranger's text, and an agent loop may show a message to a model unfenced.
    new ClientError(`The answer, with status ${status}, is not a toolc server's.`, {
      status,
      code: UNEXPECTED_RESPONSE,
      requestId: headers.get('x-request-id') ?? undefined,
      retryAfterMs,
    })
  );
}

function failureOf(
  { code, message, request_id, confirm_url, connect_url, limited_tool }: Record<string, unknown>,
  details: { status: number; retryAfterMs?: number; taskId?: string },
): ClientError | undefined {
  if (typeof code !== 'string' || typeof message !== 'string' || typeof request_id !== 'string') return undefined;
  const confirmUrl = typeof confirm_url === 'string' ? confirm_url : undefined;
  const connectUrl = typeof connect_url === 'string' ? connect_url : undefined;
  const limitedTool = typeof limited_tool === 'string' ? limited_tool : undefined;
  return new ClientError(message, { ...details, code, requestId: request_id, confirmUrl, connectUrl, limitedTool });
}

/** `Retry-After` is seconds or a date. */
function delayOf(header: string | null): number | undefined {
  if (!header) return undefined;
  const delay = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}
