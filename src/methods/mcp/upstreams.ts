import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '@modelcontextprotocol/client';
import { LRUCache } from 'lru-cache';
import { Failure } from '../../base/failures.js';
import type { Service } from '../../outbound/service.js';
import type { MethodCall } from '../execution.js';
import { connect, connectProcess } from './connect.js';
import { failureIn } from './errors.js';
import { HttpChannel } from './http.js';
import { commandOf } from './process.js';
import { Session } from './session.js';

/** The wait before a process is started again doubles, from the second time in a row that it answered no call. */
const BACKOFF_MS = { first: 100, longest: 30_000, waitedFor: 1000 };
const SESSIONS = { max: 1000, ttl: 30 * 60_000 };
/** A session that has been idle for longer may have expired. */
const FRESH_MS = 5000;

/** One API's server, and the sessions that are open with it. */
export abstract class Upstream {
  readonly #sessions = new Set<Session>();
  readonly #opening = new Set<Promise<unknown>>();
  protected readonly closing = new AbortController();

  constructor(protected readonly service: Service) {
    setMaxListeners(0, this.closing.signal);
  }

  abstract sessionFor(call: MethodCall): Promise<Session>;

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled(this.#opening);
    await Promise.all([...this.#sessions].map(({ channel }) => channel.close()));
  }

  protected open(connecting: Promise<Client>): Promise<Session> {
    const opening = connecting
      .then((client) => {
        const session = new Session(client, this.service.secrets);
        this.#sessions.add(session);
        client.onclose = () => this.#sessions.delete(session);
        return session;
      })
      .finally(() => this.#opening.delete(opening));
    this.#opening.add(opening);
    return opening;
  }
}

/** One process for all callers, started on first use and again after it has ended. */
export class ProcessUpstream extends Upstream {
  #session: Session | undefined;
  #starting: Promise<Session> | undefined;
  #failures = 0;
  #failedAt = 0;
  #lastFailure: Failure | undefined;

  async sessionFor(): Promise<Session> {
    if (this.#session?.isUsable) return this.#session;
    this.#starting ??= this.#start().finally(() => {
      this.#starting = undefined;
    });
    return this.#starting;
  }

  async #start(): Promise<Session> {
    const command = commandOf(this.service.api ?? {}, this.service.secrets);
    if (this.#session?.answeredAt) this.#failures = 0;
    else if (this.#session) this.#failed();
    this.#session = undefined;
    // A call that ends a process which starts well must not lock the other callers out.
    const longest = this.#lastFailure ? BACKOFF_MS.longest : BACKOFF_MS.waitedFor;
    const backoff = this.#failures && Math.min(BACKOFF_MS.first * 2 ** (this.#failures - 1), longest);
    const wait = this.#failedAt + backoff - Date.now();
    if (this.#lastFailure && wait > BACKOFF_MS.waitedFor) {
      const { message, details } = this.#lastFailure;
      throw new Failure('upstream_error', message, { outside: details.outside, retryAfterMs: wait });
    }
    if (wait > 0) await sleep(wait);
    this.#session = await this.open(connectProcess(command, this.closing.signal)).catch((failure) => {
      this.#failed(failure);
      throw failure;
    });
    return this.#session;
  }

  #failed(failure?: Failure): void {
    [this.#failedAt, this.#lastFailure] = [Date.now(), failure];
    this.#failures++;
  }
}

/** A session for each caller, since a server may keep state in it, or take it for proof of who is calling. */
export class HttpUpstream extends Upstream {
  readonly #byCaller = new LRUCache<string, Promise<Session>>({
    ...SESSIONS,
    updateAgeOnGet: true,
    ttlAutopurge: true,
    dispose: (opening) => void opening.then((session) => session.retire()).catch(() => {}),
  });

  async sessionFor(call: MethodCall): Promise<Session> {
    const { org, subject, credentialId } = call.caller;
    const key = JSON.stringify([org, subject, credentialId, call.actor?.id]);
    const held = this.#byCaller.get(key);
    if (held) {
      const session = await held;
      // A write is never sent twice, so it is not the one to find out.
      const mayHaveExpired = (session.channel as HttpChannel).session && Date.now() - session.answeredAt > FRESH_MS;
      if (call.effects && mayHaveExpired) await session.ping();
      if (session.isUsable) return session;
    }
    const newer = this.#byCaller.get(key);
    if (newer && newer !== held) return newer;
    const opening: Promise<Session> = this.#connect(call).catch((error) => {
      if (this.#byCaller.peek(key) === opening) this.#byCaller.delete(key);
      throw failureOfHandshake(error, call);
    });
    this.#byCaller.set(key, opening);
    return opening;
  }

  #connect(call: MethodCall): Promise<Session> {
    return this.open(
      connect(new HttpChannel(this.service, call.actor), 'auto', call.deadline - Date.now(), this.closing.signal),
    );
  }
}

/** Other calls may be waiting for it, and they do not know the token that `call` sent, so it is taken out here. */
function failureOfHandshake(error: Error, { actor }: MethodCall): Failure {
  const { code, message, details } =
    failureIn(error) ??
    new Failure('upstream_error', 'The handshake with the MCP server failed.', { outside: error.message });
  const outside = details.outside && (actor?.scrub(details.outside) ?? details.outside);
  return new Failure(code, message, { ...details, outside });
}
