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

/** A response's `data`, or the failure that it reports. */
export function outcomeOf({ ok, status, headers }: Response, text: string): { data: unknown } | ClientError {
  const body = membersOf(text);
  if (ok && 'data' in body) return { data: body.data };

  const { code, message, request_id, confirm_url, connect_url, limited_tool } = body;
  const retryAfterMs = delayOf(headers.get('retry-after'));
  if (ok || typeof code !== 'string' || typeof message !== 'string' || typeof request_id !== 'string') {
    // The body is left out: it is a stranger's text, and an agent loop may show a message to a model unfenced.
    return new ClientError(`The answer, with status ${status}, is not a toolc server's.`, {
      status,
      code: UNEXPECTED_RESPONSE,
      requestId: headers.get('x-request-id') ?? undefined,
      retryAfterMs,
    });
  }
  const confirmUrl = typeof confirm_url === 'string' ? confirm_url : undefined;
  const connectUrl = typeof connect_url === 'string' ? connect_url : undefined;
  const limitedTool = typeof limited_tool === 'string' ? limited_tool : undefined;
  return new ClientError(message, {
    status,
    code,
    requestId: request_id,
    retryAfterMs,
    confirmUrl,
    connectUrl,
    limitedTool,
  });
}

/** `Retry-After` is seconds or a date. */
function delayOf(header: string | null): number | undefined {
  if (!header) return undefined;
  const delay = Number.isNaN(Number(header)) ? Date.parse(header) - Date.now() : Number(header) * 1000;
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}
