import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { Failure } from '../../catalog/failures.js';
import { valueAt } from '../../catalog/json.js';
import type { Caller } from '../../runtime/caller.js';
import { failureOf } from '../../runtime/faults.js';
import { refuseLimits } from '../../runtime/gate.js';
import { parseBody, tooLarge } from '../exchange.js';
import { type Host, UNAUTHORIZED } from '../host.js';
import type { ListQuery } from '../lists.js';
import { requestsIn } from './dispatch.js';
import { errorReply, INTERNAL_ERROR, isRequestId, type Reply, wholeText } from './json-rpc.js';

const NEWLINE = 10;

export interface StdioSession {
  /** Asked for each message, so that a key that is revoked stops working here too. */
  identify(): Promise<Caller | undefined>;
  query: ListQuery;
  /** Resolves once the line has left this process. */
  send(line: string): Promise<unknown>;
}

/**
 * Keeps stdout for the protocol, and gives the function that writes a line to it. Whatever else writes there from now
 * on, a handler's `console.log` or a library's banner, goes to stderr.
 */
export function claimStdout(): StdioSession['send'] {
  const write = process.stdout.write.bind(process.stdout);
  process.stdout.write = process.stderr.write.bind(process.stderr);
  return (line) => new Promise((resolve) => write(`${line}\n`, resolve));
}

/** Serves MCP until `input` ends and the calls under way have been answered. */
export async function serveStdio(host: Host, input: Readable, session: StdioSession): Promise<void> {
  const pending = new Set<Promise<unknown>>();
  for await (const line of lines(input, host.bodyLimit)) {
    const body = line instanceof Failure ? line : parseBody(line);
    if (body === undefined) continue;
    const work = answer(host, body, session).then(async (reply) => {
      if (reply) await session.send(wholeText(reply));
      pending.delete(work);
    });
    pending.add(work);
  }
  await Promise.all(pending);
}

async function answer(host: Host, body: unknown, { identify, query, send }: StdioSession): Promise<Reply | undefined> {
  const requestId = randomUUID();
  const id = valueAt(body, ['id']);
  const isNotification = id === undefined && valueAt(body, ['method']) !== undefined;
  const refuse = (code: number, message: string) =>
    isNotification ? undefined : errorReply(200, isRequestId(id) ? id : null, code, message);
  try {
    const caller = await identify();
    // There is no HTTP status here, so it becomes the error's code, outside the range that JSON-RPC reserves.
    const refusal = caller
      ? ((await host.limiter.take(caller, requestsIn(body))).refusal ?? refuseLimits(caller))
      : UNAUTHORIZED;
    if (refusal) {
      host.observer.refused({ requestId, route: 'mcp', caller }, refusal);
      return refuse(refusal.status, `${refusal.code}: ${refusal.message}`);
    }
    const exchange = { site: host.publicUrl?.href.replace(/\/+$/, '') };
    return await host.mcp.answer(body, {
      caller: caller as Caller,
      exchange,
      query,
      requestId,
      notify: send,
      onCall: () => {},
    });
  } catch (error) {
    const failure = failureOf(error, requestId, host.log);
    return refuse(INTERNAL_ERROR, `${failure.code}: ${failure.message}`);
  }
}

/** A line over `limit` is dropped as it arrives, where readline would hold all of it in memory. */
async function* lines(input: Readable, limit: number): AsyncGenerator<Buffer | Failure> {
  let parts: Buffer[] = [];
  let size = 0;
  const take = (part: Buffer) => {
    size += part.length;
    if (size <= limit) parts.push(part);
  };
  const line = () => {
    const whole = size > limit ? tooLarge(limit) : Buffer.concat(parts);
    [parts, size] = [[], 0];
    return whole;
  };
  for await (const chunk of input as AsyncIterable<Buffer>) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      take(chunk.subarray(start, end));
      start = end + 1;
      yield line();
    }
    take(chunk.subarray(start));
  }
  yield line();
}
