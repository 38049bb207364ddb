import { randomUUID } from 'node:crypto';
import type { Readable } from 'node:stream';
import { Failure } from '../../base/failures.js';
import { valueAt } from '../../base/json.js';
import { Lease, parsedSize, Share } from '../../limits/lease.js';
import { MAX_OPEN_REQUESTS } from '../../limits/limits.js';
import { settled } from '../../limits/time-slices.js';
import type { Caller } from '../../runtime/caller.js';
import { refuseLimits } from '../../runtime/gate.js';
import { failureFromError } from '../../runtime/internal-errors.js';
import { UNAUTHORIZED } from '../auth/authenticator.js';
import type { ServerContext } from '../context.js';
import { parseBody, tooLarge } from '../http/body.js';
import type { ListQuery } from '../list-query.js';
import { StdioClient } from './asking/stdio-client.js';
import { type Dispatcher, requestsIn } from './dispatch.js';
import { errorReply, INTERNAL_ERROR, isRequestId, type Reply, wholeText, withCode } from './json-rpc.js';

const NEWLINE = 10;
const MAX_UNSENT_PROGRESS = 100;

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

type Served = Pick<ServerContext, 'publicUrl' | 'bodyLimit' | 'log' | 'observer' | 'limiter'> & { mcp: Dispatcher };

/** Serves MCP until `input` ends and the calls under way have been answered. */
export async function serveStdio(core: Served, input: Readable, session: StdioSession): Promise<void> {
  const share = new Share('');
  const budgets = [share.bodies, share.parsed, share.answers];
  const pending = new Set<Promise<unknown>>();
  const client = new StdioClient(session.send, () => session.identify());
  const closing = new AbortController();
  let onAnswered = () => {};
  for await (const line of lines(input, core.bodyLimit)) {
    const lease = new Lease(share);
    // A pipe can be left unread, so here the client waits where HTTP would refuse it.
    while (pending.size >= MAX_OPEN_REQUESTS / 2 || budgets.some((it) => !it.hasRoomFor(lease)))
      await new Promise<void>((resolve) => {
        onAnswered = resolve;
      });
    const body = line instanceof Failure ? line : parseBody(line, core.bodyLimit);
    if (body === undefined || client.receive(body)) continue;
    if (!(line instanceof Failure)) {
      share.bodies.add(lease, line.length);
      share.parsed.add(lease, parsedSize([line]));
    }
    const work = answer(core, body, session, lease, client, closing.signal).then(async (reply) => {
      const text = reply && wholeText(reply);
      lease.holdAnswer(text?.length ?? 0);
      if (text) await session.send(text);
      lease.end();
      pending.delete(work);
      onAnswered();
    });
    pending.add(work);
    // A list is copied for each message that asks for it, so the next line waits until this one's answer is counted.
    await settled();
  }
  client.close();
  closing.abort();
  await Promise.all(pending);
}

async function answer(
  core: Served,
  body: unknown,
  { identify, query, send }: StdioSession,
  lease: Lease,
  client: StdioClient,
  closed: AbortSignal,
): Promise<Reply | undefined> {
  const requestId = randomUUID();
  const id = valueAt(body, ['id']);
  const isNotification = id === undefined && valueAt(body, ['method']) !== undefined;
  const refuse = (code: number, message: string) =>
    isNotification ? undefined : errorReply(200, isRequestId(id) ? id : null, code, message);
  try {
    const caller = await identify();
    // There is no HTTP status here, so it becomes the error's code, outside the range that JSON-RPC reserves.
    const refusal = caller
      ? ((await core.limiter.take(caller, requestsIn(body))).refusal ?? refuseLimits(caller))
      : UNAUTHORIZED;
    if (refusal) {
      core.observer.refused({ requestId, route: 'mcp', caller }, refusal);
      return refuse(refusal.status, withCode(refusal));
    }
    const exchange = { site: core.publicUrl?.href.replace(/\/+$/, ''), lease };
    let unsent = 0;
    // Progress is not worth buffering for a client that does not read it.
    const notify = (text: string) => {
      if (unsent === MAX_UNSENT_PROGRESS) return;
      unsent++;
      void send(text).then(() => unsent--);
    };
    return await core.mcp.answer(body, {
      caller: caller as Caller,
      exchange,
      query,
      requestId,
      notify,
      client,
      onCall: () => {},
      channel() {
        // Subscriptions have a limit of their own, and must not keep the line that cancels them from being read.
        lease.end();
        return { closed, identify, send: (message) => message && send(message) };
      },
    });
  } catch (error) {
    const failure = failureFromError(error, requestId, core.log);
    return refuse(INTERNAL_ERROR, withCode(failure));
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
