import pLimit from 'p-limit';
import type { Auth } from '../../../catalog/config.js';
import type { Catalog, Tool } from '../../../catalog/model.js';
import { TENANT_WORKERS } from '../../../limits/worker-slots.js';
import { methodOf } from '../../../methods/registry.js';
import { explainSecret } from '../../../runtime/internal-errors.js';
import { Methods } from '../../../runtime/methods.js';
import { type Loaded, ServedTool } from '../../../runtime/served-tool.js';
import type { MockFactory } from '../../../server/tenants.js';
import { type Secret, sealingContext } from '../../../store/secret.js';
import type { CheckRunner } from '../../../workers/patterns/runner.js';
import { type Connection, catalogFor, connectionOf } from './connection.js';
import type { Records, ToolRecord } from './records.js';

/** Makes one organization's stored tools ready to run, each with its own connection and sight of no other. */
export class StoredTools {
  readonly #served = new WeakMap<ToolRecord, { source?: object; tool: ServedTool }>();
  /** By API or provider, so that its tools share a token. */
  readonly #methods = new WeakMap<object, Methods>();
  readonly #inWorker = pLimit(TENANT_WORKERS);

  constructor(
    private readonly org: string,
    private readonly project: Catalog,
    private readonly secret: Secret,
    private readonly runCheck: CheckRunner,
    private readonly mockFor?: MockFactory,
  ) {}

  readonly serve = (record: ToolRecord, records: Records): ServedTool | undefined => {
    const definition = record.compiled?.tool;
    if (!definition) return undefined;
    const connection = connectionOf(record, records, this.project);
    const known = this.#served.get(record);
    if (known && known.source === connection.source) return known.tool;
    const tool = new ServedTool(definition, {}, () => this.#load(record, definition, connection), this.runCheck, true);
    this.#served.set(record, { source: connection.source, tool });
    return tool;
  };

  async #load(record: ToolRecord, tool: Tool, connection: Connection): Promise<Loaded> {
    if (this.mockFor) return { run: this.mockFor(tool) };
    const key = connection.holder ?? connection.source ?? this;
    const isReused = key !== record;
    const methods =
      (isReused && this.#methods.get(key)) ||
      new Methods(catalogFor(record, await this.#opened(connection), this.project), {
        access: connection.isShared ? 'shared' : 'tenant',
        runCheck: this.runCheck,
      });
    if (isReused) this.#methods.set(key, methods);
    const loaded = await methods.load(tool);
    if (!methodOf(tool)?.runsInWorker) return loaded;
    return { ...loaded, run: (input, context) => this.#inWorker(() => loaded.run(input, context)) };
  }

  /** The connection with its credentials in place of their outline. */
  async #opened(connection: Connection): Promise<Connection> {
    const { api, provider, holder } = connection;
    if (!holder?.auth) return connection;
    const auth = (await this.secret
      .open(holder.auth.text, sealingContext(this.org, holder.id, holder.auth.origin))
      .catch(explainSecret)) as Auth;
    const apiKey = auth.type === 'bearer' ? auth.token : undefined;
    return { ...connection, api: api && { ...api, auth }, provider: provider && { ...provider, apiKey } };
  }
}
