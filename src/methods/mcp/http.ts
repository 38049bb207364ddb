import { setTimeout as sleep } from 'node:timers/promises';
import type { JSONRPCMessage, JSONRPCRequest, TransportSendOptions } from '@modelcontextprotocol/client';
import { Failure } from '../../base/failures.js';
import { valueAt } from '../../base/json.js';
import { METHOD_NOT_FOUND, VERSION_KEY } from '../../base/mcp.js';
import { Cancellation } from '../../limits/cancellation.js';
import type { Actor } from '../../outbound/actor.js';
import type { OutboundRequest, RawReply, Reply } from '../../outbound/messages.js';
import { jsonOf, textOf } from '../../outbound/replies.js';
import type { Sender, Service } from '../../outbound/service.js';
import { isDeclined, isTemporary, refuseStatus } from '../../outbound/statuses.js';
import { type MethodCall, requestOptionsOf } from '../execution.js';
import { Channel } from './channel.js';
import { Events } from './events.js';
import { notMcpReply, readMessage } from './messages.js';

/** For a message that has no answer, and for a stream that stays open after its answer. */
const COURTESY_MS = 2000;
/** Each of a server's own requests is refused with one of ours. */
const MAX_SERVER_REQUESTS = 20;
const MIN_RESUME_MS = 100;

const isStream = ({ status, headers }: Omit<RawReply, 'body'>) =>
  status === 200 && /^text\/event-stream/i.test(String(headers['content-type']));

/** A header's value, as MCP writes one that is not plain ASCII. */
const encoded = (text: string) =>
  /^(?!=\?base64\?)[!-~]+$/.test(text) ? text : `=?base64?${Buffer.from(text).toString('base64')}?=`;

/** Speaks Streamable HTTP for one caller, through the outbound guard. */
export class HttpChannel extends Channel {
  readonly hasPerRequestStream = true;
  /** Whether a server of the earlier era keeps a session for it. */
  session: string | undefined;
  #version: string | undefined;
  readonly #open = new Set<Cancellation>();
  #closing: Promise<void> | undefined;

  /** What belongs to no call, such as the handshake, goes with the latest call's `actor`. */
  constructor(
    private readonly service: Service,
    private actor: Actor | undefined,
  ) {
    super();
  }

  async start(): Promise<void> {}

  setProtocolVersion(version: string): void {
    this.#version = version;
  }

  async send(message: JSONRPCMessage, options: TransportSendOptions = {}): Promise<void> {
    const call = this.calls.get(options.relatedRequestId);
    this.actor = call?.actor ?? this.actor;
    if ('method' in message && 'id' in message) return this.#ask(message, options, call);
    const body = JSON.stringify(message);
    await this.#request({ method: 'POST', headers: {}, body, signal: AbortSignal.timeout(COURTESY_MS) }).catch(
      () => {},
    );
  }

  close(): Promise<void> {
    this.#closing ??= this.#end();
    return this.#closing;
  }

  async #end(): Promise<void> {
    const isKept = this.session && !this.isLost;
    this.isLost = true;
    this.onclose?.();
    for (const request of this.#open) request.abort(new Error('The session has ended.'));
    if (!isKept) return;
    await this.#request({ method: 'DELETE', headers: {}, signal: AbortSignal.timeout(COURTESY_MS) }).catch(() => {});
  }

  async #ask(message: JSONRPCRequest, options: TransportSendOptions, call: MethodCall | undefined): Promise<void> {
    const signal = new Cancellation(call?.cancellation.lease);
    const abort = () => signal.abort(new Error('The call has ended.'));
    const events = new Events();
    let [isAnswered, asked, reading] = [false, 0, Promise.resolve()];
    let lingering: NodeJS.Timeout | undefined;
    const deliver = async (text: string) => {
      const read = isAnswered ? undefined : await readMessage(text, signal.lease);
      if (!read || ('method' in read ? 'id' in read && ++asked > MAX_SERVER_REQUESTS : read.id !== message.id)) return;
      isAnswered = !('method' in read);
      if (isAnswered) lingering = setTimeout(abort, COURTESY_MS).unref();
      this.onmessage?.(read);
    };
    const onData: OutboundRequest['onData'] = (chunk, head) => {
      if (!isStream(head)) return;
      if (message.method === 'initialize') this.#keepSession(head);
      for (const text of events.take(chunk)) reading = reading.then(() => deliver(text));
    };

    this.#open.add(signal);
    call?.cancellation.addEventListener('abort', abort);
    try {
      const headers = headersOf(message, options);
      const body = JSON.stringify(message);
      // A stream that breaks off may still be taken up again.
      const reply = await this.#request({ method: 'POST', headers, body, signal, onData }, call).catch((error) => {
        if (!events.lastId || !error.details?.isRetryable) throw error;
      });
      if (reply && !isStream(reply)) {
        if (message.method === 'server/discover' && isDeclined(reply) && !isTemporary(reply))
          return this.onmessage?.(await refusalOfProbe(message, reply));
        this.#refuse(reply);
        if (message.method === 'initialize') this.#keepSession(reply);
        await deliver(textOf(reply));
        if (!isAnswered) throw notMcpReply(textOf(reply));
      }
      for (await reading; !isAnswered; await reading) await this.#resume(events, { signal, onData }, call);
    } catch (error) {
      await reading;
      if (!isAnswered) throw error;
    } finally {
      clearTimeout(lingering);
      this.#open.delete(signal);
      call?.cancellation.removeEventListener('abort', abort);
    }
  }

  /** Asks for the rest of a stream. The request itself is not sent again. */
  async #resume(events: Events, request: Pick<OutboundRequest, 'signal' | 'onData'>, call?: MethodCall): Promise<void> {
    const cutOff = new Failure('upstream_error', 'The reply ended without an answer.', { isRetryable: true });
    if (!events.lastId) throw cutOff;
    await sleep(Math.max(events.retryMs, MIN_RESUME_MS), undefined, { signal: call?.signal, ref: false });
    events.restart();
    const headers = { 'last-event-id': events.lastId };
    // A call's result is cleared only of the tokens that its own actor gave.
    const actor = call?.actor ?? this.actor;
    // Whatever this request meets says nothing of the first.
    const reply = await this.#request({ ...request, method: 'GET', headers, actor }).catch(() => undefined);
    if (!reply || !isStream(reply)) throw cutOff;
  }

  #keepSession({ headers }: Pick<RawReply, 'headers'>): void {
    this.session = headers['mcp-session-id']?.toString();
  }

  #refuse(reply: Reply): void {
    // The specification has a 404 for a session that is gone, and many servers give a 400.
    if (this.session && (reply.status === 404 || (reply.status === 400 && /session/i.test(textOf(reply))))) {
      this.isLost = true;
      const message = 'The MCP server has lost its session. The next call starts another.';
      throw new Failure('upstream_error', message, { isRetryable: true });
    }
    // Since the handshake, the server may have changed its era, or the caller their account.
    if (reply.status === 400 || reply.status === 403) this.isLost = true;
    refuseStatus(reply);
  }

  /** Only the request that is `call` itself is one of its effects. */
  #request(request: Omit<OutboundRequest, 'url'> & Sender, call?: MethodCall): Promise<Reply> {
    return this.service.request({
      ...(call ? requestOptionsOf(call) : { actor: this.actor }),
      ...request,
      url: this.service.base as URL,
      headers: {
        accept: 'application/json, text/event-stream',
        ...(request.body && { 'content-type': 'application/json' }),
        ...(this.session && { 'mcp-session-id': this.session }),
        ...(this.#version && { 'mcp-protocol-version': this.#version }),
        ...request.headers,
      },
    });
  }
}

/** Since 2026, a request repeats its version, its method and some arguments in headers. */
function headersOf({ method, params }: JSONRPCRequest, { headers = {} }: TransportSendOptions): Record<string, string> {
  const version = valueAt(params, ['_meta', VERSION_KEY]);
  if (typeof version !== 'string') return {};
  return {
    ...Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    'mcp-protocol-version': version,
    'mcp-method': method,
    ...(typeof params?.name === 'string' && { 'mcp-name': encoded(params.name) }),
  };
}

/** A server of the earlier era refuses the first request in any way. The client tells the eras apart by the error. */
async function refusalOfProbe({ id }: JSONRPCRequest, reply: Reply): Promise<JSONRPCMessage> {
  const error = valueAt(await jsonOf(reply).catch(() => undefined), ['error']);
  const [code, data] = [valueAt(error, ['code']), valueAt(error, ['data'])];
  return {
    jsonrpc: '2.0',
    id,
    error: { code: Number.isInteger(code) ? Number(code) : METHOD_NOT_FOUND, message: '', data },
  };
}
