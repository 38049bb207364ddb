import { setTimeout as sleep } from 'node:timers/promises';
import { Failure } from '../../base/failures.js';
import { isObject, type JsonObject } from '../../base/json.js';
import { type Share, shareOf } from '../../limits/lease.js';
import type { ServerContext } from '../context.js';
import type { FeatureRequest, McpFeature, Notification, Watch } from './feature.js';
import { errorReply, INVALID_PARAMS, invalidParams, type Reply, type RequestId, withCode } from './json-rpc.js';
import { LIST_NAMES, type ListSource, ListWatch } from './list-watch.js';
import type { Channel, Peer } from './peer.js';

const SUBSCRIPTION_ID = 'io.modelcontextprotocol/subscriptionId';
/** Replicas share only the store, so changes are found by polling. An organization's listeners share each poll. */
const POLL_MS = 500;
/** An application's `authenticate` may be costly. It is called before each notification, and otherwise only this often. */
const IDENTIFY_MS = 5000;
const MAX_PER_CALLER = 100;
const MAX_PER_PROCESS = 10_000;

const TOO_MANY = new Failure(
  'rate_limit_exceeded',
  `A caller may have ${MAX_PER_CALLER} subscriptions open, and a server ${MAX_PER_PROCESS}. Close one first.`,
);

interface Subscription {
  peer: Peer;
  channel: Channel;
  /** Missing in the older era, where no request opens it. */
  id?: RequestId;
  lists: ListWatch;
  others: Watch[];
  cancelled?: AbortSignal;
}

/** The open streams of change notifications. No state outlives a stream's connection. */
export class Subscriptions {
  readonly #open = new Map<Subscription, { stop: AbortController; ended: Promise<void> }>();
  readonly #counts = new WeakMap<Share, number>();

  constructor(
    private readonly context: Pick<ServerContext, 'mode' | 'log' | 'isStopping'>,
    private readonly source: ListSource,
    private readonly features: readonly McpFeature[],
  ) {}

  /**
   * `subscriptions/listen`. Its reply says that the server has ended it, so one that the client ends gets none.
   * Gives `false` if there is nothing to listen for.
   */
  async listen(
    request: FeatureRequest,
    canListsChange: boolean,
    cancelled: AbortSignal,
  ): Promise<Reply | undefined | false> {
    const { id, params, peer, replies } = request;
    const filter = params.notifications;
    if (!isObject(filter)) return invalidParams(id, 'params.notifications must be an object.');
    const channel = peer.channel?.();
    if (!channel) return errorReply(406, id, INVALID_PARAMS, 'The Accept header must allow text/event-stream.');
    const names = LIST_NAMES.filter(
      (name) => canListsChange && filter[`${name}ListChanged`] === true && this.source.has(name),
    );
    const others: Watch[] = [];
    for (const feature of this.features) {
      const watch = await feature.watch?.(filter, request);
      if (watch && 'status' in watch) return watch;
      if (watch) others.push(watch);
    }
    if (!canListsChange && others.length === 0) return false;
    const notifications: JsonObject = Object.assign(
      Object.fromEntries(names.map((name) => [`${name}ListChanged`, true])),
      ...others.map((it) => it.accepted),
    );
    // This era resumes nothing. Only the proxy of `toolc dev` does, which carries a stream over to the next process.
    const resumed = this.context.mode.isDev ? channel.lastEventId : undefined;
    const lists = new ListWatch(this.source, names, peer, resumed);
    await lists.begin();
    const acknowledgment = { method: 'notifications/subscriptions/acknowledged', params: { notifications } };
    const subscription = { peer, channel, id, lists, others, cancelled };
    const refusal = await this.#run(subscription, resumed ? undefined : acknowledgment);
    if (refusal) return errorReply(refusal.status, id, refusal.status, withCode(refusal));
    if (cancelled.aborted) return undefined;
    return replies.typed(id, 'complete', {}, { [SUBSCRIPTION_ID]: id });
  }

  /** The older era's notifications, which are sent unasked. Resolves when they end. */
  async announce(peer: Peer, channel: Channel): Promise<Failure | undefined> {
    // On stdio, a client that repeats its handshake is still one client.
    if (!peer.headers && [...this.#open.keys()].some(({ id }) => id === undefined)) return undefined;
    const lists = new ListWatch(this.source, LIST_NAMES, peer, channel.lastEventId);
    await lists.begin();
    return this.#run({ peer, channel, lists, others: [] });
  }

  async close(): Promise<void> {
    const all = [...this.#open.values()];
    for (const { stop } of all) stop.abort();
    await Promise.all(all.map((it) => it.ended));
  }

  async #run(subscription: Subscription, first?: Notification): Promise<Failure | undefined> {
    const share = shareOf(subscription.peer.caller);
    const count = (by: number) => this.#counts.set(share, (this.#counts.get(share) ?? 0) + by);
    if ((this.#counts.get(share) ?? 0) >= MAX_PER_CALLER || this.#open.size >= MAX_PER_PROCESS) return TOO_MANY;
    const stop = new AbortController();
    const { channel, cancelled = stop.signal } = subscription;
    const ended = this.#follow(subscription, first, AbortSignal.any([stop.signal, channel.closed, cancelled]));
    this.#open.set(subscription, { stop, ended });
    count(1);
    try {
      await ended;
    } finally {
      this.#open.delete(subscription);
      count(-1);
    }
    return undefined;
  }

  async #follow(subscription: Subscription, first: Notification | undefined, signal: AbortSignal): Promise<void> {
    const { peer, channel, lists, others } = subscription;
    const { server } = peer;
    // An application's `server.close()` waits for every response, so the stream must end when that is called.
    const watched = server?.listening ? server : undefined;
    await this.#send(subscription, first);
    let identifyAt = performance.now() + IDENTIFY_MS;
    let { caller } = peer;
    const unsent: Notification[] = [];
    while (!signal.aborted && !this.context.isStopping && watched?.listening !== false) {
      try {
        for (const watch of others) unsent.push(...(await watch.poll(caller)));
        if (unsent.length > 0 || (await lists.isStale()) || performance.now() >= identifyAt) {
          const now = await channel.identify();
          if (now?.org !== caller.org || now.subject !== caller.subject) return;
          [caller, identifyAt] = [now, performance.now() + IDENTIFY_MS];
          unsent.push(...(await lists.poll(caller)));
          for (const it of unsent.splice(0)) if (!signal.aborted) await this.#send(subscription, it);
        }
      } catch (error) {
        // The store may be down for a while, and what has changed is found afterwards.
        this.context.log.debug('A subscription could not look for changes', { error, request_id: peer.requestId });
      }
      await sleep(POLL_MS, undefined, { signal }).catch(() => {});
    }
  }

  #send({ channel, id, lists }: Subscription, notification: Notification | undefined): unknown {
    const _meta = id === undefined ? undefined : { [SUBSCRIPTION_ID]: id };
    const text =
      notification &&
      JSON.stringify({ jsonrpc: '2.0', method: notification.method, params: { ...notification.params, _meta } });
    return channel.send(text, id === undefined || this.context.mode.isDev ? lists.eventId() : undefined);
  }
}
