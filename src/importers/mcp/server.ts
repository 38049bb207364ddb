import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { SetupError } from '../../base/setup-error.js';
import { VERSION } from '../../base/version.js';
import type { ImportContext } from '../imported.js';

export interface ToolList {
  title?: string;
  tools: unknown[];
  notes?: string[];
}

/** Asks a running server for its tools, as the bearer of `MCP_TOKEN` if that is set. */
export async function listOfServer({ source, fetch }: ImportContext): Promise<ToolList> {
  const token = process.env.MCP_TOKEN;
  const client = new Client({ name: 'toolc', version: VERSION }, { versionNegotiation: { mode: 'auto' } });
  const transport = new StreamableHTTPClientTransport(new URL(source), {
    requestInit: { headers: token ? { authorization: `Bearer ${token}` } : {} },
    // A GET would open a stream of notifications, which never ends and is not needed.
    fetch: async (url, init) => (init?.method === 'POST' ? fetch(url, init) : new Response(null, { status: 405 })),
  });
  try {
    await client.connect(transport);
    const { tools } = await client.listTools();
    return { title: client.getServerVersion()?.name, tools };
  } catch (error) {
    throw new SetupError(
      `${source} did not list its tools. If it needs a token, set MCP_TOKEN. ${(error as Error).message}`,
    );
  } finally {
    await client.close();
  }
}
