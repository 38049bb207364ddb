import type { IncomingMessage, ServerResponse } from 'node:http';
import { createInterface } from 'node:readline';

/** Whether an MCP client is asking to be told of changes, in either era. */
export function isSubscription({ method, url = '', headers }: IncomingMessage): boolean {
  if (method !== 'GET') return headers['mcp-method'] === 'subscriptions/listen';
  return /\/v1\/mcp\/?(\?|$)/.test(url) && headers.accept?.includes('text/event-stream') === true;
}

/**
 * Passes one process's events on to the client until it is replaced, and gives the id of the last. Sent that id, the next process tells
 * what differs. The client is not given the ids, since its stream never breaks.
 */
export async function relayEvents(
  answer: IncomingMessage,
  response: ServerResponse,
  replaced?: AbortSignal,
): Promise<string | undefined> {
  let id: string | undefined;
  let event = '';
  const lines = createInterface({ input: answer });
  lines
    .on('error', () => {})
    .on('line', (line) => {
      if (line.startsWith('id: ')) id = line.slice('id: '.length);
      else if (line !== 'data:') event += `${line}\n`;
      // Half an event would spoil the next process's first.
      if (line !== '') return;
      response.write(event);
      event = '';
    });
  const leave = () => answer.destroy();
  replaced?.addEventListener('abort', leave);
  // What has arrived with the headers is passed on first: it may be the acknowledgment.
  if (replaced?.aborted) setImmediate(leave);
  await new Promise((resolve) => answer.on('close', resolve));
  replaced?.removeEventListener('abort', leave);
  return id;
}
