import { Failure } from '../../base/failures.js';
import { refuseScopes } from '../../runtime/gate.js';
import type { ServerContext } from '../context.js';
import type { Lists } from '../lists.js';
import { PROJECT_CATALOG_ID } from '../tenants.js';
import type { FeatureRequest, McpFeature } from './feature.js';
import type { Reply } from './json-rpc.js';
import type { ListName, ListSource } from './list-watch.js';
import type { Channel, Peer } from './peer.js';
import type { Subscriptions } from './subscriptions.js';

const METHODS = { prompts: ['prompts/list'], resources: ['resources/list', 'resources/templates/list'] };

/** Decides whose lists can change, and loads `Subscriptions` when the first client listens. */
export class Changes implements ListSource {
  /** Stdio's, by id. Over HTTP a client cancels by closing the stream. */
  readonly #cancellations = new Map<unknown, AbortController>();
  #subscriptions: Promise<Subscriptions> | undefined;

  constructor(
    private readonly context: Pick<ServerContext, 'mode' | 'options' | 'tenants' | 'log' | 'isStopping'>,
    private readonly lists: Lists,
    private readonly features: readonly McpFeature[],
    private readonly ask: (method: string, peer: Peer) => Promise<Reply | undefined> | Reply | undefined,
  ) {}

  /** A client that is offered changes keeps a connection open, so one whose lists stay as they are is offered none. */
  async canHappen({ caller, headers, server }: Peer): Promise<boolean> {
    const { mode, options } = this.context;
    if (mode.isDev) return true;
    // A serverless host either cannot stream, or charges for all the time that a stream is open.
    const isServerless = options.waitUntil !== undefined || (headers !== undefined && !server?.listening);
    if (!(options.listChanges ?? !isServerless)) return false;
    if (!refuseScopes(caller, ['TOOLS_EXECUTE'])) return true;
    return (await this.version(caller.org).catch(() => PROJECT_CATALOG_ID)) !== PROJECT_CATALOG_ID;
  }

  /** An organization stores only tools. The other lists change with the project, under `toolc dev`. */
  has(name: string): boolean {
    return name === 'tools' || (this.context.mode.isDev === true && name in METHODS);
  }

  async version(org: string): Promise<number> {
    return (await this.context.tenants.of(org).snapshot()).catalogId;
  }

  async read(name: ListName, peer: Peer): Promise<Buffer | string> {
    if (!this.has(name)) return '';
    if (name !== 'tools')
      return (await Promise.all(METHODS[name].map((it) => this.ask(it, peer))))
        .map((it) => it && it.text + (it.rest?.bytes ?? ''))
        .join();
    const tools = await this.lists.tools(peer.caller, peer.query);
    return tools instanceof Failure ? tools.code : tools;
  }

  /** Gives `false` if there is nothing to listen for. */
  async listen(request: FeatureRequest): Promise<Reply | undefined | false> {
    const { id, peer } = request;
    const cancellation = new AbortController();
    if (!peer.headers) this.#cancellations.set(id, cancellation);
    try {
      const canHappen = await this.canHappen(peer);
      if (!canHappen && !this.features.some((it) => it.watch)) return false;
      return await (await this.#load()).listen(request, canHappen, cancellation.signal);
    } finally {
      if (this.#cancellations.get(id) === cancellation) this.#cancellations.delete(id);
    }
  }

  /** Tells a client of the older era of changes, until either party leaves. */
  async announce(peer: Peer, channel: Channel): Promise<Failure | undefined> {
    return (await this.#load()).announce(peer, channel);
  }

  cancel(id: unknown): void {
    this.#cancellations.get(id)?.abort();
  }

  async close(): Promise<void> {
    await (await this.#subscriptions)?.close();
  }

  #load(): Promise<Subscriptions> {
    this.#subscriptions ??= import('./subscriptions.js').then(
      ({ Subscriptions }) => new Subscriptions(this.context, this, this.features),
    );
    return this.#subscriptions;
  }
}
