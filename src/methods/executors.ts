import { namesCredential } from '../base/credential-names.js';
import { getOwn } from '../base/json.js';
import type { Api, Provider } from '../catalog/config.js';
import { argumentNames, type Catalog, PROJECT_FILE, type Tool } from '../catalog/model.js';
import { Templates } from '../catalog/templates.js';
import { Outbound } from '../outbound/client.js';
import { Secrets } from '../outbound/secrets.js';
import { type Access, addressOf, Service } from '../outbound/service.js';
import type { CheckRunner } from '../workers/patterns/runner.js';
import { picker } from './data-path.js';
import { type Executor, PartialData } from './execution.js';
import type { AnyMethod } from './method.js';
import { methodOf } from './registry.js';
import { mapBody } from './reply-headers.js';
import { retrying } from './retry.js';

/** For a catalog whose tools a tenant wrote. */
export interface Tenancy {
  /** Whose its one API or provider is. */
  access: Exclude<Access, 'project'>;
  runCheck: CheckRunner;
}

/** Runs a catalog's tools that have an execution method. */
export class Executors {
  readonly secrets = new Secrets();
  readonly #outbound: Outbound;
  readonly #services = new Map<Api | Provider, Service>();
  readonly #access: Access;
  readonly #closers: (() => unknown)[] = [];

  constructor(
    private readonly catalog: Catalog,
    private readonly tenancy?: Tenancy,
  ) {
    this.#access = tenancy?.access ?? 'project';
    const named = [...Object.values(catalog.apis ?? {}), ...Object.values(catalog.providers ?? {})].flatMap(
      ({ baseUrl }) => {
        try {
          return baseUrl ? addressOf(baseUrl).origin : [];
        } catch {
          // Its variable is not set, which its own tools will say.
          return [];
        }
      },
    );
    this.#outbound = new Outbound(new Set(this.#access === 'tenant' ? [] : named), catalog.egress?.allow);
  }

  async prepare(tool: Tool): Promise<Executor> {
    const { catalog } = this;
    const method = methodOf(tool) as AnyMethod;
    const { prepare } = await method.run();
    const api = getOwn(catalog.apis, tool.api ?? '');
    const execute = await prepare(tool[method.name] as never, {
      tool,
      catalog,
      templates: new Templates(argumentNames(tool, catalog.schemas), () => {}),
      service: api ? this.#service(api, api) : new Service(undefined, this.#outbound, this.secrets, this.#access),
      runCheck: this.tenancy?.runCheck,
      onClose: (close) => this.#closers.push(close),
      provider: (id) => {
        const provider = getOwn(catalog.providers, id) as Provider;
        return this.#service(provider, {
          baseUrl: provider.baseUrl,
          auth: provider.apiKey ? { type: 'bearer', token: provider.apiKey } : undefined,
        });
      },
    });
    // A bound argument that is not named like a credential holds an id, which results may show.
    for (const [argument, { from }] of Object.entries(tool.bind ?? {})) {
      if (typeof from === 'object' && 'env' in from && namesCredential(argument))
        this.secrets.note(process.env[from.env] ?? '');
    }
    const run = tool.class === 'read' ? retrying(execute) : execute;
    const { dataPath } = tool.responseMapping ?? {};
    if (dataPath === undefined) return run;
    const pick = picker(dataPath);
    // A reply without that part may be a service's error, so it does not show that a write was done.
    return async (input, call) => {
      const result = await run(input, call);
      return result instanceof PartialData ? new PartialData(pick(result.data), result.errors) : mapBody(result, pick);
    };
  }

  /** For a handler's own requests. */
  serviceOf(name: string): Service {
    const api = getOwn(this.catalog.apis, name);
    if (!api?.baseUrl) throw new Error(`${PROJECT_FILE} has no API ${name} with a baseUrl.`);
    return this.#service(api, api);
  }

  /** Ends what methods keep between calls. One that fails does not hold up the others. */
  async close(): Promise<void> {
    await Promise.allSettled(this.#closers.splice(0).map(async (close) => close()));
  }

  #service(key: Api | Provider, api: Api): Service {
    const service = this.#services.get(key) ?? new Service(api, this.#outbound, this.secrets, this.#access);
    if (typeof api.baseUrl === 'object') this.secrets.noteIn(service.base as URL);
    this.#services.set(key, service);
    return service;
  }
}
