import { Client, ProtocolError } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import { VERSION } from '../../base/version.js';
import type { Channel } from './channel.js';
import { failureIn } from './errors.js';
import type { Command } from './process.js';
import { StdioChannel } from './stdio.js';

/** A launcher may have to download the server first. */
const START_MS = 60_000;

/** It declares no capability, so a request for sampling, roots or elicitation is answered with an error. */
export async function connect(channel: Channel, mode: 'auto' | 'legacy', timeout: number, signal?: AbortSignal) {
  const options = { versionNegotiation: { mode }, inputRequired: { autoFulfill: false } };
  const client = new Client({ name: 'toolc', version: VERSION }, options);
  const close = () => void channel.close();
  signal?.throwIfAborted();
  signal?.addEventListener('abort', close);
  try {
    await client.connect(channel, { timeout });
    return client;
  } catch (error) {
    await channel.close();
    throw error;
  } finally {
    signal?.removeEventListener('abort', close);
  }
}

/**
 * Starts a server. `close` on the client ends it. The earlier era's handshake comes first: some of its servers hang or
 * end on any other request, while a server of the later era alone answers it with an error.
 */
export async function connectProcess(command: Command, signal?: AbortSignal): Promise<Client> {
  let channel = new StdioChannel(command);
  try {
    return await connect(channel, 'legacy', START_MS, signal).catch((error) => {
      if (!(error instanceof ProtocolError)) throw error;
      channel = new StdioChannel(command);
      return connect(channel, 'auto', START_MS, signal);
    });
  } catch (error) {
    const outside = [(error as Error).message, channel.lastWords].filter(Boolean).join('\n');
    throw (
      failureIn(error) ??
      new Failure('upstream_error', `The MCP server did not start (${channel.ending}).`, { outside })
    );
  }
}
