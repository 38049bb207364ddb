// Asks a running server for its tools.
import { Client, SdkError, SdkErrorCode, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Failure } from '../../../base/failures.js';
import { SetupError } from '../../../base/setup-error.js';
import { VERSION } from '../../../base/version.js';
import { shorten } from '../../../base/words.js';
import type { ImportContext } from '../../../importers/imported.js';
import { Secrets } from '../../../outbound/secrets.js';
import { connectProcess } from '../connect.js';
import { commandOf } from '../process.js';
import { credentialsFor } from './credentials.js';

export interface ToolList {
  title?: string;
  tools: unknown[];
  notes?: string[];
}

const MAX_WAIT_MS = 60_000;

export async function listOfServer(context: ImportContext): Promise<ToolList> {
  const { source, command } = context;
  const timeout = timeoutOf(process.env.MCP_TIMEOUT);
  const secrets = new Secrets();
  const deadline = new AbortController();
  const { signal } = deadline;
  // Unlike AbortSignal.timeout, this keeps the command alive while it waits for a process.
  const timer = setTimeout(() => deadline.abort(), timeout);
  let client: Client | undefined;
  try {
    client = await (command
      ? connectProcess(commandOf(command, secrets), signal)
      : connectUrl(context, secrets, signal));
    if (!client.getServerCapabilities()?.tools) throw new Error('It says that it has none.');
    const { tools } = await client.listTools(undefined, { signal });
    // A server that repeats a secret must not get it into a file.
    return JSON.parse(secrets.scrubJson(JSON.stringify({ title: client.getServerVersion()?.name, tools })));
  } catch (error) {
    const cause = signal.aborted ? `It had not done so after ${timeout / 1000} s.` : causeOf(error as Error);
    const line = secrets.scrub(cause).replace(/[\p{C}\s]+/gu, ' ');
    throw new SetupError(`${command ? 'The command' : source} did not list its tools. ${shorten(line, 1000)}`);
  } finally {
    clearTimeout(timer);
    await client?.close();
  }
}

function timeoutOf(text: string | undefined): number {
  if (!text) return MAX_WAIT_MS;
  if (!/^[1-9]\d*$/.test(text)) throw new SetupError('MCP_TIMEOUT takes a number of milliseconds, such as 5000.');
  return Math.min(Number(text), MAX_WAIT_MS);
}

async function connectUrl(context: ImportContext, secrets: Secrets, signal: AbortSignal): Promise<Client> {
  const { url, headers, advice } = await credentialsFor(context, secrets);
  let refusal: number | undefined;
  const client = new Client({ name: 'toolc', version: VERSION }, { versionNegotiation: { mode: 'auto' } });
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    async fetch(to, init) {
      // A GET would open a stream of notifications, which never ends and is not needed.
      if (init?.method !== 'POST') return new Response(null, { status: 405 });
      const response = await context.fetch(to, { ...init, signal });
      if (response.status === 401 || response.status === 403) refusal = response.status;
      return response;
    },
  });
  await client.connect(transport, { signal }).catch(async (error) => {
    await client.close();
    throw refusal ? new Error(`It answered ${refusal}. ${advice}`) : error;
  });
  return client;
}

function causeOf(error: Error): string {
  if (error instanceof Failure) return [error.message, error.details.outside].filter(Boolean).join(' ');
  const code = error instanceof SdkError && error.code;
  if (code === SdkErrorCode.ListPaginationExceeded) return 'Its list has more than 64 pages, and may never end.';
  if (code === SdkErrorCode.ConnectionClosed) return 'It ended before it had answered.';
  return error.message;
}
