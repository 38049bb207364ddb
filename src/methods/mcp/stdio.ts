import { performance } from 'node:perf_hooks';
import { finished } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, TransportSendOptions } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import { MAX_REPLY_BYTES, tooLarge } from '../../outbound/failures.js';
import { Channel } from './channel.js';
import { Lines } from './lines.js';
import { failingUnread, readMessage } from './messages.js';
import { type Command, ServerProcess } from './process.js';

/** A line this long will never end, and no answer can follow it. */
const MAX_LINE_BYTES = 20 * MAX_REPLY_BYTES;
const MAX_UNREAD_BYTES = 64 * 1024 * 1024;
/** More lines than this at once that answer nothing are a flood. */
const MAX_NOISE = 50;
/** How long its last words may take to arrive. A process that left the group could hold the pipes open for ever. */
const LAST_OUTPUT_MS = 500;

/** Speaks to a process, a message on each line. */
export class StdioChannel extends Channel {
  /** How the process ended. */
  ending: string | undefined;
  #process: ServerProcess | undefined;
  #starting: Promise<ServerProcess> | undefined;

  constructor(private readonly command: Command) {
    super();
  }

  get lastWords(): string {
    return this.#process?.stderr.trim() ?? '';
  }

  async start(): Promise<void> {
    this.#starting = ServerProcess.start(this.command);
    const server = await this.#starting;
    this.#process = server;
    const { stdout, stderr } = server.child;
    const reading = this.#read(server).catch(() => {});
    // It can answer nothing once its output has closed.
    void reading.then(() => this.close());
    void server.ended.then(async (how) => {
      this.isLost = true;
      this.ending ??= how;
      await Promise.race([Promise.allSettled([reading, finished(stderr)]), sleep(LAST_OUTPUT_MS, 0, { ref: false })]);
      for (const pipe of [stdout, stderr]) pipe.destroy();
      this.onclose?.();
    });
  }

  async send(message: JSONRPCMessage, options?: TransportSendOptions): Promise<void> {
    const { stdin } = (this.#process as ServerProcess).child;
    if (stdin.writableLength > MAX_UNREAD_BYTES)
      throw new Failure('upstream_error', 'The MCP server does not read what it is sent.');
    const isCall = 'method' in message && message.method === 'tools/call';
    if (isCall && (this.ending || !stdin.writable)) {
      this.isLost = true;
      throw new Failure('upstream_error', 'The MCP server has ended.', { isRetryable: true });
    }
    if (isCall) this.calls.get(options?.relatedRequestId)?.effects?.begin();
    // Calls that arrive together share one write, and wake the process once.
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(`${JSON.stringify(message)}\n`);
  }

  async close(): Promise<void> {
    this.isLost = true;
    await (await this.#starting?.catch(() => undefined))?.stop();
  }

  async #read({ child }: ServerProcess): Promise<void> {
    const lines = new Lines();
    for await (const chunk of child.stdout) {
      const began = performance.now();
      let noise = 0;
      for (const line of lines.take(chunk)) {
        const message =
          typeof line !== 'string'
            ? failingUnread(line.head, line.tail, tooLarge())
            : line.includes('"jsonrpc"') && (await readMessage(line));
        if (message) this.onmessage?.(message);
        if (!message || 'method' in message) noise++;
      }
      if (lines.pending > MAX_LINE_BYTES) {
        this.ending = 'stopped for a line without end';
        return;
      }
      // A flood gets half of the thread at most.
      if (noise > MAX_NOISE) await sleep(performance.now() - began);
    }
  }
}
