import {
  type CallToolResult,
  type Client,
  type Progress,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  type Tool,
} from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import type { JsonObject } from '../../base/json.js';
import { METHOD_NOT_FOUND } from '../../base/mcp.js';
import { scrubberOf } from '../../outbound/scrubber.js';
import type { Secrets } from '../../outbound/secrets.js';
import type { MethodCall } from '../execution.js';
import type { Channel } from './channel.js';
import { failureOf, isNotUnderstood } from './errors.js';
import { StdioChannel } from './stdio.js';

const PING_MS = 3000;
/** The call's own timeout comes first. */
const AFTER_DEADLINE_MS = 1000;
/** Past so many reports, progress is passed on only this often. */
const PROGRESS = { burst: 100, everyMs: 100 };

/** One connection to a server, with the calls that are under way on it. */
export class Session {
  readonly channel: Channel;
  /** When the server last answered a call; 0 if it never has. */
  answeredAt = 0;
  #count = 0;
  /** How many of the server's own requests have been refused. */
  #refusals = 0;
  #isRetired = false;
  #pinging: Promise<void> | undefined;

  constructor(
    readonly client: Client,
    private readonly secrets: Secrets,
  ) {
    this.channel = client.transport as Channel;
    client.fallbackRequestHandler = async () => {
      this.#refusals++;
      throw new ProtocolError(METHOD_NOT_FOUND, 'Method not found');
    };
  }

  async call(tool: Tool, input: JsonObject, call: MethodCall): Promise<CallToolResult> {
    const { client, channel } = this;
    const [id, refusals] = [++this.#count, this.#refusals];
    channel.calls.set(id, call);
    try {
      // With a definition, the client neither lists the server's tools nor sends a call again.
      const result = await client.callTool(
        { name: tool.name, arguments: input },
        {
          toolDefinition: tool,
          relatedRequestId: id,
          signal: call.signal,
          timeout: call.deadline - Date.now() + AFTER_DEADLINE_MS,
          onprogress: call.onProgress && this.#relay(call),
        },
      );
      this.answeredAt = Date.now();
      return result;
    } catch (error) {
      if (!call.cancellation.aborted) throw this.#failure(error, call, this.#refusals > refusals);
      const reason = call.cancellation.reason as Error;
      if (channel instanceof StdioChannel && reason.name === 'TimeoutError') void this.ping();
      throw reason;
    } finally {
      channel.calls.delete(id);
      this.#closeIfDone();
    }
  }

  /** Retires it unless the server still answers, if only with an error. */
  ping(): Promise<void> {
    const { client } = this;
    const ask = client.getProtocolEra() === 'modern' ? client.discover : client.ping;
    this.#pinging ??= ask
      .call(client, { timeout: PING_MS })
      .then(
        () => {},
        (error) => (error instanceof ProtocolError ? undefined : this.retire()),
      )
      .finally(() => {
        this.#pinging = undefined;
      });
    return this.#pinging;
  }

  /** It takes no more calls, and closes after those that it has. */
  retire(): void {
    this.#isRetired = true;
    this.#closeIfDone();
  }

  get isUsable(): boolean {
    return !this.#isRetired && !this.channel.isLost;
  }

  #closeIfDone(): void {
    if (!this.isUsable && this.channel.calls.size === 0) void this.channel.close();
  }

  #failure(error: unknown, call: MethodCall, hasAsked: boolean): Failure {
    const { channel } = this;
    if (error instanceof SdkError && error.code === SdkErrorCode.ConnectionClosed && channel instanceof StdioChannel) {
      // What it wrote may be about other callers.
      call.log.error('The MCP server ended', { ending: channel.ending, stderr: this.secrets.scrub(channel.lastWords) });
      return new Failure('upstream_error', `The MCP server ended (${channel.ending}).`, { isRetryable: true });
    }
    // A tool that is under way may fail with the very error that its own request was refused with.
    if (isNotUnderstood(error) && !hasAsked) {
      call.effects?.retract();
      if (!(channel instanceof StdioChannel)) this.retire();
    }
    return failureOf(error);
  }

  #relay(call: MethodCall): (progress: Progress) => void {
    let [count, last] = [0, 0];
    return ({ progress, total, message }) => {
      if (++count > PROGRESS.burst && Date.now() - last < PROGRESS.everyMs) return;
      last = Date.now();
      call.onProgress?.(progress, total, message && scrubberOf(call, this.secrets).scrub(message));
    };
  }
}
